"""`arena tournament run`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, Format, Style
from arena.importing import importing
from arena.model import Settings
from arena.model.settings import Machines, RuleChoices
from arena.notes import note
from arena.tournament.config import Request, RunOptions
from arena.tournament.workers.interface import head_start


@with_flags()
def run(
    settings: Settings,
    rules: RuleChoices,
    options: RunOptions,
    machines: Machines,
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="BOT",
            help="Built-in names, .py files, folders, zips, stored names, or folders of bots.",
        ),
    ] = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A TOML file of these flags, and `bots`. Flags win."),
    ] = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """With no bots named, it plays random, cautious, greedy and counting."""
    with head_start(machines, settings) as workers:
        with importing():
            from arena.cli.render.progress import watching
            from arena.cli.render.standings import print_played
            from arena.competition.final import play_final
            from arena.shell import command
            from arena.tournament.start import start
        request = Request(bots or [], settings, options, machines, db)
        if options.submitted:
            played = play_final(request, rules, workers, watching(db))
        else:
            played = start(request, workers, watching(db))
    print_played(played, Style(style), db)
    if options.submitted:
        similar = command("bot", "similar", "--submitted", *settings.as_flags(), db=db)
        note(f"To look for copies among the entries: {similar}")
