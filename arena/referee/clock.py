"""Time that a bot may fairly be charged for.

It is counted in short, capped ticks, so a stall of the referee costs a bot one tick at most.
"""

from typing import NamedTuple


class Usage(NamedTuple):
    """A process tree's seconds on a CPU and in the queue for one, and if it wants one now.

    It is `paging` while it waits for the disk, or for memory that was swapped out.
    """

    running: float
    waiting: float
    runnable: bool
    paging: bool = False


# Below this, the time that a turn and its answer spend on their way can pass the limit by itself.
_FINEST_LIMIT = 0.03
# A bot can feign a wait for the disk, so a turn is forgiven only this much of it.
_MOST_PAGING = 30.0


def tick_length(limit: float) -> float:
    return min(max(limit / 20, 0.002), 0.025)


def hard_limit(limit: float) -> float:
    """When a silent bot is restarted."""
    return max(3 * limit, 2.0)


class Stopwatch:
    """Adds up a bot's time on a CPU and asleep, but not its waits for a CPU or for the disk.

    With no `Usage`, as for a remote bot, every tick counts.

    Under a very short `limit`, some time is forgiven if it may not have been this turn's: sleep,
    while a message waits in one of our threads, and in a `batch`, work on the turns that follow.
    """

    def __init__(
        self, tick: float, usage: Usage | None, limit: float = _FINEST_LIMIT, batch: bool = False
    ) -> None:
        self.used = self.computed = self._paged = 0.0
        self._grace, self._batch = max(_FINEST_LIMIT - limit, 0.0), batch
        self._cap = 4 * tick
        self._usage = usage

    @property
    def measured(self) -> bool:
        return self._usage is not None

    def tick(self, elapsed: float, usage: Usage | None) -> None:
        before, self._usage, running = self._usage, usage, 0.0
        if before is not None and usage is not None:
            running = usage.running - before.running
            # The kernel adds a wait to its count only once the wait is over.
            awake = usage.runnable or before.runnable
            if usage.paging or before.paging:
                self._paged += min(elapsed, self._cap)
                awake |= self._paged < _MOST_PAGING
            asleep = 0.0 if awake else elapsed - (usage.waiting - before.waiting)
            elapsed = min(elapsed, max(running, asleep, 0.0))
        elapsed = min(elapsed, self._cap)
        forgiven = min(self._grace, elapsed if self._batch else max(elapsed - running, 0.0))
        self._grace -= forgiven
        self.used += elapsed - forgiven
        self.computed += min(running, elapsed - forgiven)
