"""Keeps the workers busy, and hands their results over in the schedule's order.

The order is what makes a run reproducible: who is withdrawn, and when, cannot depend on which
worker was quicker.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from time import monotonic

from arena.model import Activity, Unit, UnitResult
from arena.model.schedule import Shift
from arena.tournament.workers.interface import Workers

_LOOK_AHEAD = 1000
# Enough quick units to fill their bots' batches, and few enough that little is lost to a kill.
_SECONDS_A_CORE = 6.0
_QUICKEST_GAME = 0.0006  # seconds, of the referee and two bots that do nothing
# However few a unit's games, its messages take about so long, and on a busy machine so long.
# Units at once share that time.
_MESSAGE_SECONDS, _BUSY_MESSAGE_SECONDS, _MESSAGE_CPU_SECONDS = 0.25, 2.0, 0.1
_WELL_STOCKED = 20  # units a core
_TRIAL_SECONDS = 3


@dataclass(eq=False)
class _Job:
    unit: Unit
    bots: frozenset[str]
    future: Future[UnitResult] | None = None
    result: UnitResult | None = None


def play_in_order(
    units: Iterable[Unit],
    workers: Workers,
    withdrawn: Set[str] = frozenset(),
    before_waiting: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Unit, UnitResult | None]]:
    """Each unit with its result, or `None` if one of its bots is `withdrawn` by its turn.

    The caller may add to `withdrawn` as it goes.
    """
    upcoming = (_Job(unit, frozenset(bot.name for bot in unit.entrants)) for unit in units)
    jobs: deque[_Job] = deque()
    running = _Running(workers)
    try:
        while True:
            jobs += islice(upcoming, max(0, _LOOK_AHEAD + 4 * workers.size - len(jobs)))
            if not jobs:
                return
            running.start_more(jobs, withdrawn)
            queued = len(jobs)
            while jobs and (jobs[0].bots & withdrawn or jobs[0].result):
                job = jobs.popleft()
                yield job.unit, None if job.bots & withdrawn else job.result
            if len(jobs) == queued:
                before_waiting()
                # With a timeout, so that workers who join are noticed.
                until = ALL_COMPLETED if running.stocked else FIRST_COMPLETED
                wait(running.jobs, timeout=0.25, return_when=until)
    finally:
        for future in running.jobs:
            future.cancel()


class _Running:
    """The units that the workers have, and what the earlier ones tell of how long they take."""

    def __init__(self, workers: Workers) -> None:
        self.jobs: dict[Future[UnitResult], _Job] = {}
        self._workers = workers
        # Seconds a game, of each bot that has finished a unit. It is the least so far, since small
        # batches look slow, and playing fewer units for that would make them smaller still.
        self._seconds: dict[str, float] = {}
        self._slowest = self._gathering_since = math.inf
        self._restarts: Counter[str] = Counter()
        self._games: Counter[str] = Counter()

    @property
    def stocked(self) -> bool:
        """Whether the workers have so many units that more can wait, and go in one wave."""
        return len(self.jobs) > _WELL_STOCKED * max(1, self._workers.size)

    def start_more(self, jobs: Iterable[_Job], withdrawn: Set[str]) -> None:
        for future, job in list(self.jobs.items()):
            if future.done():
                job.result = future.result()
                self._learn(self.jobs.pop(future).unit, job.result)
            elif job.bots & withdrawn:
                del self.jobs[future]
                future.cancel()
        doubted, ready = set(withdrawn), []
        for job in jobs:
            if job.future is None:
                if doubted.isdisjoint(job.bots):
                    ready.append(job)
            elif job.result and job.result.withdrawals:
                doubted.update(withdrawal.bot for withdrawal in job.result.withdrawals)
        self._start(ready)

    def _start(self, ready: list[_Job]) -> None:
        """A bot that has yet to finish a unit may waste ten time limits in each that it is given.

        So it gets a second only when a core would otherwise stand idle.
        """
        cores = max(1, self._workers.size)
        room = cores * _SECONDS_A_CORE - sum(map(self._expected_seconds, self.jobs.values()))
        if self.stocked and room < cores * _SECONDS_A_CORE / 2:
            return
        on_trial = {bot for job in self.jobs.values() for bot in job.bots} - self._seconds.keys()
        shifts = {job.unit.shift for job in self.jobs.values()}
        if self._seconds and not on_trial:  # any trial now is of a later shift's bots
            self._gathering_since = monotonic()
        for careful in (True, False):
            for job in ready:
                if len(self.jobs) >= cores and (not careful or room <= 0):
                    break
                if job.unit.shift not in shifts and not self._may_begin_shift(shifts, on_trial):
                    break
                if job.future is None and not (careful and self._must_wait(job, on_trial)):
                    job.future = self._workers.play(job.unit)
                    self.jobs[job.future] = job
                    room -= self._expected_seconds(job)
                    on_trial |= job.bots - self._seconds.keys()
                    shifts.add(job.unit.shift)

    def _may_begin_shift(self, shifts: Set[Shift | None], on_trial: Set[str]) -> bool:
        """A shift keeps two cores busy. Neither its last units nor hung bots hold up the next."""
        if len(shifts) < max(1, self._workers.size // 2):
            return True
        playing = sum(on_trial.isdisjoint(job.bots) for job in self.jobs.values())
        return playing < self._workers.size and not self._gathering(on_trial)

    def _must_wait(self, job: _Job, on_trial: Set[str]) -> bool:
        if not on_trial.isdisjoint(job.bots):
            return True
        return job.bots <= self._seconds.keys() and self._gathering(on_trial)

    def _gathering(self, on_trial: Set[str]) -> bool:
        """The first bots to pass wait a little for the rest, to begin their tables together."""
        return bool(on_trial) and monotonic() < self._gathering_since + _TRIAL_SECONDS

    def _expected_seconds(self, job: _Job) -> float:
        """A bot on trial is taken to be like the slowest so far, so quick fields start at once."""
        if not job.bots <= self._seconds.keys():
            a_game = len(job.bots) * self._slowest
            return min(_SECONDS_A_CORE / 2, max(a_game, _QUICKEST_GAME) * len(job.unit.deals))
        # A restart holds up all of a bot's tables, for about a second.
        a_game = sum(self._seconds[b] + self._restarts[b] / self._games[b] for b in job.bots)
        return max(a_game, _QUICKEST_GAME) * len(job.unit.deals)

    def _learn(self, unit: Unit, result: UnitResult) -> None:
        if result.withdrawals or not result.games:
            return
        self._restarts.update(
            unit.entrants[game.seats[fault.seat]].name
            for game in result.games
            for fault in game.faults
            if fault.cause.restarted
        )
        for bot, activity in zip(unit.entrants, result.activities, strict=True):
            seconds = _thinking_seconds(activity) / len(result.games)
            self._seconds[bot.name] = min(self._seconds.get(bot.name, math.inf), seconds)
            self._restarts[bot.name] += len(activity.unexplained)
            self._games[bot.name] += len(result.games)
        self._slowest = max(self._seconds.values())
        self._gathering_since = min(self._gathering_since, monotonic())


def _thinking_seconds(activity: Activity) -> float:
    if activity.computed is None:
        return max(activity.seconds - _MESSAGE_SECONDS, 0)
    asleep = activity.seconds - _BUSY_MESSAGE_SECONDS
    return max(activity.computed - _MESSAGE_CPU_SECONDS, asleep, 0)
