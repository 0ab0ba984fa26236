"""`arena tournament resume` and `extend`"""

from typing import Annotated

from typer import Argument

from arena.cli import playing
from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    Style,
    TournamentId,
    opened,
    stored_bots,
    takes,
)
from arena.cli.render.output import note
from arena.cli.render.standings import print_played
from arena.intake.find import Field, find_field
from arena.model import Purpose, Settings
from arena.model.settings import Chosen, Machines, declared
from arena.store import tournaments
from arena.tournament.extend import extension_of
from arena.tournament.workers.interface import open_workers


@takes(Settings, Machines, without=declared(Settings).keys() - {"games"}, games="as before")
def extend(
    chosen: Chosen,
    tournament: TournamentId,
    bots: Annotated[
        list[str] | None,
        Argument(metavar="BOT", help="Late entries. With none, every table gets more games."),
    ] = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """It plays a new tournament, on a new seed, with the stored bots and settings. Then it shows
    the standings of all the games together. To undo it, exclude the new tournament.
    """
    with opened(db) as database:
        late = find_field(bots, stored_bots(db)) if bots else Field({})
        with database.read() as session:
            more = extension_of(session, tournament, late, chosen.get("games"))
        for line in more.field.notes:
            note(line)
        with open_workers(chosen.build(Machines), games=more.settings.games) as workers:
            playing.begin(
                database,
                more.field,
                more.settings,
                workers,
                style,
                db,
                name=more.first.name,
                newcomers=more.newcomers,
                unrated=more.first.excluded,
                extends=more.first.id,
            )


@takes(Machines)
def resume(
    chosen: Chosen,
    tournament: TournamentId,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    with opened(db) as database:
        with database.read() as session:
            stored = tournaments.load(session, tournament)
        if stored.purpose is Purpose.GRADING:
            from arena.cli.commands import grade

            grade.resume(database, stored, chosen.build(Machines), style, db)
            return
        if stored.finished:
            note(f"Tournament {tournament} has finished already.")
        else:
            with open_workers(chosen.build(Machines), games=stored.settings.games) as workers:
                playing.play_out(database, tournament, workers, db)
        with database.read() as session:
            print_played(session, tournament, style, db)
