"""`arena bot review`"""

from typing import Annotated

from typer import Argument

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, PlainStyle, TextOrJson
from arena.cli.render.comparison import report_faults
from arena.cli.render.output import print_json, say
from arena.cli.render.review import count_games, review_lines
from arena.intake.find import find_bot
from arena.model import Limits
from arena.model.settings import Machines
from arena.shell import command
from arena.store.opening import BotsInStore
from arena.workbench.review.match import ReviewOptions, play_nash, review_of


@with_flags(without=["name"])
def review(
    limits: Limits,
    options: ReviewOptions,
    machines: Machines,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It plays two-player classic games against nash, which is close to unbeatable there.

    Each move is judged by what the bot could know. Nothing is stored, and no rating moves.
    """
    match = play_nash(find_bot(bot, BotsInStore(db)), limits, options, machines, count_games)
    report_faults(match.new, command("bot", "check", bot, *limits.as_flags(), db=db))
    result = review_of(match, match.bots[0].name)
    if style is PlainStyle.JSON:
        print_json(result)
    else:
        say("\n".join(review_lines(result)))
