"""`arena tournament resume` and `extend`"""

from typing import Annotated

from typer import Argument

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, Format, Style, TournamentId
from arena.cli.render.grades import print_grades
from arena.cli.render.progress import watching, watching_stages
from arena.cli.render.standings import print_played
from arena.grading import assignments
from arena.model.settings import Isolation, Machines
from arena.tournament import start
from arena.tournament.extend import ExtendOptions


@with_flags()
def extend(
    options: ExtendOptions,
    isolation: Isolation,
    machines: Machines,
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
    played = start.extend(db, tournament, bots or [], options, isolation, machines, watching(db))
    print_played(played, style, db)


@with_flags()
def resume(
    isolation: Isolation,
    machines: Machines,
    tournament: TournamentId,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    if assignments.is_grading(db, tournament):
        grades = assignments.resume(db, tournament, isolation, machines, watching_stages(db))
        print_grades(grades, style, db)
    else:
        print_played(start.resume(db, tournament, isolation, machines, watching(db)), style, db)
