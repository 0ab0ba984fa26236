"""A tournament from its field to its stored standings."""

from collections.abc import Collection, Sequence

from arena.intake import variants
from arena.intake.find import Field
from arena.model import Action, Entrant, Purpose, Settings, schedule
from arena.model.schedule import new_seed
from arena.ratings.skill import Parameters
from arena.standings.scoring import finish
from arena.store import writer
from arena.store.database import Database
from arena.tournament.player import Progress, UnitPlayer
from arena.tournament.workers.interface import Workers, admit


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
    anonymous: bool = False,
    final: bool = False,
    contenders: Sequence[str] = (),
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
        anonymous=anonymous,
        final=final,
        contenders=contenders,
    )


def play(
    db: Database,
    tournament_id: int,
    workers: Workers,
    progress: Progress = lambda *_: None,
    *,
    sandbox: bool | None = None,
) -> None:
    """Play whatever is left of a stored tournament, from its stored bots, and rate it."""
    with writer.claim(db, tournament_id, sandbox) as claimed:
        tournament = claimed.tournament
        tournament.purpose.check(Action.RESUME, tournament_id)
        units = schedule.units(tournament.plan, tournament.settings, tournament.seed)
        UnitPlayer(db, claimed, workers).play(units, progress)
        claimed.log(workers.last_words(tournament.seed))
        finish(claimed)
