"""Finds the line of a bot's own code that a traceback or a compiler blames."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from arena.model import Snapshot
from arena.textfiles.decoding import decode
from arena_sdk._runtime import cells

_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,900})", line (\d{1,9})')
# Compilers and Node.js write `path:line`. A warning or a note is not what failed.
_OTHER_PLACE = re.compile(
    r"(?<![^\s(])([^\s(]{1,900}?):(\d{1,9}+)(?!(?::\d+)?: (?:warning|note))",
)
_AROUND = 3
_LARGEST_FILE = 4 << 20
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Excerpt:
    """The `lines` around line `number` of a file or a notebook's cell, by their numbers."""

    title: str
    number: int
    lines: dict[int, str]


def failing_line(bot: Snapshot, evidence: str) -> Excerpt | None:
    """The innermost of the places in `evidence` that are in one of the bot's files."""
    for place, number in _places(evidence):
        if place not in bot.files or len(bot.files[place]) > _LARGEST_FILE:
            continue
        for title, above, text in _parts(place, decode(bot.files[place])):
            lines, own = text.removesuffix("\n").split("\n"), number - above
            if 1 <= own <= len(lines):
                shown = range(max(1, own - _AROUND), min(len(lines), own + _AROUND) + 1)
                return Excerpt(title, own, {n: lines[n - 1][:_LONGEST_LINE] for n in shown})
    return None


def _parts(path: str, text: str) -> Iterator[tuple[str, int, str]]:
    """A file as its author knows it: each part's title, the lines above it, and its text."""
    if not text.startswith(cells.HEADER.decode()):
        yield path, 0, text
        return
    lines = text.split("\n")
    for above, cell in cells.split(text):
        yield lines[above - 1].removeprefix("# %% "), above, cell.rstrip()


def _places(evidence: str) -> Iterator[tuple[str, int]]:
    """Python lists the innermost last, and the SDK gives the paths of its own files as sent.

    The others list it first, and may give the whole path of their copy of the bot's folder.
    """
    for place, number in reversed(_PYTHON_FRAME.findall(evidence)):
        yield place, int(number)
    for place, number in _OTHER_PLACE.findall(evidence):
        if "node_modules" not in (parts := place.split("/")):
            yield from (("/".join(parts[start:]), int(number)) for start in range(len(parts)))
