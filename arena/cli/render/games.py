"""Lists of games and of faults, as they are printed."""

import textwrap
from collections.abc import Callable, Collection, Sequence

from arena.cli.options import Style
from arena.cli.render.output import Grid, print_result
from arena.model import StoredGame
from arena.replay.commentary import explained, position_at
from arena.standings.documents import GameSummary

_MORE = "There are more: raise --limit, or narrow the list with --tournament or --bot."
_DETAIL_LINES = 12


def print_games(games: Sequence[StoredGame], more: bool, style: Style) -> None:
    rows = [
        [
            game.id,
            game.tournament,
            ", ".join(game.seats),
            (" to " if len(game.seats) == 2 else ", ").join(map(str, game.tokens)),
            ", ".join(bot for bot, rank in zip(game.seats, game.ranks, strict=True) if rank == 1),
            ", ".join([fault.cause.kind for fault in game.faults] + ["unrated"] * (not game.rated)),
        ]
        for game in games
    ]
    columns = ["Game", "Tournament", "Seats", "Tokens", "Winner", "Note"]
    print_result(
        style,
        [GameSummary.of_game(game) for game in games],
        Grid(columns, rows, words=["Seats", "Winner", "Note"]),
        above=[] if games else ["No games."],
        below=[_MORE] * more,
    )


def print_faults(
    games: Sequence[StoredGame],
    bots: Collection[str] | None,
    more: bool,
    style: Style,
    debug: Callable[[str, int], str],
) -> None:
    """The faults of `bots`, or of all. `debug` gives the command for a bot and a game."""
    faults = [
        (game, fault)
        for game in games
        for fault in game.faults
        if bots is None or game.seats[fault.seat] in bots
    ]
    rows = [
        [game.id, game.seats[fault.seat], fault.cause.kind.value, fault.move, fault.cause.message]
        for game, fault in faults
    ]
    grid = Grid(["Game", "Bot", "Kind", "Move", "It"], rows, words=["Bot", "Kind", "It"])
    told: set[tuple[str, str]] = set()
    lines = []
    for game, fault in faults if style is Style.TABLE else ():
        name = game.seats[fault.seat]
        lines.append(f"{name} {fault.cause.message} (game {game.id}, move {fault.move}).")
        if (name, fault.cause.kind) not in told:  # one of each kind in full is enough to read
            told.add((name, fault.cause.kind))
            detail = fault.cause.detail.rstrip().splitlines()[-_DETAIL_LINES:]
            lines.append(textwrap.indent("\n".join([*position_at(game, fault), *detail]), "  | "))
        lines.append(f"  See it: {debug(name, game.id)}")
    print_result(
        style,
        [explained(game, bots) for game in games] if style is Style.JSON else None,
        Grid(grid.columns, []) if style is Style.TABLE else grid,
        above=lines if faults else ["No faults."],
        below=[_MORE] * more,
    )
