"""`arena bot similar`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, PlainStyle, Style, TextOrJson
from arena.cli.render.output import Grid, print_result
from arena.competition.similar.pairs import similar_named
from arena.model.settings import Machines, RuleChoices, Settings
from arena.textfiles.private import make_output_private


@with_flags(without=["games", "max_tables"])
def similar(
    settings: Settings,
    rules: RuleChoices,
    machines: Machines,
    bots: Annotated[
        list[str] | None, Argument(metavar="BOT", help="Bots, a folder of them, or a download.")
    ] = None,
    submitted: Annotated[bool, Option("--submitted", help="Each owner's last upload.")] = False,
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """Every bot is shown the same positions, with the same random numbers. Nothing is stored."""
    found = similar_named(bots or [], submitted, db, settings, rules, machines)
    rows = [
        [*pair.bots, f"{pair.agreement:.1%}", f"{pair.rare_agreement:.0%}", pair.remark()]
        for pair in found.pairs
        if pair.alike
    ]
    grid = Grid(["Bot", "Like", "Same moves", "Rare moves", "Note"], rows, ["Bot", "Like", "Note"])
    make_output_private()
    print_result(Style(style), found, grid, above=[found.heading()], below=found.remarks())
