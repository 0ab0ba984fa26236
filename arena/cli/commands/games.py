"""`arena games` and `arena replay`"""

from functools import partial
from typing import Annotated

from typer import Option

from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    GameId,
    InTournament,
    PlainStyle,
    Server,
    Style,
    TextOrJson,
    command,
    reading,
)
from arena.cli.render.games import print_faults, print_games
from arena.cli.render.output import note, print_json, say
from arena.model import StoredGame
from arena.results.replay.commentary import retell
from arena.server import client
from arena.store import bots, tournaments
from arena.store import games as stored_games

_SHOWN = 50


def games(
    tournament: InTournament = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's games.")] = None,
    faults: Annotated[bool, Option("--faults", help="Only games with a fault, and why.")] = False,
    limit: Annotated[
        int | None,
        Option(
            metavar="N", min=1, help=f"The most to list.  [default: {_SHOWN} in a table, else all]"
        ),
    ] = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    limit = limit or (_SHOWN if style is Style.TABLE else None)
    if server is None:
        found = _stored(db, tournament, bot, faults, limit and limit + 1)
        whose, more = None if bot is None else {bot}, len(found) > len(found[:limit])
    else:
        found, whose, more = client.list_games(server, tournament, bot, faults, limit)
        if more and len(found) != limit:
            note(f"A server lists {len(found):,} games at most. Narrow the list with --tournament.")
            more = False
    if faults:
        print_faults(found[:limit], whose, more, style, partial(_debug_command, server, db))
    else:
        print_games(found[:limit], more, style)


def replay(
    game: GameId,
    seat: Annotated[
        int | None, Option(metavar="N", help="Only what this seat saw. Seats count from 0.")
    ] = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    if server is None:
        with reading(db) as session:
            found, own = stored_games.load(session, game), None
    else:
        found, own = client.fetch_game(server, game)
    found.check_seat(seat)
    lines, document = retell(found, seat)
    if style is PlainStyle.JSON:
        print_json(document)
        return
    witness = "" if seat is None else f", as {found.seats[seat]} saw it"
    say("\n".join([f"Game {game} of tournament {found.tournament}{witness}.", *lines]))
    for fault in found.faults:
        if (own is None or fault.seat in own) and seat in (None, fault.seat):
            debug = _debug_command(server, db, found.seats[fault.seat], game)
            say(f"See the fault at move {fault.move}: {debug}")


def _stored(
    db: str, tournament: int | None, bot: str | None, faults: bool, limit: int | None
) -> list[StoredGame]:
    with reading(db) as session:
        if tournament is not None:
            tournaments.load(session, tournament)
        if bot is not None:
            bots.check_entered(session, bot)
        return list(stored_games.find(session, tournament, bot, faults, limit))


def _debug_command(server: str | None, db: str, bot: str, game: int) -> str:
    words = ("bot", "debug", bot, game)
    return command(*words, "--server", server) if server else command(*words, db=db)
