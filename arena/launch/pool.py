"""Keeps the bots' processes between units. It starts and ends them as `seating` rules."""

import asyncio
import contextlib
import os
from collections import deque
from collections.abc import AsyncIterator, Collection, Mapping
from time import monotonic

from arena.errors import Failure
from arena.launch import seating
from arena.launch.build.install import Program
from arena.launch.launched import Lag, Launched
from arena.launch.lobby import Lobby
from arena.launch.seating import Career, Life, Place
from arena.model import Activity, Entrant, Limits, Unit
from arena.quantities import size
from arena.referee.transport import Transport
from arena.text import listed

GOODBYE_SECONDS = 0.5

_WEIGHING_SECONDS = 1
_MOST_LAST_WORDS = 1000  # nobody collects those of a check or a comparison
# Each process holds several of our descriptors, of which macOS allows 256.
_LARGE_POOL = min(os.sysconf("SC_OPEN_MAX") // 8, 256) if hasattr(os, "sysconf") else 64


class Pooled(Launched):
    """It waits its turn to start, so that a crowd of starting bots does not starve the rest."""

    def __init__(
        self,
        program: Program,
        limits: Limits,
        lobby: Lobby,
        lag: Lag | None,
        starts: asyncio.Semaphore,
    ) -> None:
        super().__init__(program, limits, lobby, lag)
        self.weighed_at = 0.0
        self._starts = starts

    @property
    def connected(self) -> bool:
        return self._transport is not None and self._transport.open

    @property
    def concurrency(self) -> int:
        return self._transport.concurrency if self._transport else 0

    async def connect(self) -> Transport:
        async with contextlib.nullcontext() if self.connected else self._starts:
            return await super().connect()


class Pool:
    """Keeps its processes within `memory` bytes, each reckoned at its bot's heaviest so far."""

    def __init__(self, lobby: Lobby, lag: Lag | None, cores: int, memory: int) -> None:
        self._lobby, self._lag, self.cores, self.memory = lobby, lag, cores, memory
        self._careers: dict[Pooled, Career] = {}
        self._weights: dict[Program, int] = {}
        self._tables = 0
        self._starts = asyncio.Semaphore(2 * cores)
        self._vacancy = asyncio.Event()
        self._ending: set[asyncio.Task[None]] = set()
        self._last_words: deque[tuple[Place, str]] = deque(maxlen=_MOST_LAST_WORDS)

    @contextlib.asynccontextmanager
    async def seating(
        self, programs: Mapping[Entrant, Program], limits: Limits, unit: Unit | None = None
    ) -> AsyncIterator[dict[Entrant, Pooled]]:
        """A process for each entrant, as soon as they fit. With no `unit`, each is a new one."""
        places = await self._take(programs, limits, unit)
        try:
            await self._settle()
            yield dict(zip(programs, places, strict=True))
        finally:
            self._give_back(places)

    def note(self, bot: Pooled, activity: Activity, withdrawn: bool) -> None:
        self._careers[bot] = seating.played(
            self._careers[bot], activity, withdrawn, bot.concurrency
        )

    async def dismiss(self, seed: str) -> list[tuple[str, str]]:
        """End the processes that last played from `seed`. See `Workers.last_words`."""
        for bot, career in list(self._careers.items()):
            if career.last.seed == seed and not career.tables:
                self._end(bot)
        await self._settle()
        theirs = [each for each in self._last_words if each[0].seed == seed]
        for each in theirs:
            self._last_words.remove(each)
        return [(place.name, text) for place, text in theirs]

    async def close(self) -> None:
        for bot in list(self._careers):
            self._end(bot)
        await self._settle()

    async def _take(
        self, programs: Mapping[Entrant, Program], limits: Limits, unit: Unit | None
    ) -> dict[Pooled, Place]:
        while True:
            places: dict[Pooled, Place] = {}
            for entrant, program in programs.items():
                place = Place((program, limits), entrant.name, unit)
                fit = seating.choose(self._careers, place, self._tables >= self.cores, places)
                places[fit or Pooled(program, limits, self._lobby, self._lag, self._starts)] = place
            if self._make_room(places):
                break
            if not self._tables:
                raise Failure(self._too_heavy(places))
            await self._vacancy.wait()
        self._tables += 1
        for bot, place in places.items():
            if bot not in self._careers:
                for other in self._careers.keys() - places:
                    self._careers[other] = seating.outdated(self._careers[other], place)
            self._careers[bot] = seating.seated(self._careers.get(bot) or Career(place), place)
        self._trim()
        return places

    def _give_back(self, places: Mapping[Pooled, Place]) -> None:
        self._tables -= 1
        now = monotonic()
        for bot, place in places.items():
            career = self._careers[bot] = seating.risen(self._careers[bot], place, now)
            if bot.connected and now - bot.weighed_at > _WEIGHING_SECONDS:
                bot.weighed_at = now
                self._weights[bot.program] = max(self._weights.get(bot.program, 0), bot.memory())
            if not career.tables and (career.life is Life.WITHDRAWN or not bot.connected):
                self._end(bot, grace=0)
        self._make_room(())
        self._trim()
        self._vacancy.set()
        self._vacancy.clear()

    async def _settle(self) -> None:
        """Wait until the processes that were ended have gone, and their memory is free."""
        if self._ending:
            await asyncio.wait(self._ending)

    def _make_room(self, wanted: Collection[Pooled]) -> bool:
        weights = {bot: self._weight(bot) for bot in (*self._careers, *wanted)}
        leaving = seating.evictions(self._careers, weights, wanted, self.memory, _LARGE_POOL)
        for bot in leaving or ():
            self._end(bot)
        return leaving is not None

    def _trim(self) -> None:
        for bot in seating.unneeded(self._careers, monotonic()):
            self._end(bot)

    def _end(self, bot: Pooled, grace: float = GOODBYE_SECONDS) -> None:
        async def close() -> None:
            await bot.close(grace)
            if text := bot.take_output():
                self._last_words.append((career.last, text))

        career, task = self._careers.pop(bot), asyncio.create_task(close())
        self._ending.add(task)
        task.add_done_callback(self._ending.discard)

    def _weight(self, bot: Pooled) -> int:
        unweighed = min(bot.limits.memory, self.memory // 6)  # so that a table of them may start
        return self._weights.get(bot.program, unweighed)

    def _too_heavy(self, places: Mapping[Pooled, Place]) -> str:
        each = [f"{place.name} ({size(self._weight(bot))})" for bot, place in places.items()]
        return (
            f"One table does not fit in {size(self.memory)} of memory: {listed(each)}. "
            "Raise --total-memory, or lower --workers, who share it."
        )
