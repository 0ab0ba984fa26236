"""Time that a bot may fairly be charged for.

It is counted in short, capped ticks, so a stall of the referee costs a bot one tick at most.
"""

from typing import NamedTuple


class Usage(NamedTuple):
    """A process tree's seconds on a CPU and in the queue for one, and if it wants one now."""

    running: float
    waiting: float
    runnable: bool


def tick_length(limit: float) -> float:
    return min(max(limit / 20, 0.002), 0.025)


def hard_limit(limit: float) -> float:
    """When a silent bot is restarted."""
    return max(3 * limit, 2.0)


class Stopwatch:
    """Adds up a bot's time on a CPU and asleep, and leaves out its time in the queue for one.

    With no `Usage`, as for a remote bot, every tick counts.
    """

    def __init__(self, tick: float, usage: Usage | None) -> None:
        self.used = 0.0
        self._cap = 4 * tick
        self._usage = usage

    def tick(self, elapsed: float, usage: Usage | None) -> None:
        before, self._usage = self._usage, usage
        if before is not None and usage is not None:
            running = usage.running - before.running
            # The kernel adds a wait to its count only once the wait is over.
            awake = usage.runnable or before.runnable
            asleep = 0.0 if awake else elapsed - (usage.waiting - before.waiting)
            elapsed = min(elapsed, max(running, asleep, 0.0))
        self.used += min(elapsed, self._cap)
