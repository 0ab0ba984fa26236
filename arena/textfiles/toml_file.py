"""A flat TOML file, as people really type or paste one."""

import contextlib
import re
import reprlib
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from arena.errors import did_you_mean
from arena.quantities import size
from arena.text import one_line
from arena.textfiles.decoding import TEXT, Misread, decode

MAX_TOML_BYTES = 1 << 18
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


@dataclass(frozen=True)
class Key:
    """One key of a TOML file. `name` has hyphens, even if it was written with underscores."""

    name: str
    value: object
    line: int

    def refused(self, cause: str) -> Misread:
        return Misread(f"line {self.line}: {cause}")

    def must_be(self, kind: str) -> Misread:
        return self.refused(
            f"{self.name} must be {kind}, not {one_line(reprlib.repr(self.value), 60)}."
        )


def read_keys(data: bytes, names: Collection[str], source: str = "") -> Iterator[Key]:
    """The keys in a flat TOML file that may have `names`. Raises `Misread`."""
    if len(data) > MAX_TOML_BYTES:
        raise Misread(f"is larger than {size(MAX_TOML_BYTES)}: is it the right file?")
    text = decode(data, source, TEXT)
    lines = text.split("\n")
    seen = set()
    for written, value in _parse(text).items():
        key = Key(written.replace("_", "-"), value, _line_of(written, lines))
        if key.name not in names:
            if isinstance(value, dict):
                advice = " Write the keys at the top of the file, under no [heading]."
            else:
                advice = did_you_mean(key.name[:60], names) or f" The keys: {', '.join(names)}."
            raise key.refused(f"there is no key '{one_line(written, 60)}'.{advice}")
        if key.name in seen:
            raise key.refused(f"{key.name} is set twice. Remove one.")
        seen.add(key.name)
        yield key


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
        advice = 'Each line is like key = "text" or key = 20. Write paths with /.'
        raise Misread(f"is not TOML: {one_line(str(error), 200)}. {advice}") from None
    except RecursionError:
        raise Misread(_TOO_MUCH) from None


def _as_typed(found: re.Match[str]) -> str:
    """Undoes the curly quotes, odd spaces and fences of word processors and web pages."""
    if found["double"] is not None:
        return f'"{found["double"]}"'
    if found["single"] is not None:
        return f"'{found['single']}'"
    return found["kept"] or " "


def _line_of(key: str, lines: list[str]) -> int:
    start = re.compile(rf"""[\s\["']*{re.escape(key[:200])}[\s"']*[=.\]]""")
    return next((number for number, line in enumerate(lines, 1) if start.match(line)), 1)
