"""`arena games` and `arena replay`"""

from collections.abc import Container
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
    command,
    reading,
)
from arena.cli.render.games import print_faults, print_games
from arena.cli.render.output import note, print_json, say
from arena.errors import BadInput
from arena.model import StoredGame
from arena.results.replay.commentary import retell
from arena.server import client
from arena.store import bots, tournaments
from arena.store import games as stored_games

_SHOWN = 50


class Result(StrEnum):
    WON = "won"
    LOST = "lost"


def games(
    tournament: InTournament = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's games.")] = None,
    opponent: Annotated[
        str | None, Option(metavar="NAME", help="Only those of --bot against this one.")
    ] = None,
    result: Annotated[Result | None, Option(help="Only those that --bot won, or lost.")] = None,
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
    won = None if result is None else result is Result.WON
    sifted = opponent is not None or won is not None
    if sifted and bot is None:
        raise BadInput("--opponent and --result speak of one bot. Name it with --bot.")
    if server is None:
        with reading(db) as session:
            if tournament is not None:
                tournaments.load(session, tournament)
            for name in (bot, opponent):
                if name is not None:
                    bots.check_entered(session, name)
            most = limit and limit + 1
            found = list(
                stored_games.find(session, tournament, bot, faults, most, None, opponent, won)
            )
        whose, more = None if bot is None else {bot}, len(found) > len(found[:limit])
    else:
        asked = None if sifted else limit
        found, whose, more = client.list_games(server, tournament, bot, faults, asked)
        if more and len(found) != asked:
            note(f"A server lists {len(found):,} games at most. Narrow the list with --tournament.")
            more = False
        own = {bot} if bot in whose else whose  # an owner's other bots may sit at its table
        found = [game for game in found if _fits(game, own, opponent, won)]
        more = more or len(found) > len(found[:limit])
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


def _fits(game: StoredGame, own: Container[str], opponent: str | None, won: bool | None) -> bool:
    """For a server's games, since its list has no such filters."""
    return any(
        name in own and won in (None, rank == 1) and opponent in {None, *game.seats} - {name}
        for name, rank in zip(game.seats, game.ranks, strict=True)
    )


def _debug_command(server: str | None, db: str, bot: str, game: int) -> str:
    words = ("bot", "debug", bot, game)
    return command(*words, "--server", server) if server else command(*words, db=db)
