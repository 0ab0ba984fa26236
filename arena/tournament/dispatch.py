"""Keeps the workers busy, and hands their results over in the schedule's order.

The order is what makes a run reproducible: who is withdrawn, and when, cannot depend on which
worker was quicker.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Set
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice

from arena.model import Unit, UnitResult
from arena.tournament.workers.interface import Workers

_LOOK_AHEAD = 96


@dataclass
class _Job:
    unit: Unit
    bots: frozenset[str]
    future: Future[UnitResult] | None = None


def play_in_order(
    units: Iterable[Unit], workers: Workers, withdrawn: Set[str] = frozenset()
) -> Iterator[tuple[Unit, UnitResult | None]]:
    """Each unit with its result, or `None` if one of its bots is `withdrawn` by its turn.

    The caller may add to `withdrawn` as it goes.
    """
    upcoming = (_Job(unit, frozenset(bot.name for bot in unit.entrants)) for unit in units)
    jobs: deque[_Job] = deque()
    unwanted: list[Future[UnitResult]] = []
    proven: set[str] = set()
    while True:
        jobs += islice(upcoming, max(0, _LOOK_AHEAD + 4 * workers.size - len(jobs)))
        if not jobs:
            return
        unwanted = [future for future in unwanted if not future.done()]
        running = _start_more(jobs, workers, withdrawn, proven, len(unwanted))
        first = jobs[0]
        if first.bots & withdrawn:
            unwanted += filter(None, [jobs.popleft().future])
            yield first.unit, None
        elif first.future and first.future.done():
            yield jobs.popleft().unit, first.future.result()
        else:
            # With a timeout, so that workers who join are noticed.
            wait(running + unwanted, timeout=1, return_when=FIRST_COMPLETED)


def _start_more(
    jobs: deque[_Job], workers: Workers, withdrawn: Set[str], proven: set[str], busy: int
) -> list[Future[UnitResult]]:
    """Start what there is room for, and return all that is running."""
    running: list[Future[UnitResult]] = []
    on_trial: set[str] = set()
    doubted = set(withdrawn)
    ready: list[_Job] = []
    for job in jobs:
        if job.future is None:
            if not job.bots & doubted:
                ready.append(job)
        elif not job.future.done():
            running.append(job.future)
            on_trial |= job.bots - proven
        elif withdrawals := job.future.result().withdrawals:
            doubted.update(withdrawal.bot for withdrawal in withdrawals)
        else:
            proven |= job.bots
    # A bot that has yet to finish a unit may waste ten time limits in each that it is given, so
    # it gets a second only when a worker would otherwise stand idle.
    for room, careful in ((2 * workers.size, True), (max(1, workers.size), False)):
        for job in ready:
            if len(running) + busy >= room:
                break
            if job.future is None and not (careful and job.bots & on_trial):
                job.future = workers.play(job.unit)
                running.append(job.future)
                on_trial |= job.bots - proven
    return running
