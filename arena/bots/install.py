"""Lays a snapshot out on disk, ready to launch."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

from arena.records import Limits, Snapshot


@dataclass(frozen=True)
class Program:
    """A `command` to run in `folder`. `concurrency` replaces what the bot itself declares."""

    folder: Path
    command: tuple[str, ...]
    concurrency: int | None = None
    environment: tuple[tuple[str, str], ...] = ()


def install(snapshot: Snapshot, root: Path, limits: Limits) -> Program:
    """Put the bot in a folder of its own under `root`. Raises `CannotStart`."""
    folder = root / snapshot.digest[:16]
    for path, content in snapshot.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    script = "bot.py" if "bot.py" in snapshot.files else next(iter(snapshot.files))
    return Program(folder, (sys.executable, "-P", "-m", "arena_sdk.loader", script))
