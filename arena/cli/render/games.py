"""Lists of games and of faults, as they are printed."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Sequence

from arena.cli.options import TableFormat, command
from arena.cli.render.output import Grid, print_result
from arena.model.games import Fault
from arena.results import documents
from arena.results.replay.narration import describe_view
from arena.results.replay.seats import view_at_fault
from arena.store.games import StoredGame

_MORE = "There are more: raise --limit, or narrow the list with --tournament or --bot."
_DETAIL_LINES = 12


def print_games(games: Sequence[StoredGame], more: bool, style: TableFormat) -> None:
    rows = [
        [
            game.id,
            game.tournament,
            ", ".join(game.seats),
            " to ".join(map(str, game.tokens)) if len(game.seats) == 2 else _spaced(game.tokens),
            ", ".join(bot for bot, rank in zip(game.seats, game.ranks, strict=True) if rank == 1),
            ", ".join([fault.cause.kind for fault in game.faults] + ["unrated"] * (not game.rated)),
        ]
        for game in games
    ]
    columns = ["Game", "Tournament", "Seats", "Tokens", "Winner", "Note"]
    print_result(
        style,
        [documents.game(game) for game in games],
        Grid(columns, rows, words=["Seats", "Winner", "Note"]),
        above=[] if games else ["No games."],
        below=[_MORE] * more,
    )


def print_faults(
    games: Sequence[StoredGame],
    bots: Collection[str] | None,
    more: bool,
    style: TableFormat,
    source: list[str],
) -> None:
    """The faults of `bots`, or of all. `source` is the flags that find these games again."""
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
    for game, fault in faults if style is TableFormat.TABLE else ():
        name = game.seats[fault.seat]
        lines.append(f"{name} {fault.cause.message} (game {game.id}, move {fault.move}).")
        if (name, fault.cause.kind) not in told:  # one of each kind in full is enough to read
            told.add((name, fault.cause.kind))
            detail = fault.cause.detail.rstrip().splitlines()[-_DETAIL_LINES:]
            lines.append(textwrap.indent("\n".join([*_view(game, fault), *detail]), "  | "))
        lines.append(f"  See it: {command('bot', 'debug', name, game.id, *source)}")
    print_result(
        style,
        [_document(game, bots) for game in games] if style is TableFormat.JSON else None,
        Grid(grid.columns, []) if style is TableFormat.TABLE else grid,
        above=lines if faults else ["No faults."],
        below=[_MORE] * more,
    )


def _document(game: StoredGame, bots: Collection[str] | None) -> documents.Document:
    document = documents.game(game)
    for entry, fault in zip(document["faults"], game.faults, strict=True):
        if bots is None or game.seats[fault.seat] in bots:
            entry.update(
                message=fault.cause.message, detail=fault.cause.detail, view=_view(game, fault)
            )
    return document


def _view(game: StoredGame, fault: Fault) -> list[str]:
    return describe_view(view_at_fault(game, fault), game.seats)


def _spaced(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))
