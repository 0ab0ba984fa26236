"""What can be told of a bot's Python files without running them, even if they do not parse."""

import ast
import codecs
import contextlib
import io
import re
import tokenize
from collections.abc import Iterator, Mapping

from arena.textfiles.decoding import decode
from arena_sdk._runtime import cells

MAX_SCRIPT_BYTES = 64 << 20
"""A larger script is not searched for a bot, and its encoding is left as it is."""
_END = 1 << 19
_BOT = re.compile(
    r"^[ \t]*+(?:class \w++ ?\([\w., ]{0,200}Bot\b|(?:arena_sdk\.)?run\([A-Z])", re.MULTILINE
)
_IMPORT = re.compile(r"^[ \t]*+(?:from +\.?(\w+)|(?:from +\. +)?import +([\w., ]+))", re.MULTILINE)
_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def ends(source: bytes) -> bytes:
    """The part that is searched. What makes a script long is a table, with code above or below."""
    if len(source) <= 2 * _END:
        return source
    return source[:_END] + source[-_END:]


def defines_bot(source: bytes) -> bool:
    """A notebook's cells are stored only if one of them does."""
    return source.startswith(cells.HEADER) or bool(_BOT.search(decode(ends(source))))


def uses_sdk(source: bytes) -> bool:
    return defines_bot(source) and "arena_sdk" in imports(source)


def imports(source: bytes) -> set[str]:
    """The top-level modules that `source` imports."""
    return {
        name.split(".")[0].split()[0]
        for found in _IMPORT.finditer(decode(ends(source)))
        for name in (found[1] or found[2]).split(",")
        if name.strip(" .") and not name.strip().startswith(".")
    }


def mains(sources: Mapping[str, bytes]) -> list[str]:
    """The files that define a bot, and are neither a test nor a part of another bot."""
    bots = [name for name, source in sources.items() if defines_bot(source)]
    bots = [name for name in bots if not name.startswith("test_")] or bots
    parts = {f"{module}.py" for name in bots for module in imports(sources[name]) - {name[:-3]}}
    return [name for name in bots if name not in parts]


def class_attribute(files: Mapping[str, bytes], name: str) -> tuple[str, object] | None:
    """How the bot's classes spell `name`, and its default, or `None` for one that is computed."""
    found = {}
    for source in (ends(data) for path, data in files.items() if is_script(path)):
        for spelling, text in _attributes(decode(source), name):
            try:
                default = ast.literal_eval(text)
            except (ValueError, SyntaxError, TypeError):
                default = None
            found[type(default)] = spelling, default
    # Where classes disagree, no value is changed that one of them may read as text.
    return next(
        (found[kind] for kind in (str, float, int, bool, type(None)) if kind in found), None
    )


def _attributes(text: str, name: str) -> Iterator[tuple[str, str]]:
    """Each line that sets `name` in the body of a class, as against in a method."""
    setting = re.compile(rf"({re.escape(name)}) *+(?::[^=]*+)?=(?!=) *+(.{{0,200}})", re.IGNORECASE)
    body: int | None = None  # its indent, which is 0 until its first line
    for line in text.split("\n"):
        code = line.lstrip()
        if code.startswith("class "):
            body = 0
        elif body is not None and code and not code.startswith("#"):
            body = body or len(line) - len(code)
            if body and body == len(line) - len(code) and (found := setting.match(code)):
                yield found[1], found[2]


def runnable(source: bytes, name: str = "") -> bytes:
    """`source` itself if Python can read it, or else the same text in UTF-8."""
    if len(source) > MAX_SCRIPT_BYTES:
        return source
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        if "\0" not in source.decode(encoding) and not source.endswith(b"\x1a"):
            return source
    return codecs.encode(_CODING.sub(r"\1utf-8", decode(source, name)))
