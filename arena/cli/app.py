"""The tree of commands, and how each kind of ending is reported."""

import inspect
import io
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from arena.errors import Failure
from arena.importing import importing
from arena.text import printable

INTERRUPTED = 130
GROUPS = {
    "": "Love Letter Arena: write a bot, run a tournament, read the ratings.",
    "tournament": "Run tournaments, and look at those that were run.",
    "bot": "Write, check and look after bots.",
    "submissions": "Close a hosted competition to new versions.",
    "token": "Hand out the tokens with which people submit bots to `arena serve`.",
}
# Each command's function under `commands`, and its summary. A docstring there adds to the help.
COMMANDS = {
    "tournament run": ("run.run", "Play a round-robin and print its ratings."),
    "tournament resume": (
        "resume.resume",
        "Finish a stopped tournament, with its bots as they were.",
    ),
    "tournament extend": (
        "resume.extend",
        "Add a late bot, more games or a play-off to a tournament.",
    ),
    "tournament exclude": ("corrections.exclude", "Stop a tournament counting for the ladder."),
    "tournament disqualify": ("corrections.disqualify", "Take a bot out of a tournament's table."),
    "tournament feature": ("corrections.feature", "Put a series on the site's front page."),
    "tournament list": ("results.list_", "List the tournaments."),
    "tournament show": ("results.show", "Show a tournament's standings, and who beat whom."),
    "tournament export": ("results.export", "Print a finished tournament, with every move."),
    "tournament verify": ("results.verify", "Check an export against its own seed."),
    "bot new": ("new.new", "Write a working bot to start from."),
    "bot check": ("check.check", "Try a bot step by step, and say what is wrong with it."),
    "bot debug": ("workbench.debug", "Take a bot through its turns in a stored game."),
    "bot review": ("review.review", "Play a bot against the best, and say what its habits cost."),
    "bot similar": ("similar.similar", "Find bots that play so alike that one may be a copy."),
    "bot list": ("bot.list_", "List the stored bots, each with its current version."),
    "bot logs": ("bot.logs", "Show what a bot printed in its latest tournament."),
    "bot source": ("bot.source", "Write out a stored bot's files, to read them."),
    "bot retire": ("bot.retire", "Take a bot off the ladder, and out of any final."),
    "ratings": ("results.ratings", "Show the ladder: ratings across tournaments."),
    "games": ("games.games", "List games, newest tournament first, or their faults."),
    "play": ("workbench.play", "Play one game and tell it in words."),
    "replay": ("games.replay", "Tell a stored game in words."),
    "compare": ("workbench.compare", "Find out whether NEW is better than OLD."),
    "grade": ("grade.grade", "Grade a class's bots against your own."),
    "report": ("results.report", "Write the web site as static files."),
    "serve": ("serve.serve", "Show the results as a site, and host a competition."),
    "submit": ("submit.submit", "Enter a bot in a hosted competition."),
    "connect": ("connect.connect", "Play on a hosted ladder from this machine, until Ctrl-C."),
    "submissions close": ("owners.close", "Refuse new versions, now or from a time."),
    "submissions open": ("owners.open_", "Take new versions again, from all or one."),
    "token create": ("owners.create", "Print a new token, this once. Only its hash is stored."),
    "token list": ("owners.list_", "List the owners, their working tokens and their bots."),
    "token revoke": ("owners.revoke", "End an owner's tokens and streams. Their upload plays on."),
}
_STYLE: dict[str, Any] = {
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}


def load(words: str) -> Any:
    """Import a command's module, which takes up to a second, and make the command."""
    place, summary = COMMANDS[words]
    module, _, name = place.partition(".")
    with importing():
        function = getattr(import_module(f"arena.cli.commands.{module}"), name)
    single = typer.Typer(**_STYLE)
    single.command(words.split()[-1], help=f"{summary}\n\n{inspect.getdoc(function) or ''}")(
        function
    )
    return typer.main.get_command(single)


class _LazyGroup(TyperGroup):
    """It lists stand-ins, and loads the command that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        words = f"{self.name} {name}" if ctx.parent else name
        return name, load(words) if words in COMMANDS else command, rest


def _print_version(wanted: bool) -> None:
    if wanted:
        core = "compiled" if import_module("arena_sdk._core").MODULES else "interpreted"
        version = import_module("importlib.metadata").version("loveletter-arena")
        print(f"arena {version} ({core} core)")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def _tree() -> typer.Typer:
    groups = {
        name: typer.Typer(cls=_LazyGroup, help=text, no_args_is_help=True, **_STYLE)
        for name, text in GROUPS.items()
    }
    for words, (_, summary) in COMMANDS.items():
        group, _, name = words.rpartition(" ")
        groups[group].command(name, help=summary)(lambda: None)
    root = groups.pop("")
    root.callback()(_options)
    for name, each in groups.items():
        root.add_typer(each, name=name)
    return root


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        _tree()(prog_name="arena")
    except Failure as error:
        message = import_module("arena.shell").with_suggestion(error)
        print(f"Error: {printable(message)}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
