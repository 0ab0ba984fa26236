"""A tournament from its field to its stored standings."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice

from arena.errors import BadInput, Failure
from arena.intake import variants
from arena.intake.find import Field
from arena.model import Entrant, Purpose, Settings, Withdrawal, schedule
from arena.model.schedule import new_seed
from arena.ratings.skill import Parameters
from arena.referee.conduct import Restarts
from arena.results.scoring import finish
from arena.store import bots as stored_bots
from arena.store import games as stored_games
from arena.store import writer
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.dispatch import play_in_order
from arena.tournament.workers.interface import Workers, admit

Progress = Callable[[int, Sequence[Withdrawal]], None]
"""Hears that so many more games are stored or will never be played, and who was withdrawn."""


def create(
    db: Database,
    field: Field,
    settings: Settings,
    workers: Workers,
    *,
    seed: str | None = None,
    name: str = "",
    newcomers: Collection[str] = (),
    purpose: Purpose = Purpose.TOURNAMENT,
    unrated: bool = False,
    extends: int | None = None,
) -> int:
    """Start each bot once, draw up the schedule without those that fail, and store it."""
    failed = admit(field.bots, settings.limits, workers)
    for withdrawal in failed:
        if field.bots[withdrawal.bot].digest in field.variants:
            variants.refuse(withdrawal)
    out = {withdrawal.bot for withdrawal in failed}
    entrants = [
        Entrant(name, bot.digest, bot.remote) for name, bot in field.bots.items() if name not in out
    ]
    plan = schedule.draw_up(entrants, settings, newcomers)
    seed = new_seed() if seed is None else seed
    trueskill = vars(Parameters.for_table(settings.rules.players))
    withdrawn = [*field.unreadable, *failed]
    return writer.create(
        db,
        name,
        seed,
        settings,
        plan,
        trueskill,
        field.bots,
        withdrawn,
        purpose=purpose,
        unrated=unrated,
        extends=extends,
    )


def play(
    db: Database, tournament_id: int, workers: Workers, progress: Progress = lambda *_: None
) -> None:
    """Play whatever is left of a stored tournament, from its stored bots, and rate it."""
    with writer.claim(db, tournament_id) as claimed:
        tournament = claimed.tournament
        if tournament.purpose is Purpose.COMPARISON:
            raise BadInput(
                f"Tournament {tournament_id} is a comparison: run `arena compare` again."
            )
        withdrawn = {withdrawal.bot for withdrawal in tournament.withdrawn}
        _readmit(db, tournament, withdrawn, workers)
        with db.read() as session:
            restarts = Restarts(stored_games.restarts(session, tournament))
        units = schedule.units(tournament.plan, tournament.settings, tournament.seed)
        progress(sum(len(unit.deals) for unit in islice(units, tournament.units_done)), [])
        skipped = 0
        for unit, result in play_in_order(units, workers, withdrawn, claimed.flush_if_due):
            withdrawals = restarts.judge(unit, result) if result else []
            if result:
                claimed.store(unit, result, withdrawals, skipped)
            skipped = 0 if result else skipped + 1
            withdrawn.update(withdrawal.bot for withdrawal in withdrawals)
            progress(len(unit.deals), withdrawals)
        claimed.log(workers.last_words(tournament.seed))
        finish(claimed)


def _readmit(
    db: Database, tournament: StoredTournament, withdrawn: set[str], workers: Workers
) -> None:
    playing = [each for each in tournament.plan.entrants if each.name not in withdrawn]
    with db.read() as session:
        bots = stored_bots.snapshots(session, playing)
    for failed in admit(bots, tournament.settings.limits, workers):
        # It started once from these very files, so the machine has changed, not the bot.
        raise Failure(f"{failed.bot} started before, but now it {failed.reason}")
