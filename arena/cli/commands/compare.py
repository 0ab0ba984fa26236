"""`arena compare`"""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, PlainFormat

commands = Typer()


@commands.command()
def compare(
    new: Annotated[str, Argument(metavar="NEW", help="The bot that may be better.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to hold it against.")],
    field: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="Play each against this bot, instead of against the other. Repeat it for more."
            "  [default: counting, with more than two seats]",
        ),
    ] = None,
    margin: Annotated[
        float, Option(metavar="RATE", help="Call them equal once the win rate is this near 0.5.")
    ] = 0.02,
    games: Annotated[int, Option(metavar="N", help="The most games to play.")] = 20_000,
    players: options.Players = None,
    edition: options.Edition = None,
    tokens: options.Tokens = None,
    seed: options.Seed = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    start_time: options.StartTime = None,
    memory: options.Memory = None,
    sandbox: options.Sandbox = None,
    workers: options.Workers = None,
    concurrency: options.Concurrency = None,
    cluster: options.Cluster = None,
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Find out whether NEW is better than OLD, and stop as soon as that is known.

    Both play the same deals from every seat. Nothing is stored, and no rating moves.
    """
    from arena.cli.render import comparison
    from arena.cli.settings import Choices

    choices = Choices(
        players=players,
        edition=edition,
        tokens=tokens,
        games=games,
        seed=seed,
        move_time=move_time,
        time_bank=time_bank,
        start_time=start_time,
        memory=memory,
        sandbox=sandbox,
        workers=workers,
        concurrency=concurrency,
        cluster=cluster,
    )
    comparison.start(new, old, field or [], margin, choices, db, style)
