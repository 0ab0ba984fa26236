"""The way to play bots in this process: install each, start it, and keep it warm between units."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
from collections.abc import Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from arena.errors import Failure
from arena.launch import probe
from arena.launch.build.install import Program, install, installed
from arena.launch.launched import Lag, Launched
from arena.launch.lobby import Lobby
from arena.launch.machine import cpu_count, free_memory
from arena.launch.pool import GOODBYE_SECONDS, Pool
from arena.launch.scratch import scratch_folder, tampered_with
from arena.launch.threads import in_background, on_referee_thread
from arena.model import CannotStart, Entrant, Limits, Snapshot, Unit, UnitResult
from arena.referee.transport import Contestant
from arena.referee.unit import Referee, Watch

T = TypeVar("T")


@contextlib.contextmanager
def launching(
    folder: Path | None = None, lag: Lag | None = None, cores: int = 0, memory: int = 0
) -> Iterator[Launcher]:
    """Its bots end with the block. Launchers that share a `folder` share what they install.

    By default the bots have all the `cores`, and most of the free `memory`.
    """
    cores, memory = cores or cpu_count(), memory or free_memory()
    with contextlib.nullcontext(folder) if folder else scratch_folder() as scratch:
        lobby = Lobby()
        on_referee_thread(lobby.open(scratch)).result()
        launcher = Launcher(scratch / "bots", lobby, Pool(lobby, lag, cores, memory), cores)
        try:
            yield launcher
        finally:
            on_referee_thread(launcher.close()).result()


class Launcher:
    """Plays any number of units at once. `admit`, `play` and `start` are for any thread."""

    def __init__(self, folder: Path, lobby: Lobby, pool: Pool, cores: int) -> None:
        self.size = cores
        self.admitted: set[tuple[str, Limits]] = set()
        self._folder, self._lobby, self._pool = folder, lobby, pool
        self._referee, self._admitting = Referee(cores), asyncio.Semaphore(cores)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = False

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        """Install a bot, and start it once. The result is why it cannot play."""
        return self.start(self._admit(snapshot, limits))

    def play(
        self, unit: Unit, guests: Mapping[Entrant, Contestant] = {}, watch: Watch | None = None
    ) -> Future[UnitResult]:
        """All of the unit's entrants were admitted, but for the `guests`, whom we do not launch.

        A unit that is watched is its processes' last, and its result has all that they printed.
        """
        return self.start(self._play(unit, guests, watch))

    def launch(self, snapshot: Snapshot, limits: Limits) -> Future[Launched]:
        """Install a bot that the caller will start and close itself. Raises `CannotStart`."""
        return in_background(lambda: Launched(self._install(snapshot, limits), limits, self._lobby))

    def dismiss(self, seed: str) -> Future[list[tuple[str, str]]]:
        return self.start(self._pool.dismiss(seed))

    def last_words(self, seed: str) -> list[tuple[str, str]]:
        return self.dismiss(seed).result()

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Run `work` on the referee thread, until it ends or this launcher does."""

        async def tracked() -> T:
            task = asyncio.create_task(work)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            if self._closed:
                task.cancel()
            return await task

        return on_referee_thread(tracked())

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._pool.close()
        await self._lobby.close()

    async def _admit(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        limits = await _settled(limits)
        if (snapshot.digest, limits) in self.admitted:
            return None
        if limits.sandbox and (cause := probe.missing()):
            raise Failure(f"These bots must run in the sandbox, and it is not available. {cause}")
        programs = {}
        try:
            async with self._admitting:
                installing = in_background(lambda: self._install(snapshot, limits))
                entrant = Entrant(snapshot.name, snapshot.digest)
                programs[entrant] = await asyncio.wrap_future(installing)
                async with self._pool.seating(programs, limits) as ours:
                    await ours[entrant].connect()
        except CannotStart as error:
            self._check_files(programs.values())
            return error
        self.admitted.add((snapshot.digest, limits))
        return None

    def _check_files(self, programs: Iterable[Program]) -> None:
        """Before any bot is blamed."""
        if not (self._lobby.is_reachable() and all(program.is_whole() for program in programs)):
            raise tampered_with(self._folder.parent)

    def _install(self, snapshot: Snapshot, limits: Limits) -> Program:
        try:
            return install(snapshot, self._folder, limits)
        finally:
            if self._closed:  # this thread could not be stopped, and may have made the folder anew
                shutil.rmtree(self._folder.parent, ignore_errors=True)

    async def _play(
        self, unit: Unit, guests: Mapping[Entrant, Contestant], watch: Watch | None
    ) -> UnitResult:
        limits = await _settled(unit.settings.limits)
        programs = {
            bot: installed(self._folder, bot.digest, limits)
            for bot in unit.entrants
            if bot not in guests
        }
        async with self._pool.seating(programs, limits, unit) as ours:
            seated = [ours.get(entrant) or guests[entrant] for entrant in unit.entrants]
            try:
                result = await self._referee.play(unit, seated, watch)
            except Failure:
                self._check_files(programs.values())
                raise
            if result.withdrawals or any(game.faults for game in result.games):
                self._check_files(programs.values())
            withdrawn = {withdrawal.bot for withdrawal in result.withdrawals}
            for entrant, activity in zip(unit.entrants, result.activities, strict=True):
                if bot := ours.get(entrant):
                    self._pool.note(bot, activity, entrant.name in withdrawn)
            if not watch:
                return result
            grace = 0 if withdrawn else GOODBYE_SECONDS
            await asyncio.gather(*(bot.close(grace) for bot in ours.values()))
        activities = [
            replace(activity, output=activity.output + bot.take_output())
            for activity, bot in zip(result.activities, seated, strict=True)
        ]
        return replace(result, activities=tuple(activities))


async def _settled(limits: Limits) -> Limits:
    """Trying the sandbox takes a while, for which the referee's clocks must not stop."""
    if limits.sandbox is not None:
        return limits
    return await asyncio.wrap_future(in_background(lambda: probe.settled(limits)))
