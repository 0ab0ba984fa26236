"""`arena report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB
from arena.text import counted, printable

commands = Typer()


@commands.command()
def report(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write it.")],
    replays: Annotated[
        int, Option(metavar="N", min=0, max=5000, help="The most games to include as replays.")
    ] = 30,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Write the web site as static files, which open from disk or any web host.

    The replays are taken in turn for each bot: its latest loss, win and forfeit, then the ones
    before. Running it again brings the folder up to date, and touches only the files it wrote.
    """
    from arena.web.report import write_report

    with options.database(db) as database, database.read() as session:
        written = write_report(session, folder, replays)
    print(
        f"Wrote {counted(written.files, 'file')}, with {counted(written.replays, 'replay')}: "
        "each bot's latest losses, wins and forfeits, in turn (--replays sets how many)."
    )
    print(printable(f"Open {written.index}"))
