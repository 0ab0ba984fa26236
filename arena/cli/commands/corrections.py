"""`arena tournament exclude` and `disqualify`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import DEFAULT_DB, Db, TournamentId
from arena.competition.corrections import set_disqualified, set_excluded
from arena.errors import BadInput
from arena.notes import note
from arena.shell import command
from arena.store import tournaments
from arena.store.opening import changing


def exclude(
    tournament: TournamentId,
    undo: Annotated[bool, Option("--undo", help="Count it again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """It keeps its games and its own standings, and makes no version its bot's current one."""
    with changing(db) as session:
        when = "now" if set_excluded(session, tournament, not undo) else "already"
    if undo:
        note(f"Tournament {tournament} {when} counts for the ladder.")
    else:
        back = command("tournament", "exclude", tournament, "--undo", db=db)
        note(f"Tournament {tournament} is {when} off the ladder. To count it again: {back}")


def disqualify(
    tournament: TournamentId,
    bot: Annotated[str, Argument(metavar="BOT", help="Its name in that tournament.")],
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="Shown to everybody, under the standings.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Rate its games again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Its games are kept, but count neither for the standings nor for the ladder."""
    if reason is None and not undo:
        raise BadInput("Say why, with --reason TEXT. It is shown under the standings.")
    with changing(db) as session:
        changed = set_disqualified(session, tournament, bot, None if undo else reason)
        series = tournaments.series(session, tournaments.load(session, tournament))
    if undo:
        when = "no longer" if changed else "not"
        note(f"{bot} is {when} disqualified in tournament {tournament}.")
        return
    back = command("tournament", "disqualify", tournament, bot, "--undo", db=db)
    note(f"{bot} is disqualified in tournament {tournament}. To undo that: {back}")
    for other in series:
        if bot in other.entrant_ids and bot not in other.unrated:
            note(f"Its games in tournament {other.id}, of the same series, still count.")
