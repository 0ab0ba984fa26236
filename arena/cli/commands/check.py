"""`arena bot check`, apart from the other tools so that it starts without the store."""

from typing import Annotated

from typer import Argument

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, PlainStyle, TextOrJson
from arena.errors import Failure
from arena.importing import importing
from arena.launch import probe
from arena.model import Settings
from arena.shell import command


@with_flags(without=["games", "max_tables", "concurrency"])
def check(
    settings: Settings,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """Nothing is stored. A fault under the rules asked for fails it, with exit status 1.

    A fault at another size of table or in the other edition is a warning.
    """
    probe.begin_trial(settings.limits, warm=True)
    with importing():
        from arena.cli.render.output import print_json, say
        from arena.cli.render.steps import print_step
        from arena.workbench.check import check_named
    report = check_named(bot, db, settings, print_step if style is PlainStyle.TABLE else None)
    if style is PlainStyle.JSON:
        print_json(report)
    elif report.passed:
        field = ["random", "greedy", *["counting"] * (settings.rules.players - 3)]
        rate = command("tournament", "run", bot, *field, *settings.as_flags(), db=db)
        say(f"\n{report.bot} passed. Now rate it: {rate}")
    if not report.passed:
        raise Failure(f"{report.bot} failed the check, at the step '{report.steps[-1].name}'.")
