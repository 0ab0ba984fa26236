"""The bots' processes: which one takes a seat, and which are ended to keep within memory."""

import asyncio
import contextlib
import os
from collections import deque
from collections.abc import AsyncIterator, Iterable, Mapping
from time import monotonic

from arena.errors import Failure
from arena.launch.build.install import Program
from arena.launch.launched import Lag, Launched
from arena.launch.lobby import Lobby
from arena.model import Activity, Entrant, Limits, Unit
from arena.quantities import size
from arena.referee.transport import Transport
from arena.text import listed

GOODBYE_SECONDS = 0.5
_QUICK_MOVE_SECONDS = 0.00025
_IDLE_SECONDS = 60
_WEIGHING_SECONDS = 1
_SMALL_POOL = 24
_MOST_LAST_WORDS = 1000  # nobody collects those of a check or a comparison
# Each process holds several of our descriptors, of which macOS allows 256.
_LARGE_POOL = min(os.sysconf("SC_OPEN_MAX") // 8, 256) if hasattr(os, "sysconf") else 64


class Pooled(Launched):
    """It sits at so many `tables`, and was last seated with this `name`, `seed` and `rotation`.

    It is `spent` if its tournament has no more deals for it.
    """

    def __init__(
        self,
        program: Program,
        limits: Limits,
        lobby: Lobby,
        lag: Lag | None,
        starts: asyncio.Semaphore,
    ) -> None:
        super().__init__(program, limits, lobby, lag)
        self.tables = self.games = self.rotation = 0
        self.name = self.seed = ""
        self.deals_seen: set[int] = set()
        self.quick = self.spent = self.withdrawn = False
        self.silent: bool | None = None
        self.idle_since = self.weighed = 0.0
        self._starts = starts

    @property
    def connected(self) -> bool:
        return self._transport is not None and self._transport.open

    @property
    def has_room(self) -> bool:
        return self._transport is not None and self.games < self._transport.concurrency

    async def connect(self) -> Transport:
        if self.connected:
            return await super().connect()
        async with self._starts:
            return await super().connect()

    def note(self, activity: Activity, withdrawn: bool) -> None:
        self.withdrawn |= withdrawn
        self.quick = activity.seconds < _QUICK_MOVE_SECONDS * activity.moves
        self.silent = self.silent is not False and not activity.output


class Pool:
    """Keeps its processes within `memory` bytes, each reckoned at its bot's heaviest so far."""

    def __init__(self, lobby: Lobby, lag: Lag | None, cores: int, memory: int) -> None:
        self._lobby, self._lag, self._cores, self._memory = lobby, lag, cores, memory
        self._bots: list[Pooled] = []
        self._weights: dict[Program, int] = {}
        self._tables = 0
        self._starts = asyncio.Semaphore(2 * cores)
        self._vacancy = asyncio.Event()
        self._ending: set[asyncio.Task[None]] = set()
        self._last_words: deque[tuple[str, str, str]] = deque(maxlen=_MOST_LAST_WORDS)

    @contextlib.asynccontextmanager
    async def seating(
        self, programs: Mapping[Entrant, Program], limits: Limits, unit: Unit | None = None
    ) -> AsyncIterator[dict[Entrant, Pooled]]:
        """A process for each entrant, as soon as they fit. With no `unit`, each is a new one."""
        seated = await self._take(programs, limits, unit)
        try:
            await self._settle()
            yield seated
        finally:
            self._give_back(seated.values(), len(unit.deals) if unit else 0)

    async def dismiss(self, seed: str) -> list[tuple[str, str]]:
        """End the processes that last played from `seed`. See `Workers.last_words`."""
        for bot in [bot for bot in self._bots if bot.seed == seed and not bot.tables]:
            self._end(bot)
        await self._settle()
        theirs = [each for each in self._last_words if each[0] == seed]
        for each in theirs:
            self._last_words.remove(each)
        return [(name, text) for _, name, text in theirs]

    async def close(self) -> None:
        for bot in self._bots[:]:
            self._end(bot)
        await self._settle()

    async def _take(
        self, programs: Mapping[Entrant, Program], limits: Limits, unit: Unit | None
    ) -> dict[Entrant, Pooled]:
        while True:
            seated: dict[Entrant, Pooled] = {}
            for entrant, program in programs.items():
                fit = self._choose(entrant, program, limits, unit, seated.values())
                seated[entrant] = fit or Pooled(
                    program, limits, self._lobby, self._lag, self._starts
                )
            if self._make_room(list(seated.values())):
                break
            if not self._tables:
                raise Failure(self._too_heavy(seated))
            await self._vacancy.wait()
        self._tables += 1
        for entrant, bot in seated.items():
            if bot not in self._bots:
                self._add(bot, unit)
            bot.spent &= bool(bot.tables)
            bot.tables, bot.name = bot.tables + 1, entrant.name
            if unit:
                bot.games, bot.rotation = bot.games + len(unit.deals), unit.rotation
                bot.seed = unit.seed
                bot.deals_seen.add(_deals(unit))
        self._trim()
        return seated

    def _give_back(self, bots: Iterable[Pooled], games: int) -> None:
        self._tables -= 1
        now = monotonic()
        for bot in bots:
            bot.tables, bot.games, bot.idle_since = bot.tables - 1, bot.games - games, now
            if bot.connected and now - bot.weighed > _WEIGHING_SECONDS:
                bot.weighed = now
                self._weights[bot.program] = max(self._weights.get(bot.program, 0), bot.memory())
            if not bot.tables and (bot.withdrawn or not bot.connected):
                self._end(bot, grace=0)
        self._make_room([])
        self._trim()
        self._vacancy.set()
        self._vacancy.clear()

    async def _settle(self) -> None:
        """Wait until the processes that were ended have gone, and their memory is free."""
        if self._ending:
            await asyncio.wait(self._ending)

    def _choose(
        self,
        entrant: Entrant,
        program: Program,
        limits: Limits,
        unit: Unit | None,
        neighbours: Iterable[Pooled],
    ) -> Pooled | None:
        if unit is None:
            return None
        cores_busy = self._tables >= self._cores
        # A process that met a deal before, from any seat, could remember its cards.
        secret = None if entrant.name in unit.references else _deals(unit)

        def can_share(bot: Pooled) -> bool:
            # What it prints goes to one log. A slow bot needs a process for each core.
            own_log = bot.name == entrant.name or bool(bot.silent)
            return own_log and (cores_busy or (bot.quick and bot.has_room))

        fit = [
            bot
            for bot in self._bots
            if bot.program == program and bot.limits == limits and bot not in neighbours
            if secret not in bot.deals_seen and (not bot.tables or can_share(bot))
        ]
        return min(fit, key=lambda bot: (bot.rotation != unit.rotation, bot.games), default=None)

    def _add(self, bot: Pooled, unit: Unit | None) -> None:
        if unit and unit.deals.stop * len(unit.entrants) >= unit.settings.games:
            for other in self._bots:
                other.spent |= other.program == bot.program and other.rotation < unit.rotation
        self._bots.append(bot)

    def _make_room(self, wanted: list[Pooled]) -> bool:
        """End idle processes until `wanted` fit beside the rest. If they cannot, end none."""
        idle = [bot for bot in self._bots if not bot.tables and bot not in wanted]
        idle.sort(key=lambda bot: (not bot.spent, bot.idle_since))
        everyone = {*self._bots, *wanted}
        count, weight = len(everyone), sum(map(self._weight, everyone))
        leaving = []
        while weight > self._memory or count > _LARGE_POOL:
            if not idle:
                return False
            leaving.append(idle.pop(0))
            count, weight = count - 1, weight - self._weight(leaving[-1])
        for bot in leaving:
            self._end(bot)
        return True

    def _trim(self) -> None:
        stale = monotonic() - _IDLE_SECONDS
        for bot in [bot for bot in self._bots if not bot.tables]:
            if bot.idle_since < stale or (bot.spent and len(self._bots) > _SMALL_POOL):
                self._end(bot)

    def _end(self, bot: Pooled, grace: float = GOODBYE_SECONDS) -> None:
        async def close() -> None:
            await bot.close(grace)
            if text := bot.take_output():
                self._last_words.append((bot.seed, bot.name, text))

        self._bots.remove(bot)
        task = asyncio.create_task(close())
        self._ending.add(task)
        task.add_done_callback(self._ending.discard)

    def _weight(self, bot: Pooled) -> int:
        unweighed = min(bot.limits.memory, self._memory // 6)  # so that a table of them may start
        return self._weights.get(bot.program, unweighed)

    def _too_heavy(self, seated: Mapping[Entrant, Pooled]) -> str:
        each = [f"{entrant.name} ({size(self._weight(bot))})" for entrant, bot in seated.items()]
        return (
            f"One table does not fit in {size(self._memory)} of memory: {listed(each)}. "
            "Raise --total-memory, or lower --workers, who share it."
        )


def _deals(unit: Unit) -> int:
    return hash((unit.seed, unit.deck_names, unit.cards_of(unit.deals.start)))
