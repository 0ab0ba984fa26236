"""Lets one thread of one process at a time fill a folder."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LOCKS: dict[Path, threading.Lock] = {}


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """On Windows, only the threads of this process are kept out."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        _LOCKS.setdefault(folder, threading.Lock()),
        folder.with_suffix(".lock").open("ab") as file,
    ):
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
