"""Workers that referee in the server's own process, where remote bots' streams end."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
import tempfile
import threading
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from arena.errors import CannotStart
from arena.launch.build.install import Program, install
from arena.launch.launcher import Host, on_referee_thread
from arena.model.games import Entrant, Limits, Snapshot, Unit, UnitResult
from arena.referee.unit import Contestant
from arena.server.lag import Pulse

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a thread that, unlike an executor's, cannot keep the server from stopping."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextlib.contextmanager
def in_process_workers(scratch: Path, pulse: Pulse) -> Iterator[InProcessWorkers]:
    """Their bots, and the bots' folders under `scratch`, end with the block."""
    host, folder = Host(pulse.stalled), Path(tempfile.mkdtemp(dir=scratch))
    workers = InProcessWorkers(host, folder)
    on_referee_thread(host.open(scratch)).result()
    try:
        yield workers
    finally:
        on_referee_thread(workers.close()).result()
        shutil.rmtree(folder, ignore_errors=True)


class InProcessWorkers:
    size = 1

    def __init__(self, host: Host, folder: Path) -> None:
        self._host, self._folder = host, folder
        self._programs: dict[str, Future[Program]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        return self.start(self._admit(snapshot, limits))

    def play(self, unit: Unit) -> Future[UnitResult]:
        return self.start(self.referee(unit, {}))

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run `work` on the referee thread, until it ends or these workers do."""

        async def tracked() -> T:
            task = asyncio.create_task(work)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            return await task

        return on_referee_thread(tracked())

    async def prepare(self, snapshot: Snapshot, limits: Limits) -> Program:
        """Install a bot, once. Raises `CannotStart`."""
        if snapshot.digest not in self._programs:
            installing = in_background(lambda: install(snapshot, self._folder, limits))
            self._programs[snapshot.digest] = installing
        return await asyncio.wrap_future(self._programs[snapshot.digest])

    async def referee(self, unit: Unit, remote: Mapping[Entrant, Contestant]) -> UnitResult:
        """Play a unit whose other bots have been prepared."""
        ours = [entrant.digest for entrant in unit.entrants if not entrant.remote]
        programs = {digest: self._programs[digest].result() for digest in ours}
        return await self._host.play(unit, programs, remote)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._host.close()

    async def _admit(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        try:
            program = await self.prepare(snapshot, limits)
        except CannotStart as error:
            return error
        return await self._host.try_start(program, limits)
