"""The tree of commands, and how each kind of ending is reported."""

from __future__ import annotations

import io
import os
import signal
import sys
from importlib import metadata
from typing import Annotated

import typer

from arena.cli.commands import (
    bot,
    compare,
    games,
    play,
    ratings,
    report,
    serve,
    submit,
    tokens,
    tournament,
    verify,
    workbench,
)
from arena.errors import Failure
from arena.text import printable

INTERRUPTED = 130


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group("Love Letter Arena: write a bot, run a tournament, read the ratings.")

tournaments = _group("Run tournaments, and look at those that were run.")
tournaments.add_typer(tournament.commands)
tournaments.add_typer(verify.commands)
app.add_typer(tournaments, name="tournament")

bots = _group("Write, check and look after bots.")
bots.add_typer(workbench.commands)
bots.add_typer(bot.commands)
app.add_typer(bots, name="bot")

for module in (ratings, games, play, compare, report, serve, submit):
    app.add_typer(module.commands)

owners = _group("Hand out the tokens with which people submit bots to `arena serve`.")
owners.add_typer(tokens.commands)
app.add_typer(owners, name="token")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"arena {metadata.version('loveletter-arena')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    _check_sdk()


def _check_sdk() -> None:
    """An SDK that was installed by itself hides the one that comes with the arena."""
    import arena_sdk

    ours = metadata.version("loveletter-arena")
    if arena_sdk.__version__ != ours:
        raise Failure(
            f"This is arena {ours}, but loveletter-arena-sdk {arena_sdk.__version__} hides the SDK "
            "that comes with it. Remove that: pip uninstall loveletter-arena-sdk"
        )


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        app(prog_name="arena")
    except Failure as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
