"""`arena connect`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.model import Limits
from arena.server.connecting import connect_named


@with_flags(without=["move_time", "time_bank"])
def connect(
    limits: Limits,
    bot: Annotated[str, Argument(metavar="BOT", help="A file, folder or zip, in any language.")],
    server: Annotated[
        str, Option(metavar="HOST:PORT", envvar="ARENA_SERVER", help="From the organiser.")
    ],
    name: Annotated[
        str | None, Option(metavar="TEXT", envvar="ARENA_BOT_NAME", help="[default: its own]")
    ] = None,
    version: Annotated[
        str | None, Option(metavar="TEXT", envvar="ARENA_BOT_VERSION", help="[default: its hash]")
    ] = None,
) -> None:
    """The token is ARENA_TOKEN, and ARENA_CA may name a certificate to trust."""
    connect_named(server, bot, name, version, limits)
