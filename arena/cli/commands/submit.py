"""`arena submit`, and `arena submissions`, with which the organiser stops and starts them."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, PlainFormat
from arena.errors import BadInput, Failure
from arena.text import counted, listed, printable

commands = Typer()
submissions = Typer(help="Close a hosted competition to new versions.", no_args_is_help=True)
commands.add_typer(submissions, name="submissions")

Server = Annotated[
    str | None,
    Option(
        "--server",
        metavar="HOST:PORT",
        help="Ask this competition's server, about your own bots. The token is ARENA_TOKEN.",
    ),
]


@commands.command()
def submit(
    bot: Annotated[str, Argument(metavar="BOT", help="A .py file, a folder or a zip.")],
    server: Annotated[
        str, Option(metavar="HOST:PORT", envvar="ARENA_SERVER", help="From the organiser.")
    ],
    name: Annotated[
        str | None, Option(metavar="TEXT", help="Its name on the ladder.  [default: its own]")
    ] = None,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Enter a bot in a hosted competition, with the token in ARENA_TOKEN.

    The server checks it. If it passes, it replaces your last; if not, your last stays in play.
    To trust a certificate that is not a public authority's, name its file in ARENA_CA.
    """
    from dataclasses import asdict, replace

    from arena.cli.commands.workbench import print_step
    from arena.cli.render.output import note, print_json
    from arena.intake.find import find_bot
    from arena.intake.snapshot import bot_name
    from arena.quantities import size
    from arena.server import client

    found = find_bot(bot, {})
    if name is not None:
        if not name.strip():
            raise BadInput("--name is empty. Give a name, or leave the flag out.")
        found = replace(found, name=bot_name(name))
    amount = f"{counted(len(found.files), 'file')}, {size(sum(map(len, found.files.values())))}"
    note(f"Sending {found.name} ({amount}) to {server}, which will check it.")
    receipt = client.submit(server, found)
    if style is PlainFormat.JSON:
        summary = {"bot": receipt.bot, "version": receipt.version, "accepted": receipt.accepted}
        print_json({**summary, "replaced": receipt.replaced, **asdict(receipt.report)})
    else:
        for step in receipt.report.steps:
            print_step(step)
        if receipt.accepted:
            instead = f", in place of {listed([*receipt.replaced])}" if receipt.replaced else ""
            print(printable(f"\n{receipt.bot} is in play as version {receipt.version}{instead}."))
    if not receipt.accepted:
        raise Failure(
            f"{receipt.bot} failed the check, so whatever you had in play stays there. To try it "
            f"on this machine: {options.command('bot', 'check', bot)}"
        )


@submissions.command()
def close(db: options.Db = DEFAULT_DB) -> None:
    """Refuse new versions from now on. The ladder and the site go on."""
    from arena.cli.render.output import note

    pending = _set_closed(db, True)
    note("Submissions are closed.")
    if pending:
        note(
            f"Sent in time, and still being checked: {counted(pending, 'upload')}. "
            "Before the final, run this again until there is none."
        )


@submissions.command("open")
def open_(db: options.Db = DEFAULT_DB) -> None:
    """Take new versions again."""
    from arena.cli.render.output import note

    _set_closed(db, False)
    note("Submissions are open.")


def _set_closed(place: str, closed: bool) -> int:
    """Returns how many uploads are being checked."""
    from arena.store import competition, owners

    with options.database(place) as db, db.write() as session:
        if not owners.everyone(session):
            raise BadInput("This database has no owners. Is --db the one that `arena serve` uses?")
        competition.set_closed(session, closed)
        return competition.pending(session)
