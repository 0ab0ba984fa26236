"""Runs a bot's build command, which may write to its folder. In the sandbox it has no network."""

import asyncio
import math
import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.errors import Failure
from arena.launch.output import Output
from arena.launch.process import Process
from arena.launch.sandbox import invocation, own_folder
from arena.launch.sandbox.caps import Caps
from arena.launch.sandbox.invocation import Invocation
from arena.model import CannotStart, Limits, Reason, reasons

BUILD_SECONDS = 300.0
BUILD_BYTES = 2 << 30
_TICK = 0.25
_BLOCK = 4096


def run_build(
    command: Sequence[str], folder: Path, limits: Limits, environment: Mapping[str, str]
) -> None:
    """Raises `CannotStart` if the build fails, and `Failure` if this machine does."""
    caps = Caps.of_build(limits)
    user = invocation.spare_user() if caps.sandbox else None
    if caps.sandbox:
        how = invocation.confined(command, folder, caps, environment, user, building=True)
    else:
        how = invocation.unconfined(command, folder, caps, environment)
    output = Output()
    try:
        if user:
            invocation.give(folder, user, user)
        trouble = asyncio.run(_supervise(how, caps, folder, output))
    except CannotStart as error:
        trouble = error.reason
    finally:
        if user:
            invocation.give(folder, os.geteuid(), os.getegid())
    if trouble:
        raise CannotStart(reasons.BUILD_FAILED(how=trouble), output.take())
    _leave_plain_files(folder)


def _leave_plain_files(folder: Path) -> None:
    """A named pipe would join the bot's processes, and a file that we cannot read stop us."""
    for path, status in own_folder.contents(folder):
        if stat.S_ISDIR(status.st_mode):
            path.chmod(status.st_mode | stat.S_IRWXU)
        elif stat.S_ISREG(status.st_mode):
            path.chmod(status.st_mode | stat.S_IRUSR)
        elif not stat.S_ISLNK(status.st_mode):
            path.unlink()


async def _supervise(
    how: Invocation, caps: Caps, folder: Path, output: Output
) -> Reason[Any] | None:
    """Why the build failed, if it did. Time is counted in ticks, as a laptop may be closed."""
    allowed = _disk_use(folder) + BUILD_BYTES
    process = await Process.start(how, caps, output)
    try:
        for _ in range(math.ceil(BUILD_SECONDS / _TICK)):
            ended = await process.ended(_TICK)
            if _disk_use(folder) > allowed:
                return reasons.BUILD_TOO_LARGE(cap=BUILD_BYTES)
            if ended:
                return process.death().reason if process.status else None
            if not folder.exists():  # as after Ctrl-C, which reaches neither us nor the build
                raise Failure(f"{folder} was removed while a bot was being built in it.")
        return reasons.BUILD_TOO_SLOW(limit=BUILD_SECONDS)
    finally:
        await process.kill()


def _disk_use(folder: Path) -> int:
    return sum(max(status.st_size, _BLOCK) for _, status in own_folder.contents(folder))
