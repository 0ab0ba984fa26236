"""`arena bot new`, `check` and `debug`"""

from __future__ import annotations

import textwrap
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.commands.submit import Server
from arena.cli.options import DEFAULT_DB, PlainFormat
from arena.errors import Failure
from arena.text import printable

if TYPE_CHECKING:
    from arena.workbench.check import Step

commands = Typer()
_HEADING = "{:<8} {:<15} "
_NARROWEST = 60


class Language(StrEnum):
    PYTHON = "python"
    JAVASCRIPT = "javascript"


@commands.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="The bot's name, and its new folder.")],
    language: Annotated[Language, Option(help="What to write it in.")] = Language.PYTHON,
) -> None:
    """Write a working bot, with a test, to start from."""
    from arena.workbench.scaffold import write_new_bot

    strategy, test, *_ = write_new_bot(name, language)
    word = f"./{name}" if name.startswith("-") else name
    print(f"Wrote a bot that works. Its strategy is in {strategy}, and its test in {test}.\n")
    print(f"Next, check it:   {options.command('bot', 'check', word)}")
    print(f"Then rate it:     {options.command('tournament', 'run', word, 'random', 'greedy')}")
    print(f"Or watch a game:  {options.command('play', word, 'greedy')}")


@commands.command()
def check(
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    players: options.Players = None,
    edition: options.Edition = None,
    tokens: options.Tokens = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    start_time: options.StartTime = None,
    memory: options.Memory = None,
    sandbox: options.Sandbox = None,
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Try a bot step by step, and say what is wrong with it. Nothing is stored.

    A fault under the rules asked for fails it, with exit status 1. A fault at another size of
    table or in the other edition is a warning.
    """
    from arena.cli.render.output import print_json
    from arena.cli.settings import Choices
    from arena.intake.find import find_bot
    from arena.tournament.workers.local import local_workers
    from arena.workbench.check import Report, check_steps

    settings = Choices(
        players=players,
        edition=edition,
        tokens=tokens,
        move_time=move_time,
        time_bank=time_bank,
        start_time=start_time,
        memory=memory,
        sandbox=sandbox,
    ).settings()
    found = find_bot(bot, options.stored_bots(db))
    steps = []
    with local_workers(1) as workers:
        for step in check_steps(found, settings.limits, workers, settings.rules):
            steps.append(step)
            if style is PlainFormat.TABLE:
                print_step(step)
    report = Report(tuple(steps))
    if style is PlainFormat.JSON:
        print_json({"bot": found.name, "passed": report.passed, **asdict(report)})
    elif report.passed:
        rate = options.command("tournament", "run", bot, "random", "greedy", db=db)
        print(printable(f"\n{found.name} passed. Put it on the table: {rate}"))
    if not report.passed:
        raise Failure(f"{found.name} failed the check, at the step '{steps[-1].name}'.")


@commands.command()
def debug(
    bot: Annotated[
        str,
        Argument(
            metavar="BOT",
            help="A name in that game, for the version that played it; or a path, for your files.",
        ),
    ],
    game: Annotated[int, Argument(metavar="GAME", help="From `arena games`.")],
    seat: Annotated[
        int | None, Option(metavar="N", help="Whose views it gets.  [default: its own]")
    ] = None,
    move: Annotated[
        int | None,
        Option(metavar="N", help="Stop after this move of `arena replay`.  [default: its fault]"),
    ] = None,
    server: Server = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Run a Python bot in this process, through the views that it had in a stored game.

    It gets the same rng, so a fault comes again, where breakpoint() and an IDE can reach it. Its
    code runs outside the sandbox.
    """
    from arena.cli import debugging

    debugging.debug(bot, game, seat, move, server, db)


def print_step(step: Step) -> None:
    from arena.cli.render.output import console

    heading = _HEADING.format(step.verdict, step.name)
    margin = " " * len(heading)
    lines = textwrap.wrap(
        printable(step.message),
        max(console().width, _NARROWEST),
        initial_indent=heading,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    if step.verdict != "ok":
        lines += [f"  | {line}" for line in printable(step.detail).splitlines()]
    print("\n".join(lines), flush=True)
