"""One bot at one table: which turns to send it, whose clock runs, and whom a fault costs.

This is a pure state machine. Messages and time go in; bytes and rulings come out.
"""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from google.protobuf.message import DecodeError

from arena import text
from arena.model.games import Cause, FaultKind, Limits, Usage
from arena.quantities import duration
from arena.referee.clock import Stopwatch, hard_limit, tick_length
from arena_sdk._wire.codec import Pieces, field_prefix, nested
from arena_sdk.v1 import referee_pb2 as pb

MAX_MESSAGE_BYTES = 1 << 20
_BATCH_BYTES = 1 << 20
_STRIKES = 3
_ID_MASK = 0xFFFFFFFF
_pack_id = struct.Struct("<I").pack
_ID_TAG, _ID_BYTES = b"\x0d", 5  # Turn.id, a fixed32
_TURN_PREFIXES = Pieces[int](
    lambda size: field_prefix(pb.Batch.TURNS_FIELD_NUMBER, _ID_BYTES + size) + _ID_TAG
)
_FAILURE_KINDS = {
    pb.FAILURE_KIND_ILLEGAL: FaultKind.ILLEGAL,
    pb.FAILURE_KIND_TIMEOUT: FaultKind.TIMEOUT,
    pb.FAILURE_KIND_RESOURCE: FaultKind.RESOURCE,
}


class Seat:
    """A bot's place in one game. `turn` is its open `Turn`, encoded but for its id."""

    __slots__ = ("bank", "deal", "stream", "turn")

    def __init__(self, deal: int, bank: float) -> None:
        self.deal = deal
        self.bank = bank
        self.turn = b""
        self.stream = 0  # the last one that was sent this game

    def earlier_turns(self) -> list[bytes]:
        raise NotImplementedError


Ruling = tuple[Seat, int | Cause]
"""A seat's move, as an index that has yet to be checked, or why it forfeits."""


class Session:
    """When `breach` is set, end the bot's process and call `lose`; then `connect` or `abandon`."""

    def __init__(self, limits: Limits) -> None:
        self.breach: Cause | None = None
        self.next_id = 0
        self.moves = 0
        self.seconds = 0.0
        self.unexplained: list[Cause] = []
        """Deaths that no turn repeated."""
        self._limits = limits
        self._stream = 0
        self._connected = False
        self._gone: Cause | None = None
        self._waiting: list[Seat] = []
        self.ask: Callable[[Seat], None] = self._waiting.append
        """Queue a seat's open turn."""
        self._flight: deque[Seat | None] = deque()  # None is an earlier turn, sent again
        self._notices: list[bytes] = []
        self._busy_since = 0.0
        self._answers_well = False
        self._suspects: set[Seat] = set()
        self._to_explain: Cause | None = None
        self._owed: Cause | None = None
        self._restarts = 0
        self._timed: int | None = None
        self._stopwatch: Stopwatch | None = None
        self._overdue = False
        self._late: Cause | None = None  # falls on the next open turn to be answered

    def connect(self, next_id: int) -> None:
        """Go on with a process that knows none of the open games."""
        self.next_id = next_id
        self._stream += 1
        self._connected = True

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def in_flight(self) -> int:
        return len(self._flight)

    def tell(self, game_over: bytes) -> None:
        self._notices.append(nested(pb.Batch.GAMES_ENDED_FIELD_NUMBER, game_over))

    def outgoing(self, now: float) -> list[bytes]:
        """The messages to send now.

        Nothing goes to a bot that is busy. It could not start on it anyway, and batches that are
        sent as they arise split at every hop until each holds one turn.
        """
        if self._flight or not self._connected or self.breach or self._owed:
            return []
        pieces, self._notices = self._notices, []
        self._busy_since = now
        flight, stream = self._flight, self._stream
        turns: list[bytes] = []
        for seat in self._next_seats():
            if seat.stream != stream:
                earlier = seat.earlier_turns() if seat.stream else []
                turns += earlier
                flight += [None] * len(earlier)
                seat.stream = stream
            turns.append(seat.turn)
            flight.append(seat)
        pieces += [
            _TURN_PREFIXES[len(turn)] + _pack_id(turn_id & _ID_MASK) + turn
            for turn_id, turn in enumerate(turns, self.next_id)
        ]
        self.next_id = self.next_id + len(turns) & _ID_MASK
        return _batches(pieces)

    def receive(self, data: bytes, now: float) -> list[Ruling]:
        """Rule on a message. One that breaks the protocol counts for nothing."""
        if self.breach or not self._connected:
            return []
        try:
            answers, held_up = self._parse(data)
        except ValueError as error:
            self.breach = Cause(FaultKind.ILLEGAL, str(error))
            return []
        flight = self._flight
        if self._overdue and held_up and self._shared():
            self.breach = Cause(FaultKind.TIMEOUT, "ran out of time, and could not be interrupted")
            return []
        rulings: list[Ruling] = []
        if self._stopwatch:
            self._settle(self._stopwatch.used, answers[0])
        for answer in answers:
            seat = flight.popleft()
            if seat is not None:
                move = answer.move
                rulings.append((seat, move if move or answer.HasField("move") else _why(answer)))
        if self._late and rulings:
            rulings[0], self._late = (rulings[0][0], self._late), None
        self._stop_clock()
        self.moves += len(answers)
        if not flight:
            self.seconds += now - self._busy_since
        if rulings:
            self._answers_well = isinstance(rulings[-1][1], int)
            if self._suspects:
                self._clear_suspects(rulings)
        return rulings

    def tick(self, elapsed: float, measure: Callable[[], Usage | None]) -> list[bytes]:
        """Run the oldest turn's clock. Call it only when no message is waiting to be received."""
        if not self._flight or self.breach:
            return []
        # Measuring is slow, so it starts only once a turn has outlasted a whole tick.
        if self._timed is None:
            self._timed = self._oldest_id()
            return []
        if self._stopwatch is None:
            self._stopwatch = Stopwatch(tick_length(self._limits.move_time), measure())
            return []
        self._stopwatch.tick(elapsed, measure())
        used, (_, limit) = self._stopwatch.used, self._timed_seat()
        if used > hard_limit(limit):
            message = f"was still silent after {duration(used)}, with a limit of {duration(limit)}"
            self.breach = Cause(FaultKind.TIMEOUT, message)
        elif used > limit and not self._overdue:
            self._overdue = True
            return [pb.PlayResponse(time_up=pb.TimeUp(turn=self._timed)).SerializeToString()]
        return []

    def lose(self, cause: Cause) -> list[Ruling]:
        """The process has ended. Its finished moves died with it, so only a lone turn is blamed."""
        cause = replace(cause, restarted=True)
        seats = self._drop_stream()
        if len(seats) == 1:
            self._restarts += 1
            self._to_explain = None
            self._suspects.discard(seats[0])
            return [(seats[0], cause)]
        if seats:
            self._waiting += seats
            self._suspects.update(seats)
            self._to_explain = cause
        elif len(self.unexplained) < _STRIKES:
            self.unexplained.append(cause)
        else:
            self._owed = cause  # or a bot that always dies between turns would never pay
        return []

    def abandon(self, cause: Cause) -> None:
        """The bot will not be back: each of its games is forfeited when its turn comes."""
        self._waiting += self._drop_stream()
        self._gone = cause

    def forfeits(self) -> list[Ruling]:
        """The turns that are lost without being sent."""
        if self._gone:
            return [(seat, self._gone) for seat in self._take_all()]
        if self._owed and self._waiting:
            cause, self._owed = self._owed, None
            self._restarts += 1
            return [(self._take_one(), cause)]
        return []

    def _next_seats(self) -> list[Seat]:
        if self._answers_well and not self._suspects and len(self.unexplained) < _STRIKES:
            return self._take_all()
        return [self._take_one()] if self._waiting else []

    def _take_all(self) -> list[Seat]:
        seats = self._waiting[:]
        self._waiting.clear()
        return seats

    def _take_one(self) -> Seat:
        # Earliest deal first, so that a hopeless bot is withdrawn without playing the others.
        pool = self._suspects if self._suspects and self._restarts < _STRIKES else self._waiting
        seat = min(pool, key=attrgetter("deal"))
        self._waiting.remove(seat)
        return seat

    def _parse(self, data: bytes) -> tuple[list[pb.Answer], bool]:
        if len(data) > MAX_MESSAGE_BYTES:
            raise ValueError(f"sent a message of {len(data):,} bytes; the most is 1 MiB")
        try:
            message = pb.PlayRequest.FromString(data).answers
        except DecodeError:
            raise ValueError("sent bytes that are not a PlayRequest") from None
        answers = list(message.answers)
        if not answers:
            raise ValueError("sent a message with no answers in it")
        for due, answer in zip(
            range(self.next_id - len(self._flight), self.next_id), answers, strict=False
        ):
            if answer.turn != due & _ID_MASK:
                raise ValueError(f"answered turn {answer.turn} when turn {due & _ID_MASK} was due")
        if extra := answers[len(self._flight) :]:
            raise ValueError(f"answered turn {extra[0].turn} when no turn was open")
        return answers, message.held_up

    def _oldest_id(self) -> int:
        return self.next_id - len(self._flight) & _ID_MASK

    def _shared(self) -> bool:
        return sum(seat is not None for seat in self._flight) > 1

    def _timed_seat(self) -> tuple[Seat, float]:
        """Whose game the running clock belongs to, and its limit."""
        seat = next(seat for seat in self._flight if seat is not None)
        bank = seat.bank if seat is self._flight[0] else self._limits.time_bank
        return seat, self._limits.move_time + bank

    def _settle(self, used: float, answer: pb.Answer) -> None:
        """Charge for the oldest turn, which `answer` ends."""
        seat, limit = self._timed_seat()
        if seat is self._flight[0]:
            seat.bank = max(0.0, min(seat.bank, limit - used))
        if self._overdue and answer.HasField("failure"):
            why = _why(answer)
            message = f"used up its {duration(limit)} and {why.message}"
            self._late = Cause(FaultKind.TIMEOUT, message, why.detail)
        elif self._overdue:
            message = f"answered after {duration(used)}, with a limit of {duration(limit)}"
            self._late = Cause(FaultKind.TIMEOUT, message)

    def _clear_suspects(self, rulings: list[Ruling]) -> None:
        for seat, result in rulings:
            if seat in self._suspects and isinstance(result, Cause) and self._to_explain:
                explains = result.kind is self._to_explain.kind
                self._to_explain = None if explains else self._to_explain
            self._suspects.discard(seat)
        if not self._suspects and self._to_explain:
            self.unexplained.append(self._to_explain)
            self._to_explain = None

    def _drop_stream(self) -> list[Seat]:
        seats = [seat for seat in self._flight if seat is not None]
        self._flight.clear()
        self._stop_clock()
        self._connected = self._answers_well = False
        self.breach = self._late = None
        return seats

    def _stop_clock(self) -> None:
        self._timed = self._stopwatch = None
        self._overdue = False


def _why(answer: pb.Answer) -> Cause:
    if not answer.HasField("failure"):
        return Cause(FaultKind.ILLEGAL, "answered with no move; set Answer.move, even when it is 0")
    failure = answer.failure
    return Cause(
        _FAILURE_KINDS.get(failure.kind, FaultKind.ERROR),
        text.one_line(failure.message) or "failed, and gave no reason",
        text.shortened(text.printable(failure.detail), 8000),
    )


def _batches(pieces: list[bytes]) -> list[bytes]:
    batch = b"".join(pieces)
    if len(batch) > _BATCH_BYTES and len(pieces) > 1:
        half = len(pieces) // 2
        return _batches(pieces[:half]) + _batches(pieces[half:])
    return [nested(pb.PlayResponse.BATCH_FIELD_NUMBER, batch)] if batch else []
