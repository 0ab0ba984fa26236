"""`arena submit`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.options import PlainStyle, TextOrJson
from arena.cli.render.output import print_json, say
from arena.cli.render.steps import print_step
from arena.errors import Failure
from arena.model.moments import show_moment
from arena.server import client
from arena.text import listed


def submit(
    server: Annotated[
        str, Option(metavar="HOST:PORT", envvar="ARENA_SERVER", help="From the organiser.")
    ],
    bot: Annotated[
        str | None, Argument(metavar="[BOT]", help="A .py file, a folder or a zip.")
    ] = None,
    version: Annotated[
        str | None, Option(metavar="HASH", help="In place of BOT, go back to this version.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="Its name on the ladder.  [default: its own]")
    ] = None,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """The token is ARENA_TOKEN. The server checks the bot.

    If it passes, it replaces your last; if not, your last stays in play.
    To trust a certificate that is not a public authority's, name its file in ARENA_CA.
    """

    receipt = client.submit_named(server, bot, name, version)
    if style is PlainStyle.JSON:
        print_json(receipt)
    else:
        for step in receipt.steps:
            print_step(step)
        if receipt.accepted:
            instead = f", in place of {listed(receipt.replaced)}" if receipt.replaced else ""
            say(f"\n{receipt.bot} is in play as version {receipt.version}{instead}.")
            if receipt.page:
                where = " on the competition's site" * receipt.page.startswith("/")
                say(f"Follow it at {receipt.page}{where}")
        if receipt.closes:
            say(f"Submissions close at {show_moment(receipt.closes)}.")
    if not receipt.accepted:
        error = Failure(f"{receipt.bot} failed the check, so whatever you had in play stays there.")
        check = ("bot", "check", bot, *receipt.check_flags)
        raise error.suggest("To try it on this machine", *check) if bot else error
