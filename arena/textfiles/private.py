"""Files that only their owner may read: those with marks, sources, seeds or tokens in them."""

import contextlib
import os
import stat
import sys
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def write_private(path: Path, content: bytes, *, replacing: bool = True) -> None:
    """Nobody else can read it at any moment, even if it replaces a file that they could."""
    mode = "wb" if replacing else "xb"
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        make_private(path)
        file.write(content)


def make_private(file: Path | int) -> None:
    """Only a plain file is changed, and only if we may: it may be another user's, or on FAT."""
    with contextlib.suppress(OSError):
        mode = os.stat(file).st_mode  # noqa: PTH116 (it may be a descriptor)
        if os.name == "posix" and stat.S_ISREG(mode) and mode & _OTHERS:
            os.chmod(file, stat.S_IMODE(mode) & ~_OTHERS)  # noqa: PTH101


def make_output_private() -> None:
    """For a file that the shell has made, as in `> tokens.csv`."""
    with contextlib.suppress(OSError):  # standard output may be no file at all
        make_private(sys.stdout.fileno())
