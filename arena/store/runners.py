"""Marks which process is playing a tournament, so that no other plays it too."""

import contextlib
import json
import os
import platform
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

# A process on another machine cannot be looked for, so it counts as gone once it falls silent.
SILENCE_SECONDS = 900

_ours: set[str] = set()


@contextlib.contextmanager
def mark(local: bool) -> Iterator[str]:
    """A runner that lives as long as the block, in a database that may be `local` to one machine.

    So a server that lost its database in mid-run, and could not clear the mark, can go on later.
    """
    process = [*_identity(psutil.Process()), secrets.token_hex(4)]
    runner = json.dumps([platform.node(), *process, _container() if local else None])
    _ours.add(runner)
    try:
        yield runner
    finally:
        _ours.discard(runner)


def other_machine(runner: str | None) -> str | None:
    """A laptop's name changes with its network, so in a local database the name is not enough."""
    if runner is None:
        return None
    host, *rest = json.loads(runner)
    return None if host == platform.node() or rest[3:] == [_container()] else str(host)


def is_alive(runner: str | None, last_write: float) -> bool:
    if runner is None:
        return False
    if other_machine(runner) is not None:
        return time.time() - last_write < SILENCE_SECONDS
    _, pid, started, *_ = json.loads(runner)
    if pid == os.getpid():
        return runner in _ours
    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and abs(_identity(process)[1] - started) < 2
    except psutil.Error:
        return False


def _container() -> int:
    """Which processes can be seen from here. Only Linux has more than one such set."""
    try:
        return Path("/proc/self/ns/pid").stat().st_ino
    except OSError:
        return 0


def _identity(process: psutil.Process) -> tuple[int, float]:
    # Counted from boot, which a change of the clock does not move.
    return process.pid, process.create_time() - psutil.boot_time()
