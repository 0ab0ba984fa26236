"""`arena bot review`"""

from typing import Annotated

from typer import Argument

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, PlainStyle, TextOrJson
from arena.cli.render.comparison import report_faults
from arena.cli.render.output import print_json, say
from arena.cli.render.review import review_lines
from arena.intake.find import find_bot
from arena.model import Limits, Settings
from arena.model.settings import Machines, RuleChoices
from arena.shell import command
from arena.store.opening import BotsInStore
from arena.workbench.review.match import ReviewOptions, play_reference, review_of


@with_flags(without=["name", "tokens"])
def review(
    table: RuleChoices,
    limits: Limits,
    options: ReviewOptions,
    machines: Machines,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """Two-player classic games are against nash, which is close to unbeatable there. At any other
    table, master has the other seats. It is a strong player, and not a solution.

    Each move is judged by what the bot could know. Nothing is stored, and no rating moves.
    """
    settings = Settings(rules=table.rules, limits=limits)
    match, findings = play_reference(find_bot(bot, BotsInStore(db)), settings, options, machines)
    report_faults(match.new, command("bot", "check", bot, *settings.as_flags(), db=db))
    result = review_of(match, findings)
    if style is PlainStyle.JSON:
        print_json(result)
    else:
        say("\n".join(review_lines(result)))
