"""What can be told of a bot's Python files without running them, even if they do not parse."""

import codecs
import contextlib
import io
import re
import tokenize
from collections.abc import Mapping

from arena.textfiles.decoding import decode

_EXAMINED = 1 << 20
_BOT = re.compile(
    r"^[ \t]*+(?:class \w++ ?\([\w., ]{0,200}Bot\b|(?:arena_sdk\.)?run\([A-Z])", re.MULTILINE
)
_IMPORT = re.compile(r"^[ \t]*+(?:from +\.?(\w+)|import +([\w., ]+))", re.MULTILINE)
_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def defines_bot(source: bytes) -> bool:
    return bool(_BOT.search(decode(source[:_EXAMINED])))


def uses_sdk(source: bytes) -> bool:
    return defines_bot(source) and "arena_sdk" in imports(source)


def imports(source: bytes) -> set[str]:
    """The top-level modules that `source` imports."""
    return {
        name.split(".")[0].split()[0]
        for found in _IMPORT.finditer(decode(source[:_EXAMINED]))
        for name in (found[1] or found[2]).split(",")
        if name.strip(" .") and not name.strip().startswith(".")
    }


def mains(sources: Mapping[str, bytes]) -> list[str]:
    """The files that define a bot, and are neither a test nor a part of another bot."""
    bots = [name for name, source in sources.items() if defines_bot(source)]
    bots = [name for name in bots if not name.startswith("test_")] or bots
    parts = {f"{module}.py" for name in bots for module in imports(sources[name]) - {name[:-3]}}
    return [name for name in bots if name not in parts]


def runnable(source: bytes, name: str = "") -> bytes:
    """`source` itself if Python can read it, or else the same text in UTF-8."""
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        if "\0" not in source.decode(encoding) and not source.endswith(b"\x1a"):
            return source
    return codecs.encode(_CODING.sub(r"\1utf-8", decode(source, name)))
