"""`arena bot list`, `logs`, `source` and `retire`: the bots that are stored."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.builtins.bots import BUILT_IN
from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    InTournament,
    PlainStyle,
    Server,
    Style,
    TextOrJson,
)
from arena.cli.render.output import Grid, print_json, print_result, say
from arena.competition import stored_bots
from arena.model import short_version
from arena.notes import note
from arena.server import client
from arena.shell import command
from arena.store.opening import changing, opened, reading
from arena.text import counted

BotName = Annotated[str, Argument(metavar="NAME", help="From `arena bot list`.")]


def list_(db: Db = DEFAULT_DB, style: Format = Style.TABLE) -> None:
    with reading(db) as session:
        found = stored_bots.current_bots(session)
    notes = [", ".join(["remote"] * b.remote + ["retired"] * b.retired) for b in found]
    rows = [
        [b.bot, b.version, b.versions, f"{b.created:%F}", n]
        for b, n in zip(found, notes, strict=True)
    ]
    print_result(
        style,
        found,
        Grid(["Bot", "Version", "Versions", "Stored", "Note"], rows, words=["Bot", "Note"]),
        above=[] if found else ["No bots are stored yet. A tournament stores those that enter it."],
        below=[f"Built in: {', '.join(BUILT_IN)}"],
    )


def logs(
    name: BotName,
    tournament: InTournament = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    if server is None:
        with reading(db) as session:
            log = stored_bots.latest_log(session, name, tournament)
    else:
        log = client.fetch_log(server, name, tournament)
    if style is PlainStyle.JSON:
        print_json(log)
    elif log.output:
        say(log.output.rstrip("\n"))
    else:
        note(f"{name} printed nothing in tournament {log.tournament}.")


def source(
    name: BotName,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    version: Annotated[
        str | None,
        Option(metavar="V", help="The start of a version's hash.  [default: the current one]"),
    ] = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Nothing is run."""
    if server is None:
        with opened(db) as database, database.read() as session:
            bot = stored_bots.stored_source(session, name, version)
    else:
        bot = client.fetch_source(server, name, version)
    stored_bots.write_source(bot, folder)
    count = counted(len(bot.files), "file")
    say(f"Wrote version {short_version(bot.digest)} of {bot.name} to {folder}: {count}.")


def retire(
    name: BotName,
    undo: Annotated[bool, Option("--undo", help="Put it back.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Its games are kept."""
    with changing(db) as session:
        retired = stored_bots.retire(session, name, not undo)
    if not undo:
        note(
            f"{name} is retired. To put it back: {command('bot', 'retire', '--undo', name, db=db)}"
        )
    else:
        note(f"{name} stays off: its owner has replaced it." if retired else f"{name} is back.")
