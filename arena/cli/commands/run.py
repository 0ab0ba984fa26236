"""`arena tournament run`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from arena.cli.config import read_config
from arena.cli.importing import importing
from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    Style,
    opened,
    takes,
)
from arena.errors import BadInput
from arena.intake.snapshot import check_table
from arena.launch import probe
from arena.launch.threads import in_background
from arena.model import Settings, schedule
from arena.model.settings import Chosen, Identity, Machines
from arena.tournament.workers.interface import open_workers


@takes(Settings, Identity, Machines)
def run(
    chosen: Chosen,
    context: Context,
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
    submitted: Annotated[
        bool, Option("--submitted", help="Play the final: every owner's active uploaded bot.")
    ] = False,
    anonymous: Annotated[
        bool,
        Option("--anonymous", help="Enter students under made-up names, and write you the key."),
    ] = False,
    unrated: Annotated[
        bool, Option("--unrated", help="A trial: it changes no ladder, and no current version.")
    ] = False,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """With no bots named, it plays random, cautious, greedy and counting."""
    chosen = Chosen((read_config(config) if config else {}) | chosen)
    words = bots or chosen.get("bots", [])
    db = db if _was_typed(context, "db") else chosen.get("db", db)
    style = style if _was_typed(context, "style") else chosen.get("format", style)
    unrated = unrated or chosen.get("unrated", False)
    identity, machines = chosen.build(Identity), chosen.build(Machines)
    if submitted:
        if identity.seed is not None:
            raise BadInput("An entrant could guess a chosen seed: leave --seed out of a final.")
        chosen["sandbox"] = chosen.get("sandbox") is not False  # off only if that is asked for
    settings = chosen.build(Settings)
    # The workers start, and the sandbox is tried, while the store is imported.
    with open_workers(machines, settings.limits.sandbox is not False, settings.games) as workers:
        settling = in_background(
            lambda: probe.settle(settings, on_a_cluster=bool(machines.cluster))
        )
        with importing():
            from arena.cli import playing
        settings = settling.result()
        field = playing.field_of(words, db, submitted=submitted, anonymous=anonymous)
        schedule.check_field(len(field.bots) + len(field.unreadable), settings)
        check_table(field.bots.values(), settings.rules)
        with opened(db, writing=True) as database:
            details = asdict(identity) | {"unrated": unrated}
            playing.begin(database, field, settings, workers, style, db, anonymous, **details)


def _was_typed(context: Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"
