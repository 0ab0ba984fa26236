"""Users' text files, read the same however an editor saved them."""

from __future__ import annotations

import codecs
import contextlib
import re
import reprlib
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from arena.errors import did_you_mean
from arena.quantities import size
from arena.text import one_line

MAX_TOML_BYTES = 1 << 18
WINDOWS_CODE_PAGES = ("cp1252", "cp1251", "cp932", "cp936", "cp949", "cp950")

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Western text has an accent here and there; other scripts have whole words outside ASCII.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3,}|(?:[\x81-\x83][\x40-\xfc]){2,}")
_SAMPLE = 1 << 16

_TOO_MUCH = "holds a value that is too long, or nested too deeply."
_MOST_DOTS = 5000
_LONGEST_NUMBER = 1000
_STRING_OR_COMMENT = "|".join(
    (
        r'"""[\s\S]*?(?:"""|\Z)',
        r"'{3}[\s\S]*?(?:'{3}|\Z)",
        r'"(?:\\.|[^"\\\n])*"?',
        r"'[^'\n]*'?",
        "#.*",
    )
)
_TYPESET = re.compile(
    rf"(?P<kept>{_STRING_OR_COMMENT})"
    r"|[“„”](?P<double>[^“„”\"\n]*)[“”\"]"
    r"|[\u2018\u2019](?P<single>[^\u2018\u2019'\n]*)[\u2018\u2019']"
    r"|[\xa0\u2000-\u200b\u202f\u3000\ufeff]|^```\w*$",
    re.MULTILINE,
)
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_BARE_VALUE = re.compile(r"\s*([\w-]+)\s*[=:]\s*([^\"'\[{#=\s][^\"#]*)")


class Misread(ValueError):
    """What is wrong with a file, in words that follow its name."""


def decode(data: bytes) -> str:
    """The text in `data`, whatever its encoding, with no byte-order mark and with `\\n` lines."""
    text = data.decode(_encoding(data), errors="replace").lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:_SAMPLE]
    if head.count(0) * 8 > len(head):
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return "utf-8" if data.startswith(codecs.BOM_UTF8) else guess_encoding(data)


def guess_encoding(data: bytes, code_pages: Sequence[str] = WINDOWS_CODE_PAGES) -> str:
    """UTF-8 if `data` is that, or else the likeliest of `code_pages`, whose first is Western."""
    with contextlib.suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # The ASCII round the words, such as a program's code, would only mislead the guess.
    words = b" ".join(word for word in data[: 16 * _SAMPLE].split() if not word.isascii())
    foreign = sum(len(word) for word in _FOREIGN_WORD.findall(words) if len(set(word)) > 1)
    if foreign > max(3, sum(byte > 127 for byte in words) // 2):
        from charset_normalizer import from_bytes

        # A few words fit several code pages, and then the commonest is the best guess.
        for code_page in code_pages[1:]:
            if from_bytes(words, cp_isolation=[code_page], threshold=0.05):
                return code_page
        if best := from_bytes(words, cp_isolation=list(code_pages[1:])).best():
            return best.encoding
    return code_pages[0]


@dataclass(frozen=True)
class Setting:
    """One key of a TOML file. `key` has hyphens, even if it was written with underscores."""

    key: str
    value: object
    line: int

    def refused(self, cause: str) -> Misread:
        return Misread(f"line {self.line}: {cause}")

    def must_be(self, kind: str) -> Misread:
        return self.refused(
            f"{self.key} must be {kind}, not {one_line(reprlib.repr(self.value), 60)}."
        )


def read_settings(data: bytes, keys: Collection[str]) -> Iterator[Setting]:
    """The settings in a flat TOML file that may have `keys`. Raises `Misread`."""
    if len(data) > MAX_TOML_BYTES:
        raise Misread(f"is larger than {size(MAX_TOML_BYTES)}: is it the right file?")
    text = decode(data)
    lines = text.split("\n")
    seen = set()
    for written, value in _parse(text).items():
        setting = Setting(written.replace("_", "-"), value, _line_of(written, lines))
        if setting.key not in keys:
            if isinstance(value, dict):
                advice = " Write the keys at the top of the file, under no [heading]."
            else:
                advice = did_you_mean(setting.key[:60], keys) or f" The keys: {', '.join(keys)}."
            raise setting.refused(f"there is no key '{one_line(written, 60)}'.{advice}")
        if setting.key in seen:
            raise setting.refused(f"{setting.key} is set twice. Remove one.")
        seen.add(setting.key)
        yield setting


def _parse(text: str) -> dict[str, object]:
    # Parsing a key takes time and memory in the square of its dots.
    digits = max(map(len, re.findall("[0-9a-fA-F_]+", text)), default=0)
    if text.count(".") > _MOST_DOTS or digits > _LONGEST_NUMBER:
        raise Misread(_TOO_MUCH)
    try:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
        return tomllib.loads(_TYPESET.sub(_as_typed, text))
    except tomllib.TOMLDecodeError as error:
        raise _explained(str(error), text.rstrip().split("\n")) from None
    except RecursionError:
        raise Misread(_TOO_MUCH) from None


def _as_typed(found: re.Match[str]) -> str:
    """Undoes the curly quotes, odd spaces and fences of word processors and web pages."""
    if found["double"] is not None:
        return f'"{found["double"]}"'
    if found["single"] is not None:
        return f"'{found['single']}'"
    return found["kept"] or " "


def _explained(message: str, lines: list[str]) -> Misread:
    place = _PLACE.search(message)
    number = min(int(place[1]), len(lines)) if place and place[1] else len(lines)
    line, cause = lines[number - 1], _PLACE.sub("", message)
    if lines[0].startswith("{\\rtf"):
        return Misread("was saved as rich text. Save it as plain text.")
    if "overwrite" in cause:
        advice = "This key is set twice: remove one."
    elif "\\" in line:
        advice = "Write paths with /, or in 'single quotes'."
    elif bare := _BARE_VALUE.match(line):
        value = bare[2].strip()
        advice = f"Write: {bare[1]} = " + (
            value if re.fullmatch(r"[1-9]\d*", value) else f'"{value}"'
        )
    else:
        advice = 'Each line is like: key = "text"'
    shown = one_line(line, 100)
    return Misread(f"line {number}: {one_line(cause, 100)} in `{shown}`. {one_line(advice, 150)}")


def _line_of(key: str, lines: list[str]) -> int:
    start = re.compile(rf"""[\s\["']*{re.escape(key[:200])}[\s"']*[=.\]]""")
    return next((number for number, line in enumerate(lines, 1) if start.match(line)), 1)
