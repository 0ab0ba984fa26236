"""`arena play` and `arena replay`"""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.commands.submit import Server
from arena.cli.options import DEFAULT_DB, PlainFormat

commands = Typer()


@commands.command()
def play(
    bots: Annotated[
        list[str],
        Argument(metavar="BOT", help="One for each seat, in order. `human` is you."),
    ],
    players: Annotated[
        int | None,
        Option(metavar="N", help="Seats; greedy fills empty ones.  [default: one a BOT, or 2]"),
    ] = None,
    edition: options.Edition = None,
    tokens: options.Tokens = None,
    seed: options.Seed = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    start_time: options.StartTime = None,
    memory: options.Memory = None,
    sandbox: options.Sandbox = None,
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Play one game and tell it in words, with what the bots print. Nothing is stored."""
    from arena.cli import narrating
    from arena.cli.settings import Choices

    choices = Choices(
        bots=bots,
        players=players,
        edition=edition,
        tokens=tokens,
        seed=seed,
        move_time=move_time,
        time_bank=time_bank,
        start_time=start_time,
        memory=memory,
        sandbox=sandbox,
    )
    narrating.play(choices, db, style)


@commands.command()
def replay(
    game: Annotated[int, Argument(metavar="GAME", help="From `arena games`.")],
    seat: Annotated[
        int | None, Option(metavar="N", help="Only what this seat saw. Seats count from 0.")
    ] = None,
    server: Server = None,
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Tell a stored game in words."""
    from arena.cli import narrating

    narrating.replay(game, seat, server, db, style)
