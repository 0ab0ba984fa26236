"""`arena tournament exclude`, `disqualify` and `feature`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import DEFAULT_DB, Db, TournamentId
from arena.competition.corrections import set_disqualified, set_excluded, set_featured
from arena.errors import BadInput
from arena.notes import note
from arena.shell import command
from arena.store.opening import changing

Why = Annotated[str | None, Option(metavar="TEXT", help="Shown to everybody, under the standings.")]


def exclude(
    tournament: TournamentId,
    reason: Why = None,
    undo: Annotated[bool, Option("--undo", help="Count it again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """It keeps its games and its own standings, and makes no version its bot's current one."""
    with changing(db) as session:
        when = "now" if set_excluded(session, tournament, not undo, reason) else "already"
    if undo:
        note(f"Tournament {tournament} {when} counts for the ladder.")
    else:
        back = command("tournament", "exclude", tournament, "--undo", db=db)
        note(f"Tournament {tournament} is {when} off the ladder. To count it again: {back}")


def disqualify(
    tournament: TournamentId,
    bot: Annotated[str, Argument(metavar="BOT", help="Its name in that tournament.")],
    reason: Why = None,
    undo: Annotated[bool, Option("--undo", help="Rate its games again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Its games are kept, but count neither for the standings nor for the ladder."""
    if reason is None and not undo:
        raise BadInput("Say why, with --reason TEXT. It is shown under the standings.")
    with changing(db) as session:
        changed = set_disqualified(session, tournament, bot, None if undo else reason)
    where = f"tournament {tournament}, and in any other part of its series"
    if undo:
        note(f"{bot} is {'no longer' if changed else 'not'} disqualified in {where}.")
    else:
        back = command("tournament", "disqualify", tournament, bot, "--undo", db=db)
        note(f"{bot} is disqualified in {where}. To undo that: {back}")


def feature(
    tournament: TournamentId,
    undo: Annotated[bool, Option("--undo", help="Take it off the front page.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """The site and the report lead with the latest final, or with a series chosen since."""
    with changing(db) as session:
        first = set_featured(session, tournament, not undo)
    note(f"The front page leads with {first}.")
