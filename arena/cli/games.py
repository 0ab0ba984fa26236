"""`arena games`"""

from __future__ import annotations

from typing import Annotated

from typer import Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, TableFormat
from arena.errors import BadInput, did_you_mean

commands = Typer()
_SHOWN = 50


@commands.command()
def games(
    tournament: options.InTournament = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's games.")] = None,
    faults: Annotated[bool, Option("--faults", help="Only games with a fault, and why.")] = False,
    limit: Annotated[
        int | None,
        Option(
            metavar="N", min=1, help=f"The most to list.  [default: {_SHOWN} in a table, else all]"
        ),
    ] = None,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """List games, newest tournament first, or the faults in them."""
    from arena.cli.game_lists import print_faults, print_games
    from arena.store import bots, tournaments
    from arena.store import games as stored

    if limit is None and style is TableFormat.TABLE:
        limit = _SHOWN
    with options.database(db) as database, database.read() as session:
        if tournament is not None:
            tournaments.load(session, tournament)
        if bot is not None and bot not in (names := bots.entrant_names(session)):
            raise BadInput(f"No bot called '{bot}' has played.{did_you_mean(bot, names)}")
        found = list(stored.find(session, tournament, bot, faults, limit and limit + 1))
    found, more = found[:limit], len(found) > len(found[:limit])
    if faults:
        print_faults(found, bot, more, style, ["--db", db] if db != DEFAULT_DB else [])
    else:
        print_games(found, more, style)
