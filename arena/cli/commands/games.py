"""`arena games`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from arena.cli import options
from arena.cli.commands.submit import Server
from arena.cli.options import DEFAULT_DB, TableFormat
from arena.errors import BadInput, did_you_mean

if TYPE_CHECKING:
    from arena.store.games import StoredGame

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
    server: Server = None,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """List games, newest tournament first, or the faults in them."""
    from arena.cli.render.games import print_faults, print_games
    from arena.cli.render.output import note

    if limit is None and style is TableFormat.TABLE:
        limit = _SHOWN
    whose = None if bot is None else frozenset([bot])
    if server is None:
        found, more = _stored(db, tournament, bot, faults, limit)
        source = options.db_flags(db)
    else:
        from arena.server.client import list_games

        own = list_games(server, tournament, bot, faults, limit)
        found, more, whose, source = own.games, own.more, own.bots, ["--server", server]
        if more and len(found) != limit:
            note(f"A server lists {len(found):,} games at most. Narrow the list with --tournament.")
            more = False
    if faults:
        print_faults(found, whose, more, style, source)
    else:
        print_games(found, more, style)


def _stored(
    place: str, tournament: int | None, bot: str | None, faults: bool, limit: int | None
) -> tuple[list[StoredGame], bool]:
    """The games, and whether there are more."""
    from arena.store import bots, tournaments
    from arena.store import games as stored

    with options.database(place) as database, database.read() as session:
        if tournament is not None:
            tournaments.load(session, tournament)
        if bot is not None and bot not in (names := bots.entrant_names(session)):
            raise BadInput(f"No bot called '{bot}' has played.{did_you_mean(bot, names)}")
        most = limit and min(limit + 1, tournaments.MOST)
        found = list(stored.find(session, tournament, bot, faults, most))
    return found[:limit], len(found) > len(found[:limit])
