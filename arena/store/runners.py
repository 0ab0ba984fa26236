"""Marks which process is playing a tournament, so that no other plays it too."""

from __future__ import annotations

import json
import platform
import time

import psutil

# A process on another machine cannot be looked for, so it counts as gone once it falls silent.
_SILENCE_SECONDS = 900


def this_process() -> str:
    return json.dumps([platform.node(), *_identity(psutil.Process())])


def is_alive(runner: str | None, last_write: float) -> bool:
    if runner is None:
        return False
    host, pid, started = json.loads(runner)
    if host != platform.node():
        return time.time() - last_write < _SILENCE_SECONDS
    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and abs(_identity(process)[1] - started) < 2
    except psutil.Error:
        return False


def _identity(process: psutil.Process) -> tuple[int, float]:
    # Counted from boot, which a change of the clock does not move.
    return process.pid, process.create_time() - psutil.boot_time()
