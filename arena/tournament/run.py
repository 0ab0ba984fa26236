"""A tournament from its field to its stored standings."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Collection, Mapping
from concurrent.futures import BrokenExecutor
from itertools import islice

from arena.errors import Failure
from arena.intake.find import Field
from arena.model import schedule
from arena.model.games import Entrant, Limits, Settings, Snapshot, Unit, UnitResult, Withdrawal
from arena.ratings.skill import Parameters
from arena.referee.conduct import PATIENCE, too_many_restarts
from arena.results.scoring import finish
from arena.store import bots as stored_bots
from arena.store import games as stored_games
from arena.store import writer
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.dispatch import play_in_order
from arena.tournament.workers.local import Workers


class Watcher:
    """Hears how a tournament is going. This one does nothing about it."""

    def withdrew(self, withdrawal: Withdrawal) -> None:
        pass

    def advanced(self, games: int) -> None:
        """So many more of the plan's games have been stored, or will never be played."""


def create(
    db: Database,
    field: Field,
    settings: Settings,
    workers: Workers,
    *,
    seed: str | None = None,
    name: str = "",
    newcomers: Collection[str] = (),
) -> int:
    """Start each bot once, draw up the schedule without those that fail, and store it."""
    failed = admit(field.bots, settings.limits, workers)
    out = {withdrawal.bot for withdrawal in failed}
    entrants = [
        Entrant(name, bot.digest, bot.remote) for name, bot in field.bots.items() if name not in out
    ]
    plan = schedule.draw_up(entrants, settings, newcomers)
    seed = secrets.token_hex(16) if seed is None else seed
    trueskill = vars(Parameters.for_table(settings.rules.players))
    withdrawn = [*field.unreadable, *failed]
    return writer.create(db, name, seed, settings, plan, trueskill, field.bots, withdrawn)


def admit(bots: Mapping[str, Snapshot], limits: Limits, workers: Workers) -> list[Withdrawal]:
    """Make `bots` ready to play, and return those that cannot start."""
    trials = {name: workers.admit(bot, limits) for name, bot in bots.items() if not bot.remote}
    try:
        errors = {name: trial.result() for name, trial in trials.items()}
    except BrokenExecutor:
        raise Failure(
            "A worker process died as it started. Is the machine out of memory?"
        ) from None
    return [Withdrawal(name, error.reason, error.output) for name, error in errors.items() if error]


def play(db: Database, tournament_id: int, workers: Workers, watcher: Watcher) -> None:
    """Play whatever is left of a stored tournament, from its stored bots, and rate it."""
    with writer.claim(db, tournament_id) as claimed:
        tournament = claimed.tournament
        withdrawn = {withdrawal.bot for withdrawal in tournament.withdrawn}
        _readmit(db, tournament, withdrawn, workers)
        restarts = _Restarts(db, tournament)
        units = schedule.units(tournament.plan, tournament.settings, tournament.seed)
        watcher.advanced(sum(len(unit.deals) for unit in islice(units, tournament.units_done)))
        skipped = 0
        try:
            for unit, result in play_in_order(units, workers, withdrawn):
                if result is None:
                    skipped += 1
                else:
                    withdrawals = restarts.judge(unit, result)
                    claimed.store(unit, result, withdrawals, skipped)
                    skipped = 0
                    for withdrawal in withdrawals:
                        withdrawn.add(withdrawal.bot)
                        watcher.withdrew(withdrawal)
                watcher.advanced(len(unit.deals))
        except BrokenExecutor:
            raise Failure("A worker process died. Is the machine out of memory?") from None
        finish(claimed)


def _readmit(
    db: Database, tournament: StoredTournament, withdrawn: set[str], workers: Workers
) -> None:
    playing = [each for each in tournament.plan.entrants if each.name not in withdrawn]
    with db.read() as session:
        bots = {
            each.name: stored_bots.snapshot(session, each.name, each.digest, each.remote)
            for each in playing
        }
    for failed in admit(bots, tournament.settings.limits, workers):
        # It started once from these very files, so the machine has changed, not the bot.
        raise Failure(f"{failed.bot} started before, but now it {failed.reason}")


class _Restarts:
    """Counts restarts over all the blocks of a table and rotation; a unit sees only its own."""

    def __init__(self, db: Database, tournament: StoredTournament) -> None:
        with db.read() as session:
            self._counts = Counter(
                (*tournament.plan.locate(position)[1:], bot)
                for position, bot in stored_games.restarts(session, tournament)
            )

    def judge(self, unit: Unit, result: UnitResult) -> list[Withdrawal]:
        withdrawals = {withdrawal.bot: withdrawal for withdrawal in result.withdrawals}
        for game in result.games:
            for fault in game.faults:
                bot = unit.entrants[game.seats[fault.seat]].name
                key = (unit.table, unit.rotation, bot)
                self._counts[key] += fault.cause.restarted
                if self._counts[key] >= PATIENCE:
                    withdrawals.setdefault(bot, too_many_restarts(bot, fault.cause))
        return list(withdrawals.values())
