"""What every kind of workers offers, and the kind that the settings ask for."""

import contextlib
import gc
import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Protocol

from arena.errors import Failure
from arena.launch import probe
from arena.launch.machine import cpu_count
from arena.model import CannotStart, Limits, Settings, Snapshot, Unit, UnitResult, Withdrawal
from arena.model.settings import Machines
from arena.text import printable
from arena.tournament.workers.local import local_workers

_log = logging.getLogger(__name__)


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many cores play. Each needs a unit, and several if they are quick."""

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        """Make a bot ready to play, and start it once. The result is why it cannot."""

    def play(self, unit: Unit) -> Future[UnitResult]:
        """Play a unit, all of whose bots were admitted. Cancelling the future breaks it off."""

    def last_words(self, seed: str) -> list[tuple[str, str]]:
        """End a tournament's processes. Returns each bot's name, and what no unit's result had.

        That is what it printed as it heard of its last games, and as it ended.
        """


def open_workers(machines: Machines, limits: Limits) -> AbstractContextManager[Workers]:
    """For bots with these `limits`."""
    if machines.cluster is None:
        cores = machines.workers or cpu_count()
        return local_workers(cores, machines.total_memory, limits)
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise Failure(
            "--cluster needs the cluster extra: pip install 'loveletter-arena[cluster]'"
        ) from None
    from arena.tournament.workers.cluster.pool import cluster_workers

    if machines.workers is not None:
        _log.warning("--workers is ignored with --cluster: every worker of the cluster plays.")
    if machines.total_memory is not None:
        _log.warning("--total-memory is ignored with --cluster: each worker uses what it has free.")
    return cluster_workers(machines.cluster, lambda line: _log.warning(printable(line)))


@contextlib.contextmanager
def head_start(machines: Machines, settings: Settings) -> Iterator[Workers]:
    """The workers start, and the sandbox is tried, while the caller does its slow imports."""
    gc.set_threshold(20_000)  # the games that it will store are many small objects without cycles
    with open_workers(machines, settings.limits) as workers:
        probe.begin_trial(settings.limits)
        yield workers


def admit(bots: Mapping[str, Snapshot], limits: Limits, workers: Workers) -> list[Withdrawal]:
    """Make `bots` ready to play, and return those that cannot start."""
    trials = {name: workers.admit(bot, limits) for name, bot in bots.items() if not bot.remote}
    errors = {name: trial.result() for name, trial in trials.items()}
    return [Withdrawal(name, error.reason, error.output) for name, error in errors.items() if error]
