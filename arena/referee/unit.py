"""Plays one unit: joins the pure games and sessions to real streams, processes and time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Protocol

from arena.errors import CannotStart
from arena.model.games import Cause, Effort, FaultKind, Unit, UnitResult, Usage, Withdrawal
from arena.referee.clock import tick_length
from arena.referee.games import Games, Watch
from arena.referee.session import Session
from arena.referee.transport import Link

_WORTH_A_MESSAGE = 32  # turns, which cost about as much to play as a message does to carry


class Contestant(Protocol):
    """Whatever stands behind a bot's stream: a process of ours, or somebody else's."""

    async def connect(self) -> Link:
        """Its open link, started first if need be. Raises `CannotStart`."""

    async def stop(self, breach: Cause | None) -> Cause:
        """End it, for a `breach` or because its stream ended, and say what went wrong."""

    def usage(self) -> Usage | None: ...

    def take_output(self) -> str:
        """What it has printed since the last call."""


@dataclass
class _Side:
    name: str
    remote: bool
    contestant: Contestant
    session: Session
    link: Link | None = None


async def play_table(
    unit: Unit, contestants: Sequence[Contestant], watch: Watch | None = None
) -> UnitResult:
    """`contestants` follow `unit.entrants`. After a withdrawal, none is fit to play again."""
    return await _Table(unit, contestants, watch).play()


class _Table:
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
            links = [link for link in await asyncio.gather(*connecting) if link]
            if len(links) < len(self._sides):
                return UnitResult((), self._efforts(), tuple(self._withdrawals))
            self._games = games = Games(
                self._unit,
                [side.session for side in self._sides],
                [link.wants_round_results for link in links],
                min(self._unit.settings.concurrency, *(link.concurrency for link in links)),
                self._watch,
            )
            await self._run()
        finally:
            await self._leave()
        withdrawals = games.withdrawals or self._withdrawals
        return UnitResult(tuple(games.finished), self._efforts(), tuple(withdrawals))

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
            if side.link and side.session.breach:
                self._restart(side)
            elif side.link and side.session.waiting >= enough:
                for message in side.session.outgoing(monotonic()):
                    side.link.send(message)

    def _schedule_tick(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(self._tick_length, self._inbox.put_nowait, self._tick)

    def _tick(self) -> None:
        # It came through the inbox, so the answers that arrived before it have been heard.
        before, self._ticked = self._ticked, monotonic()
        if self._inbox.empty():
            for side in self._sides:
                for message in side.session.tick(self._ticked - before, side.contestant.usage):
                    if side.link:
                        side.link.send(message)
        else:
            self._ticked = before
        self._schedule_tick()

    def _listen(self, side: _Side, link: Link, message: bytes | None) -> None:
        self._inbox.put_nowait(partial(self._hear, side, link, message))

    def _hear(self, side: _Side, link: Link, message: bytes | None) -> None:
        if link is not side.link:
            return
        if message is None:
            self._restart(side)
        else:
            self._games.apply(side.session.receive(message, monotonic()))

    async def _connect(self, side: _Side) -> Link | None:
        try:
            link = await side.contestant.connect()
        except CannotStart as error:
            if not side.remote:
                self._withdrawals.append(Withdrawal(side.name, error.reason, error.output))
            return None
        side.link, link.listener = link, partial(self._listen, side)
        side.session.connect(link.next_id)
        if not link.open:
            self._listen(side, link, None)
        return link

    def _restart(self, side: _Side) -> None:
        if side.link:
            side.link.listener = lambda *_: None
        side.link = None
        breach = side.session.breach
        side.session.breach = breach or Cause(FaultKind.CRASH, "ended")  # stops its clock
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
            if side.link:
                side.link.listener = None
                side.link.next_id = side.session.next_id

    def _efforts(self) -> tuple[Effort, ...]:
        return tuple(
            Effort(
                side.session.moves,
                side.session.seconds,
                side.contestant.take_output()
                + "".join(
                    f"[arena] It {cause.message}. No turn repeated that, so no game was lost.\n"
                    for cause in side.session.unexplained
                ),
            )
            for side in self._sides
        )
