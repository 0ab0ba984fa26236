"""Where units are played: a referee, and a bounded pool of warm bot processes."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from arena.errors import CannotStart
from arena.launch.build.install import Program
from arena.launch.launched import Launched
from arena.launch.lobby import Lobby
from arena.model.games import Entrant, Limits, Unit, UnitResult
from arena.referee.unit import Contestant, play_table

T = TypeVar("T")
_WARM_PROCESSES = 34
_GOODBYE_SECONDS = 0.5


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="referee", daemon=True).start()
    return loop


def on_referee_thread(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run `work` on this process's one event loop: gRPC's asyncio side copes with no more."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


@dataclass(eq=False)
class _Warm:
    bot: Launched
    seen: set[tuple[object, ...]] = field(default_factory=set)


class Host:
    """Plays any number of units at once. Use it on the referee thread.

    `stalled` is a running total of the seconds for which this process has kept bots waiting.
    """

    def __init__(self, stalled: Callable[[], float] = float) -> None:
        self._stalled = stalled
        self._lobby = Lobby()
        self._idle: list[_Warm] = []  # longest idle first

    async def open(self, socket_folder: Path) -> None:
        await self._lobby.open(socket_folder)

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(warm.bot.close(_GOODBYE_SECONDS) for warm in idle))
        await self._lobby.close()

    async def try_start(self, program: Program, limits: Limits) -> CannotStart | None:
        warm = _Warm(Launched(program, limits, self._lobby, self._stalled))
        try:
            await warm.bot.connect()
        except CannotStart as error:
            return error
        await self._keep([warm])
        return None

    async def play(
        self,
        unit: Unit,
        programs: Mapping[str, Program],
        remote: Mapping[Entrant, Contestant] | None = None,
    ) -> UnitResult:
        """`programs` are by digest. A remote entrant plays through its contestant in `remote`."""
        taken = {
            entrant: self._take(programs[entrant.digest], unit)
            for entrant in unit.entrants
            if not entrant.remote
        }
        seated = {**(remote or {}), **{entrant: warm.bot for entrant, warm in taken.items()}}
        reusable = False
        try:
            result = await play_table(unit, [seated[entrant] for entrant in unit.entrants])
            reusable = not result.withdrawals
            return result
        finally:
            if reusable:
                await self._keep(list(taken.values()))
            else:
                await asyncio.gather(*(warm.bot.close() for warm in taken.values()))

    def _take(self, program: Program, unit: Unit) -> _Warm:
        # A process that met a deal before, from any seat, could remember its cards.
        cards = (unit.seed, *(entrant.name for entrant in unit.entrants), unit.deals.start)
        limits = unit.settings.limits
        for warm in reversed(self._idle):
            if (warm.bot.program, warm.bot.limits) == (program, limits) and cards not in warm.seen:
                self._idle.remove(warm)
                break
        else:
            warm = _Warm(Launched(program, limits, self._lobby, self._stalled))
        warm.seen.add(cards)
        return warm

    async def _keep(self, used: list[_Warm]) -> None:
        self._idle += used
        while len(self._idle) > _WARM_PROCESSES:
            await self._idle.pop(0).bot.close(_GOODBYE_SECONDS)
