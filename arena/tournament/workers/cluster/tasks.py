"""What runs on a Dask worker: for each arena that uses it, a host and a folder of bots."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import os
import tempfile
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, TypeVar

import distributed
from distributed.core import Status

import arena_sdk
from arena.errors import CannotStart, Failure
from arena.launch.build.install import Program, install
from arena.launch.launcher import Host, on_referee_thread
from arena.launch.sandbox import probe
from arena.model.games import Limits, Snapshot, Unit, UnitResult
from arena.tournament.workers.local import scratch_folder

T = TypeVar("T")
_LOOK_SECONDS = 0.2
_LONGEST_SOCKET_FOLDER = 90
_CLOSING = (Status.closing, Status.closed, Status.failed)
_USUAL_COLLECTION = gc.get_threshold()


class Forgotten(Exception):
    """The worker has restarted, or cleared up, since it was greeted."""


def greet(key: str, version: str) -> str | None:
    """Take up a post, which lasts as long as this task's result. Returns the sandbox's problem.

    The scheduler drops a result when its client leaves or dies, so no goodbye is needed.
    """
    if arena_sdk.__version__ != version:
        raise Failure(f"it was started with arena {arena_sdk.__version__}. Restart it")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    on_referee_thread(_Post(key, distributed.get_worker()).open()).result()
    return probe.problem()


def prepare(key: str, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
    """Install a bot and start it once. The result is why it cannot."""
    return _wait(_post(key).prepare(snapshot, limits))


def play(key: str, unit: Unit) -> UnitResult:
    return _wait(_post(key).play(unit))


def _post(key: str) -> _Post:
    try:
        return _posts[key]
    except KeyError:
        raise Forgotten from None


def _wait(work: Coroutine[Any, Any, T]) -> T:
    try:
        return on_referee_thread(work).result()
    except CancelledError:
        raise Forgotten from None


class _Post:
    """Use it on the referee thread."""

    def __init__(self, key: str, worker: distributed.Worker) -> None:
        self._key, self._worker = key, worker
        self._programs: dict[tuple[str, Limits], Program] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._installs: set[asyncio.Task[Any]] = set()

    async def open(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            # Dask clears a killed worker's folder, but its path may be too long for a socket.
            folder = tempfile.TemporaryDirectory(
                prefix="arena-", dir=self._worker.local_directory, ignore_cleanup_errors=True
            )
            self._folder = Path(stack.enter_context(folder))
            stack.push_async_callback(_ended, self._installs)  # their threads cannot be stopped
            self._host = Host()
            fits = len(os.fsencode(self._folder)) <= _LONGEST_SOCKET_FOLDER
            await self._host.open(self._folder if fits else stack.enter_context(scratch_folder()))
            stack.push_async_callback(self._host.close)
            _posts[self._key] = self
            # Games in flight are many small objects without cycles: collecting finds nothing.
            gc.set_threshold(200_000)
            self._watch = asyncio.create_task(self._close_when_dropped(stack.pop_all()))

    async def prepare(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        try:
            work = asyncio.to_thread(install, snapshot, self._folder / "bots", limits)
            program = await self._run(work, self._installs)
        except CannotStart as error:
            return error
        self._programs[snapshot.digest, limits] = program
        return await self._run(self._host.try_start(program, limits), self._tasks)

    async def play(self, unit: Unit) -> UnitResult:
        limits = unit.settings.limits
        try:
            programs = {bot.digest: self._programs[bot.digest, limits] for bot in unit.entrants}
        except KeyError:
            raise Forgotten from None
        return await self._run(self._host.play(unit, programs), self._tasks)

    async def _run(self, work: Coroutine[Any, Any, T], among: set[asyncio.Task[Any]]) -> T:
        if _posts.get(self._key) is not self:
            work.close()
            raise Forgotten
        task = asyncio.create_task(work)
        among.add(task)
        task.add_done_callback(among.discard)
        return await task

    async def _close_when_dropped(self, held: contextlib.AsyncExitStack) -> None:
        async with held:
            while self._key in self._worker.state.tasks and self._worker.status not in _CLOSING:
                await asyncio.sleep(_LOOK_SECONDS)
            if _posts.get(self._key) is self:
                del _posts[self._key]
            if not _posts:
                gc.set_threshold(*_USUAL_COLLECTION)
            for task in self._tasks:  # Dask does not stop a task that has begun
                task.cancel()
            await _ended(self._tasks)


async def _ended(tasks: set[asyncio.Task[Any]]) -> None:
    await asyncio.gather(*tasks, return_exceptions=True)


_posts: dict[str, _Post] = {}
