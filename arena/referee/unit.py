"""Plays one unit: joins the pure games and sessions to real transports, processes and time."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic

from arena.model import Activity, CannotStart, Cause, Unit, UnitResult, Withdrawal, reasons
from arena.referee.clock import tick_length
from arena.referee.games import Games
from arena.referee.session import Session
from arena.referee.transport import Contestant, News, Transport

Watch = Callable[[int | Cause, list[str]], None]
"""Hears each decision, and what each contestant has printed since the last."""

_WORTH_A_MESSAGE = 32  # turns, which cost about as much to play as a message does to carry


@dataclass
class _Side:
    name: str
    remote: bool
    contestant: Contestant
    session: Session
    transport: Transport | None = None


class Referee:
    """`contestants` follow `unit.entrants`. After a withdrawal, none is fit to play again."""

    _games: Games

    def __init__(
        self, unit: Unit, contestants: Sequence[Contestant], watch: Watch | None = None
    ) -> None:
        self._unit, self._watch = unit, watch
        self._sides = [
            _Side(entrant.name, entrant.remote, contestant, Session(unit.settings.limits))
            for entrant, contestant in zip(unit.entrants, contestants, strict=True)
        ]
        self._inbox: asyncio.Queue[Callable[[], None]] = asyncio.Queue()
        self._restarts: set[asyncio.Task[None]] = set()
        self._withdrawals: list[Withdrawal] = []
        self._tick_length = tick_length(unit.settings.limits.move_time)
        self._timer: asyncio.TimerHandle | None = None
        self._ticked = 0.0

    async def play(self) -> UnitResult:
        try:
            connecting = [self._connect(side) for side in self._sides]
            ready = [transport for transport in await asyncio.gather(*connecting) if transport]
            if len(ready) < len(self._sides):
                return UnitResult((), self._activities(), tuple(self._withdrawals))
            self._games = games = Games(
                self._unit,
                [side.session for side in self._sides],
                [transport.wants_round_results for transport in ready],
                min(
                    self._unit.settings.concurrency, *(transport.concurrency for transport in ready)
                ),
                self._show if self._watch else None,
            )
            await self._run()
        finally:
            await self._leave()
        withdrawals = games.withdrawals or self._withdrawals
        return UnitResult(tuple(games.finished), self._activities(), tuple(withdrawals))

    async def _run(self) -> None:
        self._ticked = monotonic()
        self._schedule_tick()
        self._act()
        while not self._games.over and not self._withdrawals:
            (await self._inbox.get())()
            self._act()
            await asyncio.sleep(0)  # lets the streams write, however full the inbox is

    def _act(self) -> None:
        while forfeits := [ruling for side in self._sides for ruling in side.session.forfeits()]:
            self._games.apply(forfeits)
        # A small batch waits for a larger one that is out, whose answers will add to it.
        enough = min(_WORTH_A_MESSAGE, max(side.session.in_flight for side in self._sides))
        for side in self._sides:
            if side.transport and side.session.breach:
                self._restart(side)
            elif side.transport and side.session.waiting >= enough:
                side.session.flush(monotonic())

    def _show(self, ruling: int | Cause) -> None:
        assert self._watch
        self._watch(ruling, [side.contestant.take_output() for side in self._sides])

    def _schedule_tick(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(self._tick_length, self._inbox.put_nowait, self._tick)

    def _tick(self) -> None:
        # It came through the inbox, so the answers that arrived before it have been heard.
        before, self._ticked = self._ticked, monotonic()
        if self._inbox.empty():
            for side in self._sides:
                side.session.tick(self._ticked - before, side.contestant.usage)
        else:
            self._ticked = before
        self._schedule_tick()

    def _listen(self, side: _Side, transport: Transport, news: News) -> None:
        self._inbox.put_nowait(partial(self._hear, side, transport, news))

    def _hear(self, side: _Side, transport: Transport, news: News) -> None:
        if transport is not side.transport:
            return
        if news is None:
            self._restart(side)
        else:
            self._games.apply(side.session.receive(news, monotonic()))

    async def _connect(self, side: _Side) -> Transport | None:
        try:
            transport = await side.contestant.connect()
        except CannotStart as error:
            if not side.remote:
                self._withdrawals.append(Withdrawal(side.name, error.reason, error.output))
            return None
        side.transport = side.session.transport = transport
        transport.listener = partial(self._listen, side, transport)
        if not transport.open:
            self._listen(side, transport, None)
        return transport

    def _restart(self, side: _Side) -> None:
        if side.transport:
            side.transport.listener = lambda *_: None
        side.transport = None
        breach = side.session.breach
        side.session.breach = breach or Cause(reasons.HUNG_UP)  # stops its clock
        task = asyncio.create_task(self._replace(side, breach))
        self._restarts.add(task)
        task.add_done_callback(lambda _: self._inbox.put_nowait(partial(self._restarted, task)))

    async def _replace(self, side: _Side, breach: Cause | None) -> None:
        cause = await side.contestant.stop(breach)
        if side.remote:
            side.session.abandon(cause)
            self._games.deal_no_more()
            return
        self._games.apply(side.session.lose(cause))
        if not self._games.over:
            await self._connect(side)

    def _restarted(self, task: asyncio.Task[None]) -> None:
        self._restarts.remove(task)
        task.result()  # a failure of ours ends the unit, and costs no bot anything

    async def _leave(self) -> None:
        if self._timer:
            self._timer.cancel()
        for task in self._restarts:
            task.cancel()
        await asyncio.gather(*self._restarts, return_exceptions=True)
        for side in self._sides:
            if side.transport:
                side.transport.listener = None

    def _activities(self) -> tuple[Activity, ...]:
        return tuple(
            Activity(
                side.session.moves,
                side.session.seconds,
                side.contestant.take_output()
                + "".join(
                    f"[arena] It {cause.message}. No turn repeated that, so no game was lost.\n"
                    for cause in side.session.unexplained
                ),
                tuple(side.session.unexplained),
            )
            for side in self._sides
        )
