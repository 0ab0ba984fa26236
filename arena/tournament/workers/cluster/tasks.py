"""What runs on a Dask worker: a launcher for each arena that uses it."""

import contextlib
import gc
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import TypeVar

import distributed
from distributed.core import Status

import arena_sdk
from arena.errors import Failure
from arena.launch import probe
from arena.launch.launcher import Launcher, launching
from arena.launch.scratch import scratch_folder
from arena.launch.threads import in_background
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult

T = TypeVar("T")
_LOOK_SECONDS = 0.2
_CLOSING = (Status.closing, Status.closed, Status.failed)
_USUAL_COLLECTION = gc.get_threshold()
_launchers: dict[str, Launcher] = {}


class Forgotten(Exception):
    """The worker has restarted, or cleared up, since it was greeted."""


def greet(key: str, version: str) -> str | None:
    """Open a launcher, which lasts as long as this task's result. Returns the sandbox's problem.

    The scheduler drops a result when its client leaves or dies, so no goodbye is needed.
    """
    if arena_sdk.__version__ != version:
        raise Failure(f"it was started with arena {arena_sdk.__version__}. Restart it")
    worker = distributed.get_worker()
    with contextlib.ExitStack() as stack:
        # Dask clears a killed worker's own folder.
        folder = stack.enter_context(scratch_folder(worker.local_directory))
        _launchers[key] = stack.enter_context(launching(folder))
        in_background(partial(_close_when_dropped, key, worker, stack.pop_all()))
    # Games in flight are many small objects without cycles: collecting finds nothing.
    gc.set_threshold(200_000)
    return probe.problem()


def prepare(key: str, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
    return _wait(key, lambda launcher: launcher.admit(snapshot, limits))


def play(key: str, unit: Unit) -> UnitResult:
    needed = {(bot.digest, probe.settled(unit.settings.limits)) for bot in unit.entrants}
    if key in _launchers and not needed <= _launchers[key].admitted:
        raise Forgotten
    return _wait(key, lambda launcher: launcher.play(unit))


def dismiss(key: str, seed: str) -> list[tuple[str, str]]:
    return _wait(key, lambda launcher: launcher.dismiss(seed))


def _wait(key: str, call: Callable[[Launcher], Future[T]]) -> T:
    if launcher := _launchers.get(key):
        with contextlib.suppress(CancelledError):
            return call(launcher).result()
    raise Forgotten


def _close_when_dropped(key: str, worker: distributed.Worker, held: contextlib.ExitStack) -> None:
    with held:
        while key in worker.state.tasks and worker.status not in _CLOSING:
            time.sleep(_LOOK_SECONDS)
        _launchers.pop(key, None)
        if not _launchers:
            gc.set_threshold(*_USUAL_COLLECTION)
