"""One bot, at all its tables: which turns to send it, whose clock runs, and whom a fault costs.

It does no input or output of its own. Answers and time go in; turns and rulings come out.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import starmap
from operator import attrgetter

from arena.model import Cause, Limits, reasons
from arena.referee.clock import Stopwatch, Usage, hard_limit, tick_length
from arena.referee.transport import Answers, GameOver, Transport, Turn
from arena_sdk.rules import Round

_STRIKES = 3


class Seat:
    """A bot's place in one game. `bank` is its time in reserve.

    Games are numbered as they are dealt. A seat is no longer `open` once its game is broken off.
    """

    turn: object  # its open turn, as the transport prepared it

    def __init__(self, game: int, bank: float) -> None:
        self.game, self.bank = game, bank
        self.open = True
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

    def __init__(self, limits: Limits) -> None:
        self.breach: Cause | None = None
        self.moves = 0
        self.seconds = self.sent_at = 0.0
        self.capacity = self.open_games = 0
        self.wants_round_results = False
        self.unexplained: list[Cause] = []
        """Crashes that no turn repeated."""
        self._limits = limits
        self.transport: Transport | None = None
        self.gone: Cause | None = None
        self._waiting: list[Seat] = []
        self._flight: deque[Seat | None] = deque()  # None is an earlier turn, sent again
        self._notices: list[GameOver] = []
        self._answers_well = False
        self._suspects: set[Seat] = set()
        self._to_explain: Cause | None = None
        self._owed: Cause | None = None
        self._restarts = 0
        self._timed = False
        self._stopwatch: Stopwatch | None = None
        self._overdue = False
        self._late: Cause | None = None  # falls on the next open turn to be answered

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def in_flight(self) -> int:
        return len(self._flight)

    def connect(self, transport: Transport) -> None:
        self.transport, self.capacity = transport, transport.concurrency
        self.wants_round_results, self._prepare = transport.wants_round_results, transport.prepare

    def ask(self, seat: Seat, turn: tuple[int, int, float, Round, Sequence[Round]]) -> None:
        """`turn` has the fields of a `Turn`, which itself takes as long to make as a move."""
        seat.turn = self._prepare(*turn)
        self._waiting.append(seat)

    def take_back(self, seat: Seat) -> None:
        """Its turn needs no answer now. If it was sent, its clock runs on."""
        seat.open = False
        self._suspects.discard(seat)
        if seat in self._waiting:
            self._waiting.remove(seat)

    def take_unexplained(self) -> tuple[Cause, ...]:
        """Those since the last call. The bot's strikes start again from none."""
        causes, self.unexplained, self._restarts = tuple(self.unexplained), [], 0
        return causes

    def tell(self, notice: GameOver) -> None:
        self.open_games -= 1
        self._notices.append(notice)

    def flush(self, now: float) -> None:
        """Send what is waiting.

        Nothing goes to a bot that is busy. It could not start on it anyway, and batches that are
        sent as they arise split at every hop until each holds one turn.
        """
        transport, flight = self.transport, self._flight
        if flight or transport is None or self.breach or self._owed:
            return
        self.sent_at = now
        turns: list[object] = []
        for seat in self._next_seats():
            if seat.sent_on is not transport:
                earlier = seat.earlier_turns() if seat.sent_on else []
                turns += starmap(self._prepare, earlier)
                flight += [None] * len(earlier)
                seat.sent_on = transport
            turns.append(seat.turn)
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
        if self._overdue and held_up and self._shared():
            self.breach = Cause(reasons.HELD_UP)
            return []
        rulings: list[Ruling] = []
        if self._stopwatch:
            self._settle(self._stopwatch.used, answers[0])
        for answer in answers:
            seat = flight.popleft()
            if seat is not None:
                rulings.append((seat, answer))
        if self._late and rulings:
            rulings[0], self._late = (rulings[0][0], self._late), None
        self._stop_clock()
        self.moves += len(answers)
        if not flight:
            self.seconds += now - self.sent_at
        if rulings:
            self._answers_well = isinstance(rulings[-1][1], int)
            if self._suspects:
                self._clear_suspects(rulings)
        return rulings

    def tick(self, elapsed: float, measure: Callable[[], Usage | None]) -> None:
        """Run the oldest turn's clock. Call it only when no answer is waiting to be received."""
        if not self._flight or self.breach or not (self.transport and self.transport.timed):
            return
        # Measuring is slow, so it starts only once a turn has outlasted a whole tick.
        if not self._timed:
            self._timed = True
        elif self._stopwatch is None:
            move_time, batch = self._limits.move_time, len(self._flight) > 1
            self._stopwatch = Stopwatch(tick_length(move_time), measure(), move_time, batch)
        else:
            self._stopwatch.tick(elapsed, measure())
            used, (_, limit) = self._stopwatch.used, self._timed_seat()
            if used > hard_limit(limit):
                self.breach = Cause(reasons.SILENT(used=used, limit=limit))
            elif used > limit and not self._overdue:
                self._overdue = True
                self.transport.time_up()

    def lose(self, cause: Cause) -> list[Ruling]:
        """The process has ended. Its finished moves died with it, so only a lone turn is blamed."""
        cause = replace(cause, restarted=True)
        seats = self._drop_transport()
        if len(seats) == 1:
            self._restarts += 1
            self._to_explain = None
            self._suspects.discard(seats[0])
            return [(seats[0], cause)]
        if seats:
            seats = [seat for seat in seats if seat.open]
            self._waiting += seats
            self._suspects.update(seats)
            self._to_explain = cause if seats else None
        elif len(self.unexplained) < _STRIKES:
            self.unexplained.append(cause)
        else:
            self._owed = cause  # or a bot that always dies between turns would never pay
        return []

    def abandon(self, cause: Cause) -> None:
        """The bot will not be back: each of its games is forfeited when its turn comes."""
        self._waiting += self._drop_transport()
        self.gone = cause

    def forfeits(self) -> list[Ruling]:
        """The turns that are lost without being sent."""
        if self.gone:
            return [(seat, self.gone) for seat in self._take_all()]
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
        seats, self._waiting = self._waiting, []
        return seats

    def _take_one(self) -> Seat:
        # Earliest game first, so that a hopeless bot is withdrawn without playing the others.
        pool = self._suspects if self._suspects and self._restarts < _STRIKES else self._waiting
        seat = min(pool, key=attrgetter("game"))
        self._waiting.remove(seat)
        return seat

    def _shared(self) -> bool:
        return sum(seat is not None for seat in self._flight) > 1

    def _timed_seat(self) -> tuple[Seat, float]:
        """Whose game the running clock belongs to, and its limit."""
        seat = next(seat for seat in self._flight if seat is not None)
        bank = seat.bank if seat is self._flight[0] else self._limits.time_bank
        return seat, self._limits.move_time + bank

    def _settle(self, used: float, answer: int | Cause) -> None:
        """Charge for the oldest turn, which `answer` ends."""
        seat, limit = self._timed_seat()
        if seat is self._flight[0]:
            seat.bank = max(0.0, min(seat.bank, limit - used))
        if self._overdue and isinstance(answer, Cause):
            self._late = Cause(reasons.OVERRAN(limit=limit, how=answer.reason), answer.detail)
        elif self._overdue:
            self._late = Cause(reasons.LATE(used=used, limit=limit))

    def _clear_suspects(self, rulings: list[Ruling]) -> None:
        for seat, result in rulings:
            if seat in self._suspects and isinstance(result, Cause) and self._to_explain:
                explains = result.kind is self._to_explain.kind
                self._to_explain = None if explains else self._to_explain
            self._suspects.discard(seat)
        if not self._suspects and self._to_explain:
            self.unexplained.append(self._to_explain)
            self._to_explain = None

    def _drop_transport(self) -> list[Seat]:
        seats = [seat for seat in self._flight if seat is not None]
        self._flight.clear()
        self._stop_clock()
        self._answers_well = False
        self.transport = self.breach = self._late = None
        return seats

    def _stop_clock(self) -> None:
        self._stopwatch = None
        self._timed = self._overdue = False
