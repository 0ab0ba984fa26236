"""Sends each unit of the ladder to where it can be played."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from arena.errors import CannotStart
from arena.model.games import Effort, Entrant, Limits, Snapshot, Unit, UnitResult, Withdrawal
from arena.server.in_process import InProcessWorkers
from arena.server.remotes import Visit
from arena.tournament.workers.local import Workers

Online = Callable[[], Mapping[Entrant, Visit]]
# Tables here share one event loop, and each keeps a clock on it.
_MOST_TABLES = 16


class Router:
    """Units with a remote bot are played `here`, one at a time for each; the rest go to `pool`."""

    def __init__(self, pool: Workers, here: InProcessWorkers, launches: int) -> None:
        self.online: Online = dict
        """Whom to seat. A unit with any other remote bot has no games."""
        self.admitted: dict[str, Snapshot] = {}
        self._pool, self._here, self._launches = pool, here, launches
        self._seated: set[Entrant] = set()
        self._tables = self._launched = 0
        self._vacancy = asyncio.Condition()

    @property
    def size(self) -> int:
        return self._pool.size + min(len(self.online()), 2 * _MOST_TABLES)

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        self.admitted[snapshot.digest] = snapshot
        return self._pool.admit(snapshot, limits)

    def play(self, unit: Unit) -> Future[UnitResult]:
        if any(entrant.remote for entrant in unit.entrants):
            return self._here.start(self._play_here(unit))
        return self._pool.play(unit)

    async def _play_here(self, unit: Unit) -> UnitResult:
        remote = {entrant for entrant in unit.entrants if entrant.remote}
        launches = len(remote) < len(unit.entrants)

        def has_room() -> bool:
            full = self._tables >= _MOST_TABLES or (launches and self._launched >= self._launches)
            return not full and self._seated.isdisjoint(remote)

        async with self._vacancy:
            await self._vacancy.wait_for(has_room)
            self._seated |= remote
            self._tables += 1
            self._launched += launches
        try:
            return await self._referee(unit, remote)
        finally:
            self._seated -= remote
            self._tables -= 1
            self._launched -= launches
            async with self._vacancy:
                self._vacancy.notify_all()

    async def _referee(self, unit: Unit, remote: set[Entrant]) -> UnitResult:
        idle = (Effort(),) * len(unit.entrants)
        visits = {bot: visit for bot, visit in self.online().items() if bot in remote}
        if len(visits) < len(remote):
            return UnitResult((), idle)
        for entrant in unit.entrants:
            if not entrant.remote:
                try:
                    await self._here.prepare(self.admitted[entrant.digest], unit.settings.limits)
                except CannotStart as error:
                    withdrawal = Withdrawal(entrant.name, error.reason, error.output)
                    return UnitResult((), idle, (withdrawal,))
        orderly = False
        try:
            result = await self._here.referee(unit, visits)
            orderly = not result.withdrawals
            return result
        finally:
            # A table that breaks up leaves turns unanswered, which the next would take for faults.
            for visit in () if orderly else visits.values():
                visit.dismiss("A table broke up, at no cost to your bot.", final=False)
