"""Sends each unit of the ladder to where it can be played."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from arena.launch.launched import Lag
from arena.launch.launcher import Launcher
from arena.model import (
    Activity,
    CannotStart,
    Cause,
    Entrant,
    FaultKind,
    Limits,
    Snapshot,
    Unit,
    UnitResult,
    Withdrawal,
    reasons,
)
from arena.referee.clock import Usage
from arena.referee.transport import Contestant, Transport
from arena.tournament.workers.interface import Workers


class Visit(Contestant):
    """One stream of a remote bot. No two have the same `number`."""

    def __init__(self, transport: Transport, number: int, lag: Lag, token_digest: str) -> None:
        super().__init__(transport)
        self.number, self.token_digest, self._lag = number, token_digest, lag

    async def stop(self, breach: Cause | None) -> Cause:
        if breach:
            self.dismiss(f"Your bot {breach.message}, and forfeits its open games.", final=False)
            # From here, a frozen bot and a broken network look the same.
            if breach.kind is not FaultKind.ILLEGAL:
                breach = Cause(reasons.CUT_OFF(how=breach.reason))
        return await super().stop(breach)

    def usage(self) -> Usage:
        return Usage(running=0, waiting=self._lag(), runnable=False)

    def dismiss(self, text: str, final: bool) -> None:
        if self.transport.open:
            self.transport.tell(text, final)
            self.transport.close()
            self.transport.hear(None)  # its unit, if it has one, forfeits what is open


Online = Callable[[], Mapping[Entrant, Visit]]
# Units here share one event loop, and each keeps a clock on it.
_MOST_UNITS = 16


class Router:
    """Units with a remote bot are played `here`, one at a time for each; the rest go to `pool`."""

    def __init__(self, pool: Workers, here: Launcher, launches: int, online: Online) -> None:
        self.seats_remote = True
        """Otherwise a unit with a remote bot has no games."""
        self._online = online
        self.admitted: dict[str, Snapshot] = {}
        self._pool, self._here, self._launches = pool, here, launches
        self._seated: set[Entrant] = set()
        self._units = self._launched = 0
        self._vacancy = asyncio.Condition()

    @property
    def size(self) -> int:
        return self._pool.size + min(len(self._online()), 2 * _MOST_UNITS)

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        self.admitted[snapshot.digest] = snapshot
        return self._pool.admit(snapshot, limits)

    def play(self, unit: Unit) -> Future[UnitResult]:
        if any(entrant.remote for entrant in unit.entrants):
            return self._here.start(self._play_here(unit))
        return self._pool.play(unit)

    def last_words(self, seed: str) -> list[tuple[str, str]]:
        return self._pool.last_words(seed) + self._here.last_words(seed)

    async def _play_here(self, unit: Unit) -> UnitResult:
        remote = {entrant for entrant in unit.entrants if entrant.remote}
        launches = len(remote) < len(unit.entrants)

        def has_room() -> bool:
            full = self._units >= _MOST_UNITS or (launches and self._launched >= self._launches)
            return not full and self._seated.isdisjoint(remote)

        async with self._vacancy:
            await self._vacancy.wait_for(has_room)
            self._seated |= remote
            self._units += 1
            self._launched += launches
        try:
            return await self._referee(unit, remote)
        finally:
            self._seated -= remote
            self._units -= 1
            self._launched -= launches
            async with self._vacancy:
                self._vacancy.notify_all()

    async def _referee(self, unit: Unit, remote: set[Entrant]) -> UnitResult:
        idle = (Activity(),) * len(unit.entrants)
        visits = {bot: visit for bot, visit in self._online().items() if bot in remote}
        if len(visits) < len(remote) or not self.seats_remote:
            return UnitResult((), idle)
        for entrant in unit.entrants:
            if not entrant.remote:
                bot, limits = self.admitted[entrant.digest], unit.settings.limits
                if error := await asyncio.wrap_future(self._here.admit(bot, limits)):
                    withdrawal = Withdrawal(entrant.name, error.reason, error.output)
                    return UnitResult((), idle, (withdrawal,))
        orderly = False
        try:
            result = await asyncio.wrap_future(self._here.play(unit, visits))
            orderly = not result.withdrawals
            return result
        finally:
            # A table that breaks up leaves turns unanswered, which the next would take for faults.
            for visit in () if orderly else visits.values():
                visit.dismiss("A table broke up, at no cost to your bot.", final=False)
