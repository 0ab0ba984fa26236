"""Plays units: joins the pure games and sessions to real transports, processes and time.

A contestant may sit at several tables at once. Their turns then travel together, which matters
because a message costs far more than a turn.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from time import monotonic
from typing import Any

from arena.model import Activity, CannotStart, Cause, Unit, UnitResult, Withdrawal, reasons
from arena.referee.clock import Usage, tick_length
from arena.referee.conduct import PATIENCE
from arena.referee.games import Games
from arena.referee.quiz import Quiz
from arena.referee.session import Ruling, Session, apply
from arena.referee.transport import Contestant, News, Transport

Watch = Callable[[int | Cause, list[str]], None]
"""Hears each decision, and what each contestant has printed since the last."""

_GATHERING_SECONDS = 0.2


@dataclass(eq=False)
class _Side:
    """A contestant, for as long as it has a table. A `task` is starting or stopping it.

    Its clock stands still while any of its messages are `unheard`.
    """

    remote: bool
    contestant: Contestant
    session: Session
    tables: list["_Table"] = field(default_factory=list)
    transport: Transport | None = None
    task: asyncio.Task[None] | None = None
    failure: CannotStart | None = None
    hung_up: bool = False
    unheard: int = 0
    first_usage: Usage | None = None


@dataclass(eq=False)
class _Table:
    games: Games | Quiz
    sides: list[_Side]
    begun: bool = False
    result: asyncio.Future[UnitResult] = field(default_factory=asyncio.Future)

    def __post_init__(self) -> None:
        self._before = [(side.session.moves, side.session.seconds) for side in self.sides]

    def outcome(self) -> UnitResult:
        withdrawals = self.games.withdrawals or [
            Withdrawal(entrant.name, side.failure.reason, side.failure.output)
            for entrant, side in zip(self.games.unit.entrants, self.sides, strict=True)
            if side.failure and not side.remote
        ]
        activities = map(self._activity, self.sides, self.games.moves, self._before)
        return UnitResult(tuple(self.games.finished), tuple(activities), tuple(withdrawals))

    @staticmethod
    def _activity(side: _Side, moves: int, before: tuple[int, float]) -> Activity:
        """A batch mixes tables, so each is charged at the pace of them all."""
        session, crashes = side.session, side.session.blame.take_unexplained()
        pace = (session.seconds - before[1]) / max(session.moves - before[0], 1)
        output = side.contestant.take_output() + "".join(
            f"[arena] It {cause.message}. No turn repeated that, so no game was lost.\n"
            for cause in crashes
        )
        # Measuring is slow, so it is done only for the first table to end.
        first, side.first_usage, computed = side.first_usage, None, None
        if first and (usage := side.contestant.usage()):
            computed = (usage.running - first.running) * moves / max(session.moves, 1)
        return Activity(moves, moves * pace, output, crashes, computed)


class Referee:
    """Plays any number of units at once, and keeps about so many `cores` busy with them."""

    def __init__(self, cores: int = 1) -> None:
        self.cores = cores
        self._sides: dict[Contestant, _Side] = {}
        self._tables: list[_Table] = []
        self._stirred: dict[_Table, None] = {}  # those that may have something to do, in order
        self._inbox: deque[Callable[[], None]] = deque()
        self._ticked: float | None = None  # None while no tick is due

    async def play(
        self, unit: Unit, contestants: Sequence[Contestant], watch: Watch | None = None
    ) -> UnitResult:
        """`contestants` follow `unit.entrants`. One that is left in mid-turn is disconnected."""
        sides = []
        for entrant, contestant in zip(unit.entrants, contestants, strict=True):
            new = _Side(entrant.remote, contestant, Session(unit.settings.limits, entrant.remote))
            sides.append(self._sides.setdefault(contestant, new))
        show = watch and partial(_show, watch, contestants)
        sessions = [side.session for side in sides]
        games = Quiz(unit, sessions) if unit.positions else Games(unit, sessions, show)
        table = _Table(games, sides)
        for tables in (self._tables, *(side.tables for side in sides)):
            tables.append(table)
        self._stirred[table] = None
        if self._ticked is None:
            self._ticked = monotonic()
            self._schedule_tick()
        self._post(_nothing)
        try:
            return await table.result
        finally:
            self._clear(table)
            cancelled = [side.task for side in sides if side.task and not side.tables]
            await asyncio.gather(*cancelled, return_exceptions=True)

    def _post(self, event: Callable[[], None]) -> None:
        """Each event has a turn of the loop to itself, so that what it sends leaves at once."""
        if not self._inbox:
            asyncio.get_running_loop().call_soon(self._work)
        self._inbox.append(event)

    def _work(self) -> None:
        event = self._inbox.popleft()
        if self._inbox:
            asyncio.get_running_loop().call_soon(self._work)
        try:
            event()
            self._act()
        except Exception as error:  # a failure of ours ends the units, and costs no bot anything
            for table in self._tables[:]:
                if not table.result.done():
                    table.result.set_exception(error)
                self._clear(table)

    def _act(self) -> None:
        while True:
            stirred, self._stirred = self._stirred, {}
            for table in stirred:
                self._advance(table)
            for side in self._sides.values():
                if side.session.gone and (forfeits := side.session.forfeits()):
                    self._rule(side, forfeits)
            if not self._stirred:
                break
        for side in self._sides.values():
            if side.task or side.failure:
                continue
            if side.session.breach or side.hung_up:
                self._stop(side)
            elif side.session.transport is None and not side.session.gone:
                self._begin(side, self._connect(side))
        self._send()

    def _advance(self, table: _Table) -> None:
        if not table.begun and not all(s.transport or s.failure for s in table.sides):
            return
        table.begun = True
        if table.games.over or any(side.failure for side in table.sides):
            if not table.result.done():
                table.result.set_result(table.outcome())
            self._clear(table)
        else:
            table.games.deal()

    def _send(self) -> None:
        """Bots take it in turns, and no more think at once than a table for each core holds.

        Meanwhile their batches grow. If the fullest went first, each table's last games would
        wait for ever, and keep new tables out. While every core has a bot, one that lacks many
        of the turns that a lap of its rivals would bring waits a little longer for them.
        """
        ready, thinking, now = [], 0, monotonic()
        for side in self._sides.values():
            if side.hung_up:
                continue
            if side.remote:
                side.session.flush(now)
            elif side.session.is_thinking:
                thinking += 1
            elif side.session.turns_to_send:
                ready.append(side.session)
        for session in sorted(ready, key=attrgetter("sent_at")):
            seats = len(self._tables[0].sides)
            if thinking >= self.cores * seats:
                break
            thin = seats * session.turns_to_send < 1.5 * session.open_games
            if thinking < self.cores or not thin or now > session.sent_at + _GATHERING_SECONDS:
                session.flush(now)
                thinking += session.is_thinking

    def _clear(self, table: _Table) -> None:
        if table not in self._tables:
            return
        self._tables.remove(table)
        table.games.break_off()
        for side in table.sides:
            side.tables.remove(table)
            if side.tables:
                self._stir(side)  # they may have waited for its room
                continue
            side.session.flush(monotonic())  # how its last games ended
            if side.task:
                side.task.cancel()
            else:
                del self._sides[side.contestant]
            if side.transport:
                side.transport.listener = None
                changing = side.task and not side.task.done()
                in_play = side.session.is_thinking or side.session.breach
                # One that hung up as its last game ended still waits for our half to be closed.
                if changing or in_play or not side.transport.open:
                    side.transport.close()
        self._stirred.pop(table, None)
        self._post(_nothing)

    def _schedule_tick(self) -> None:
        limit = min(side.session.limits.move_time for side in self._sides.values())
        asyncio.get_running_loop().call_later(tick_length(limit), self._post, self._tick)

    def _tick(self) -> None:
        before, now, self._ticked = self._ticked, monotonic(), None
        if before is None or not self._tables:
            return
        for side in self._sides.values():
            if not side.unheard:
                side.session.tick(now - before, side.contestant.usage)
        # Measuring can outlast a tick. With no rest between, its many short system calls would
        # keep the interpreter from gRPC's thread, and so hold up the very answers that we await.
        self._ticked = now
        self._schedule_tick()

    def _arrived(self, side: _Side, transport: Transport, news: News) -> None:
        side.unheard += 1
        self._post(partial(self._hear, side, transport, news))

    def _hear(self, side: _Side, transport: Transport, news: News) -> None:
        side.unheard -= 1
        if not side.tables or transport is not side.session.transport:
            return
        if news is None:
            side.hung_up = True
        else:
            self._rule(side, side.session.receive(news, monotonic()))

    def _rule(self, side: _Side, rulings: list[Ruling]) -> None:
        apply(rulings)
        self._stir(side)

    def _stir(self, side: _Side) -> None:
        self._stirred.update(dict.fromkeys(side.tables))

    def _begin(self, side: _Side, work: Coroutine[Any, Any, None]) -> None:
        side.task = asyncio.create_task(work)
        side.task.add_done_callback(partial(self._ended, side))

    def _ended(self, side: _Side, task: asyncio.Task[None]) -> None:
        side.task = None
        self._stir(side)
        if not side.tables:
            del self._sides[side.contestant]
        self._post(_nothing if task.cancelled() else task.result)

    async def _connect(self, side: _Side) -> None:
        try:
            transport = side.transport = await side.contestant.connect()
        except CannotStart as error:
            side.failure = error
            return
        side.session.connect(transport)
        side.first_usage = None if side.session.moves else side.contestant.usage()
        transport.listener = partial(self._arrived, side, transport)
        side.hung_up = not transport.open

    def _stop(self, side: _Side) -> None:
        breach = side.session.breach
        side.session.breach = breach or Cause(reasons.HUNG_UP)  # stops its clock at once
        self._begin(side, self._lose(side, breach))

    async def _lose(self, side: _Side, breach: Cause | None) -> None:
        cause = await side.contestant.stop(breach)
        side.hung_up = False
        if side.remote:
            side.session.abandon(cause)
            for table in side.tables:
                table.games.deal_no_more()
        else:
            apply(side.session.lose(cause))
            if len(side.session.blame.unexplained) >= PATIENCE:
                reason = reasons.RESTARTS(times=PATIENCE, how=cause.reason)
                side.failure = CannotStart(reason, cause.detail)


def _nothing() -> None:
    pass


def _show(watch: Watch, contestants: Sequence[Contestant], ruling: int | Cause) -> None:
    watch(ruling, [each.take_output() for each in contestants])
