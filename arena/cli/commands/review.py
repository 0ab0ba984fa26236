"""`arena bot review`"""

from typing import Annotated

from typer import Argument

from arena.cli.options import DEFAULT_DB, Db, PlainStyle, TextOrJson, command, stored_bots, takes
from arena.cli.render.comparison import report_faults
from arena.cli.render.output import note, print_json, say
from arena.cli.render.review import count_games, review_lines
from arena.intake.find import find_bot
from arena.launch import probe
from arena.model import Limits, Settings
from arena.model.schedule import new_seed
from arena.model.settings import Chosen, Identity, Machines
from arena.tournament.workers.interface import open_workers
from arena.workbench.review.match import Length, against_nash, review_of


@takes(Limits, Length, Identity, Machines, without=["name"])
def review(
    chosen: Chosen,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder, zip or stored name.")],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It plays two-player classic games against nash, which is close to unbeatable there.

    Each move is judged by what the bot could know. Nothing is stored, and no rating moves.
    """
    machines, length = chosen.build(Machines), chosen.build(Length)
    settings = probe.settle(chosen.build(Settings), on_a_cluster=bool(machines.cluster))
    found = find_bot(bot, stored_bots(db))
    match = against_nash(found, settings, length, chosen.get("seed") or new_seed())
    note(f"Playing {found.name} against nash.")
    with open_workers(machines) as workers:
        count_games(match, match.play(workers), length.games)
    report_faults(match.new, command("bot", "check", bot, db=db))
    result = review_of(match, found.name)
    if style is PlainStyle.JSON:
        print_json(result)
    else:
        say("\n".join(review_lines(result)))
