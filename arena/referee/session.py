"""One bot, at all its tables: which turns to send it, and what its answers come to.

It does no input or output of its own. Answers and time go in; turns and rulings come out.
"""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from arena.model import Cause, Limits, reasons
from arena.referee.blame import Blame
from arena.referee.clock import Usage
from arena.referee.transport import Answers, Transport
from arena.referee.turn_clock import TurnClock
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import Round


class Seat(Turn):
    """A bot's place in one game, and its latest turn there. `bank` is its time in reserve.

    Games are numbered as they are dealt. A seat is no longer `open` once its game is broken off.
    """

    def __init__(self, game: int, seed: int, round: Round, move_time: float, bank: float) -> None:
        Turn.__init__(self, game, seed, move_time + bank, round, ())
        self.bank, self.open = bank, True
        self.sent_on: Transport | None = None

    def rule(self, result: int | Cause) -> None:
        """Its open turn has this answer."""
        raise NotImplementedError

    def earlier_turns(self) -> list[Turn]:
        """Those before its open turn, for a process that has started since."""
        raise NotImplementedError


Ruling = tuple[Seat, int | Cause]
"""A seat's move, as an index that has yet to be checked, or why it forfeits."""


def apply(rulings: list[Ruling]) -> None:
    for seat, result in rulings:
        if seat.open:
            seat.rule(result)


class Session:
    """When `breach` is set, end the bot's process and call `lose`.

    Then `abandon` it, or `connect` a new transport, which is sent each open game from its start.
    """

    def __init__(self, limits: Limits, remote: bool = False) -> None:
        self._remote = remote
        self.breach: Cause | None = None
        self.moves = 0
        self.seconds = self.sent_at = 0.0
        self.capacity = self.open_games = 0
        self.wants_round_results = False
        self.transport: Transport | None = None
        self.gone: Cause | None = None
        self.blame: Blame[Seat] = Blame()
        self.limits, self._clock = limits, TurnClock(limits)
        self._waiting: list[Seat] = []
        self._flight: list[Seat | None] = []  # None is an earlier turn, sent again
        self._notices: list[GameOver] = []

    @property
    def turns_to_send(self) -> int:
        return len(self._waiting)

    @property
    def is_thinking(self) -> bool:
        return bool(self._flight)

    def connect(self, transport: Transport) -> None:
        self.transport, self.capacity = transport, transport.concurrency
        self.wants_round_results = transport.wants_round_results

    def ask(self, seat: Seat) -> None:
        """Its turn needs an answer."""
        self._waiting.append(seat)

    def take_back(self, seat: Seat) -> None:
        """Its turn needs no answer now. If it was sent, its clock runs on."""
        seat.open = False
        self.blame.suspects.discard(seat)
        if seat in self._waiting:
            self._waiting.remove(seat)

    def tell(self, notice: GameOver) -> None:
        self.open_games -= 1
        self._notices.append(notice)

    def flush(self, now: float) -> None:
        """Send what is waiting.

        Nothing goes to a bot that is busy. It could not start on it anyway, and batches that are
        sent as they arise split at every hop until each holds one turn.
        """
        transport, flight = self.transport, self._flight
        if flight or transport is None or self.breach:
            return
        self.sent_at = now
        turns: list[Turn] = []
        for seat in self._next_seats():
            if seat.sent_on is not transport:
                earlier = seat.earlier_turns() if seat.sent_on else []
                turns += earlier
                flight += [None] * len(earlier)
                seat.sent_on = transport
            turns.append(seat)
            flight.append(seat)
        if turns or self._notices:
            notices, self._notices = self._notices, []
            transport.send(turns, notices)

    def receive(self, news: Answers | Cause, now: float) -> list[Ruling]:
        """Rule on answers, or take note of a breach of the protocol."""
        if self.breach or self.transport is None:
            return []
        if isinstance(news, Cause):
            self.breach = news
            return []
        (answers, held_up), flight = news, self._flight
        if self._clock.overdue and held_up and sum(seat is not None for seat in flight) > 1:
            self.breach = Cause(reasons.HELD_UP)
            return []
        oldest = flight[0]
        if self._clock.overdue and oldest and isinstance(answers[0], int):
            # The move may have been ready in time, and held up on its way. So it is tried again.
            last_try = self._remote or oldest in self.blame.suspects
            self.breach = None if last_try else self._clock.freeze(oldest.bank)
            if self.breach:
                return []
        bank = self._clock.stop(oldest.bank if oldest else None, answers[0])
        if oldest:
            oldest.bank = bank
        rulings = [(seat, answer) for seat, answer in zip(flight, answers, strict=False) if seat]
        del flight[: len(answers)]
        self.moves += len(answers)
        if not flight:
            self.seconds += now - self.sent_at
        if rulings:
            if late := self._clock.take_lateness():
                rulings[0] = rulings[0][0], late
            self.blame.answered(rulings)
        return rulings

    def tick(self, elapsed: float, measure: Callable[[], Usage | None]) -> None:
        """Run the oldest turn's clock. Call it only when no answer is waiting to be received."""
        if not self._flight or self.breach or not (self.transport and self.transport.timed):
            return
        oldest, was_overdue = self._flight[0], self._clock.overdue
        bank = oldest.bank if oldest else None
        self.breach = self._clock.tick(elapsed, measure, bank, batch=len(self._flight) > 1)
        if self._clock.overdue and not was_overdue:
            self.transport.time_up()

    def lose(self, cause: Cause) -> list[Ruling]:
        """The process has ended. Turns that are not blamed for it will be sent again."""
        overspent = self._clock.overspent
        cause, seats = replace(cause, restarted=True), self._drop_transport()
        still_open = [seat for seat in seats if seat.open]
        if culprit := self.blame.crashed(cause, seats, still_open, overspent):
            return [(culprit, cause)]
        self._waiting += still_open
        return []

    def abandon(self, cause: Cause) -> None:
        """The bot will not be back: each of its games is forfeited when its turn comes."""
        self._waiting += self._drop_transport()
        self.gone = cause

    def forfeits(self) -> list[Ruling]:
        """The turns that are lost without being sent."""
        return [(seat, self.gone) for seat in self._take_all()] if self.gone else []

    def _next_seats(self) -> list[Seat]:
        if self.blame.allows_batches:
            return self._take_all()
        return [self._take_one()] if self._waiting else []

    def _take_all(self) -> list[Seat]:
        seats, self._waiting = self._waiting, []
        return seats

    def _take_one(self) -> Seat:
        # Earliest game first, so that a hopeless bot is withdrawn without playing the others.
        seat = min(self.blame.next_among(self._waiting), key=attrgetter("game"))
        self._waiting.remove(seat)
        return seat

    def _drop_transport(self) -> list[Seat]:
        seats = [seat for seat in self._flight if seat is not None]
        self._flight.clear()
        self._clock = TurnClock(self.limits)
        self.transport = self.breach = None
        return seats
