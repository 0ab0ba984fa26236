"""`arena bot check`, apart from the other tools so that it starts without the store."""

import gc
import os
from pathlib import Path
from typing import Annotated

from typer import Argument

from arena.cli.importing import importing
from arena.cli.options import DEFAULT_DB, Db, PlainStyle, TextOrJson, command, stored_bots, takes
from arena.errors import Failure
from arena.intake.find import find_bot
from arena.intake.snapshot import check_table
from arena.launch import probe
from arena.launch.threads import in_background
from arena.model import Limits, Settings
from arena.model.settings import Chosen
from arena_sdk.rules import Rules

_CORES = 2  # with more, starting a set of processes for each would cost more than the games


@takes(Rules, Limits)
def check(
    chosen: Chosen,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """Nothing is stored. A fault under the rules asked for fails it, with exit status 1.

    A fault at another size of table or in the other edition is a warning.
    """
    on_disk = os.path.exists(bot)  # noqa: PTH110 (pathlib raises for a name that is too long)
    settings = chosen.build(Settings)
    # The sandbox gets ready, and is tried, while the rest is imported.
    if settings.limits.sandbox is not False:
        probe.warm_up()
    settling = in_background(lambda: probe.settle(settings))
    with importing():
        from arena.cli.render.output import print_json, say
        from arena.cli.render.steps import print_step
        from arena.launch.launcher import launching
        from arena.workbench.check import check_bot
    settings = settling.result()
    found = find_bot(bot, {} if on_disk else stored_bots(db))
    check_table([found], settings.rules)
    gc.set_threshold(200_000)  # as in a worker: games in flight have no cycles to collect
    with launching(cores=_CORES) as launcher:
        tell = print_step if style is PlainStyle.TABLE else None
        report = check_bot(found, settings.limits, launcher, settings.rules, tell, Path(bot))
    if style is PlainStyle.JSON:
        print_json(report)
    elif report.passed:
        rate = command("tournament", "run", bot, "random", "greedy", db=db)
        say(f"\n{found.name} passed. Now rate it: {rate}")
    if not report.passed:
        raise Failure(f"{found.name} failed the check, at the step '{report.steps[-1].name}'.")
