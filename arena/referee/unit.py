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
from arena.referee.clock import tick_length
from arena.referee.conduct import PATIENCE
from arena.referee.games import Games
from arena.referee.quiz import Quiz
from arena.referee.session import Session, apply
from arena.referee.transport import Contestant, News, Transport

Watch = Callable[[int | Cause, list[str]], None]
"""Hears each decision, and what each contestant has printed since the last."""

_GATHERING_SECONDS = 0.05


@dataclass(eq=False)
class _Side:
    """A contestant, for as long as it has a table. A `task` is starting or stopping it."""

    remote: bool
    contestant: Contestant
    session: Session
    tables: int = 0
    transport: Transport | None = None
    task: asyncio.Task[None] | None = None
    failure: CannotStart | None = None
    hung_up: bool = False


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
        return Activity(moves, moves * pace, output, crashes)


class Referee:
    """Plays any number of units at once, and keeps about so many `cores` busy with them."""

    def __init__(self, cores: int = 1) -> None:
        self.cores = cores
        self._sides: dict[Contestant, _Side] = {}
        self._tables: list[_Table] = []
        self._inbox: deque[Callable[[], None]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._ticked = 0.0

    async def play(
        self, unit: Unit, contestants: Sequence[Contestant], watch: Watch | None = None
    ) -> UnitResult:
        """`contestants` follow `unit.entrants`. One that is left in mid-turn is disconnected."""
        sides = []
        for entrant, contestant in zip(unit.entrants, contestants, strict=True):
            new = _Side(entrant.remote, contestant, Session(unit.settings.limits, entrant.remote))
            sides.append(self._sides.setdefault(contestant, new))
            sides[-1].tables += 1
        show = watch and partial(_show, watch, contestants)
        sessions = [side.session for side in sides]
        games = Quiz(unit, sessions) if unit.positions else Games(unit, sessions, show)
        table = _Table(games, sides)
        self._tables.append(table)
        if self._timer is None:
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
        if not self._inbox:
            asyncio.get_running_loop().call_soon(self._work)
        self._inbox.append(event)

    def _work(self) -> None:
        try:
            while self._inbox:
                self._inbox.popleft()()
            self._act()
        except Exception as error:  # a failure of ours ends the units, and costs no bot anything
            self._inbox.clear()
            for table in self._tables[:]:
                if not table.result.done():
                    table.result.set_exception(error)
                self._clear(table)

    def _act(self) -> None:
        while True:
            failed = any(side.failure for side in self._sides.values())
            for table in self._tables[:]:
                if table.begun and not (failed or table.games.over):
                    table.games.deal()  # all that most of them need, at most messages
                else:
                    self._advance(table)
            forfeits = [each for side in self._sides.values() for each in side.session.forfeits()]
            if not forfeits:
                break
            apply(forfeits)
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
        wait for ever, and keep new tables out. While every core has a bot, one whose games are
        mostly with its rivals waits a little longer for them.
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
            thin = 2 * seats * session.turns_to_send < session.open_games
            if thinking < self.cores or not thin or now > session.sent_at + _GATHERING_SECONDS:
                session.flush(now)
                thinking += session.is_thinking

    def _clear(self, table: _Table) -> None:
        if table not in self._tables:
            return
        self._tables.remove(table)
        table.games.break_off()
        for side in table.sides:
            side.tables -= 1
            if side.tables:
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
        self._post(_nothing)  # other tables may have waited for its room

    def _schedule_tick(self) -> None:
        limit = min(table.games.unit.settings.limits.move_time for table in self._tables)
        self._timer = asyncio.get_running_loop().call_later(tick_length(limit), self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        if self._tables:
            self._schedule_tick()
            self._post(self._tick)

    def _tick(self) -> None:
        if any(event != self._tick for event in self._inbox):
            self._inbox.append(self._tick)  # answers that have arrived are heard first
            return
        before, self._ticked = self._ticked, monotonic()
        for side in self._sides.values():
            side.session.tick(self._ticked - before, side.contestant.usage)
        # Measuring can outlast a tick. With no rest between, its many short system calls would
        # keep the interpreter from gRPC's thread, and so hold up the very answers that we await.
        if self._timer and self._tables:
            self._timer.cancel()
            self._schedule_tick()

    def _hear(self, side: _Side, transport: Transport, news: News) -> None:
        if not side.tables or transport is not side.session.transport:
            return
        if news is None:
            side.hung_up = True
        else:
            apply(side.session.receive(news, monotonic()))

    def _begin(self, side: _Side, work: Coroutine[Any, Any, None]) -> None:
        side.task = asyncio.create_task(work)
        side.task.add_done_callback(partial(self._ended, side))

    def _ended(self, side: _Side, task: asyncio.Task[None]) -> None:
        side.task = None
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
        transport.listener = lambda news: self._post(partial(self._hear, side, transport, news))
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
            for table in self._tables:
                if side in table.sides:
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
