"""`arena games` and `arena replay`"""

from enum import StrEnum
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
)
from arena.cli.render.games import print_faults, print_games
from arena.cli.render.output import print_json, say
from arena.replay.commentary import retell
from arena.replay.listing import Wanted, list_games
from arena.server import client
from arena.shell import command
from arena.store import games as stored_games
from arena.store.opening import reading

_SHOWN = 50


class WonOrLost(StrEnum):
    WON = "won"
    LOST = "lost"


def games(
    tournament: InTournament = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's games.")] = None,
    opponent: Annotated[
        str | None, Option(metavar="NAME", help="Only those of --bot against this one.")
    ] = None,
    result: Annotated[WonOrLost | None, Option(help="Only those that --bot won, or lost.")] = None,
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
    won = None if result is None else result is WonOrLost.WON
    wanted = Wanted(tournament, bot, opponent, won, faults, limit)
    if server is None:
        with reading(db) as session:
            found = list_games(session, wanted)
    else:
        found = client.list_games(server, wanted)
    if faults:
        print_faults(
            found.games, found.bots, found.more, style, partial(_debug_command, server, db)
        )
    else:
        print_games(found.games, found.more, style)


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


def _debug_command(server: str | None, db: str, bot: str, game: int) -> str:
    words = ("bot", "debug", bot, game)
    return command(*words, "--server", server) if server else command(*words, db=db)
