"""Plays and stores a tournament's units, from wherever it had got to."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from arena.errors import Failure
from arena.launch import probe
from arena.model import Limits, Unit, Withdrawal
from arena.model.settings import Isolation, Machines
from arena.referee.conduct import Restarts
from arena.store import bots as stored_bots
from arena.store import games as stored_games
from arena.store import tournaments, writer
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.dispatch import play_in_order
from arena.tournament.workers.interface import Workers, admit

Progress = Callable[[int, Sequence[Withdrawal]], None]
"""Hears that so many more games are played or will never be played, and who was withdrawn."""


class UnitPlayer:
    """Plays a claimed tournament's units, but for those that are stored already."""

    def __init__(self, db: Database, claimed: writer.Claim, workers: Workers) -> None:
        tournament = claimed.tournament
        self.withdrawn = {withdrawal.bot for withdrawal in tournament.withdrawn}
        self._claimed, self._workers = claimed, workers
        self._stored, self._skipped = tournament.units_done, 0
        _readmit(db, tournament, self.withdrawn, workers)
        with db.read() as session:
            self._restarts = Restarts(stored_games.restarts(session, tournament))

    def play(self, units: Iterator[Unit], progress: Progress) -> None:
        """`units` come next in the schedule. Afterwards, all their games can be read."""
        stored = [len(unit.deals) for unit in islice(units, self._stored)]
        self._stored -= len(stored)
        progress(sum(stored), [])
        played = play_in_order(units, self._workers, self.withdrawn, self._claimed.flush_if_due)
        for unit, result in played:
            withdrawals = self._restarts.judge(unit, result) if result else []
            if result:
                self._claimed.store(unit, result, withdrawals, self._skipped)
            self._skipped = 0 if result else self._skipped + 1
            self.withdrawn.update(withdrawal.bot for withdrawal in withdrawals)
            progress(len(unit.deals), withdrawals)
        self._claimed.flush()


def limits_to_resume(db: Database, number: int, isolation: Isolation, machines: Machines) -> Limits:
    """The sandbox is decided afresh, for the bots that have yet to play. Raises `BadInput`."""
    with db.read() as session:
        tournament = tournaments.load(session, number)
        out = {withdrawal.bot for withdrawal in tournament.withdrawn}
        playing = [each for each in tournament.plan.entrants if each.name not in out]
        bots = stored_bots.snapshots(session, playing).values()
    wanted = tournament.settings.with_sandbox(isolation.sandbox)
    return probe.settle(wanted, bots, on_a_cluster=bool(machines.cluster)).limits


def _readmit(
    db: Database, tournament: StoredTournament, withdrawn: set[str], workers: Workers
) -> None:
    playing = [each for each in tournament.plan.entrants if each.name not in withdrawn]
    with db.read() as session:
        bots = stored_bots.snapshots(session, playing)
    for failed in admit(bots, tournament.settings.limits, workers):
        # It started once from these very files, so the machine has changed, not the bot.
        raise Failure(f"{failed.bot} started before, but now it {failed.reason}")
