"""Reads one bot's files."""

from __future__ import annotations

import unicodedata
from importlib import resources
from pathlib import Path

from arena.errors import CannotStart
from arena.records import Snapshot
from arena.text import one_line

DEFAULT_FIELD = ("random", "cautious", "greedy", "counting")
BUILT_IN = DEFAULT_FIELD


def built_in(name: str) -> Snapshot:
    file = f"{name}_bot.py"
    return Snapshot(name, {file: resources.files("example_bots").joinpath(file).read_bytes()})


def name_of(path: Path) -> str:
    name = path.resolve().name if path.is_dir() else path.stem
    return one_line(unicodedata.normalize("NFC", name), 100)


def read(path: Path) -> Snapshot:
    """A `.py` file alone, or a folder with all that it holds."""
    try:
        if path.is_file():
            return Snapshot(name_of(path), {path.name: path.read_bytes()})
        files = {
            file.relative_to(path).as_posix(): file.read_bytes()
            for file in path.rglob("*")
            if file.is_file() and "__pycache__" not in file.parts
        }
    except OSError as error:
        raise CannotStart(f"cannot be read: {error.filename}: {error.strerror}") from None
    return Snapshot(name_of(path), files)
