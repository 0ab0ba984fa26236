"""The clock of the oldest turn that a bot has been sent. No other turn's clock runs."""

from collections.abc import Callable

from arena.model import Cause, Limits, reasons
from arena.referee.clock import Stopwatch, Usage, hard_limit, tick_length

_HARDLY = 0.1


class TurnClock:
    """A `bank` is the game's time in reserve. A turn that is sent again has `None`: a full one."""

    def __init__(self, limits: Limits) -> None:
        self.overdue = self.overspent = False
        self._limits = limits
        self._noticed = False
        self._stopwatch: Stopwatch | None = None
        self._late: Cause | None = None

    def tick(
        self, elapsed: float, measure: Callable[[], Usage | None], bank: float | None, batch: bool
    ) -> Cause | None:
        """Sets `overdue` past the limit, and `overspent` if computing alone has passed it.

        Far past the limit, it returns why the bot must be stopped.
        """
        # Measuring is slow, so it starts only once a turn has outlasted a whole tick.
        if not self._noticed:
            self._noticed = True
        elif self._stopwatch is None:
            move_time = self._limits.move_time
            self._stopwatch = Stopwatch(tick_length(move_time), measure(), move_time, batch)
        else:
            self._stopwatch.tick(elapsed, measure())
            used, limit = self._stopwatch.used, self._limit(bank)
            self.overspent = self._stopwatch.computed > limit
            if used > hard_limit(limit):
                return Cause(reasons.SILENT(used=used, limit=limit))
            self.overdue |= used > limit
        return None

    def freeze(self, bank: float | None) -> Cause | None:
        """Its lateness, if the bot is overdue though it is known to have hardly computed."""
        watch, limit = self._stopwatch, self._limit(bank)
        if self.overdue and watch and watch.measured and watch.computed < _HARDLY * limit:
            return Cause(reasons.LATE(used=watch.used, limit=limit))
        return None

    def stop(self, bank: float | None, answer: int | Cause) -> float:
        """The turn has its `answer`. Returns what is left of the bank."""
        used, limit = self._stopwatch.used if self._stopwatch else 0.0, self._limit(bank)
        if self.overdue and isinstance(answer, Cause):
            self._late = Cause(reasons.OVERRAN(limit=limit, how=answer.reason), answer.detail)
        elif self.overdue:
            self._late = Cause(reasons.LATE(used=used, limit=limit))
        self._stopwatch = None
        self._noticed = self.overdue = self.overspent = False
        return max(0.0, min(bank or 0.0, limit - used))

    def take_lateness(self) -> Cause | None:
        """Why the next open turn to be answered forfeits, if it or a turn sent again was late."""
        late, self._late = self._late, None
        return late

    def _limit(self, bank: float | None) -> float:
        return self._limits.move_time + (self._limits.time_bank if bank is None else bank)
