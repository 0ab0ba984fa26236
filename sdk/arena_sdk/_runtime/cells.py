"""The file in which a notebook's code cells are stored, and how a line of it is told to its author.

The cells are as they were typed, magics and all, each under a comment with its number.
"""

import itertools
import linecache
import re
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path

HEADER = b"# The code cells of a notebook, which the arena runs in order.\n"
_MARK = re.compile(r"^# %% code cell (\d+) of the notebook\n", re.MULTILINE)
_CURES = {
    ModuleNotFoundError: "Send the module, or a requirements.txt that lists it, with the notebook",
    FileNotFoundError: "Send the file with the notebook, and open it by its name alone",
    NameError: "Restart the kernel and run all cells: each may use only what is above it",
}


def joined(cells: Mapping[int, bytes]) -> bytes:
    parts = [HEADER]
    for number, cell in cells.items():
        parts += [b"\n# %%%% code cell %d of the notebook\n" % number, cell, b"\n"]
    return b"".join(parts)


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each cell, with the count of the lines above it."""
    above = 0
    for index, part in enumerate(_MARK.split(text)[::2]):
        if index:
            yield above, part
        above += part.count("\n") + 1


def place(file: str, line: int) -> str:
    """Where a line of any Python file is, as its author knows it."""
    lines = linecache.getlines(file)
    if lines[:1] == [HEADER.decode()]:
        for count, text in enumerate(reversed(list(itertools.islice(lines, line)))):
            if mark := _MARK.match(text):
                return f"the notebook's code cell {mark[1]}, line {count}"
    return f"{Path(file).name} line {line}"


def explain(error: Exception, file: str) -> None:
    """End the traceback of `error` with the cell that was running, and the cure."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    if isinstance(error, SyntaxError) and error.filename == file and error.lineno:
        lines.append(error.lineno)
    if lines:
        words = error.msg if isinstance(error, SyntaxError) else str(error)
        what = f"{type(error).__name__}: {' '.join(words[:120].split())}".rstrip(".: ")
        cure = _CURES.get(type(error), "Mend that cell, or remove it if the bot does not need it")
        error.add_note(f"in {place(file, lines[0])}: {what}. {cure}")
