"""`arena bot list`, `logs`, `source` and `retire`: the bots that are stored."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    InTournament,
    PlainStyle,
    Server,
    Style,
    TextOrJson,
    command,
    opened,
    reading,
)
from arena.cli.render.output import Grid, note, print_json, print_result, say
from arena.competition.sources import stored_source, write_source
from arena.errors import BadInput, did_you_mean
from arena.intake.snapshot import BUILT_IN, NASH, built_in
from arena.model import short_version
from arena.results.profiles import Log, StoredBot
from arena.server import client
from arena.store import bots, competition
from arena.text import counted

BotName = Annotated[str, Argument(metavar="NAME", help="From `arena bot list`.")]


def list_(db: Db = DEFAULT_DB, style: Format = Style.TABLE) -> None:
    with reading(db) as session:
        versions = bots.versions(session)
    counts = Counter(version.name for version in versions)
    found = [StoredBot.of(v, bot=v.name, versions=counts[v.name]) for v in versions if v.current]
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
        below=[f"Built in: {', '.join(BUILT_IN)}, {NASH}"],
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
            bots.check_entered(session, name, tournament)
            number, text = bots.latest_log(session, name, tournament) or (0, "")
    else:
        number, text = client.fetch_log(server, name, tournament)
    if style is PlainStyle.JSON:
        print_json(Log(bot=name, tournament=number, output=text))
    elif text:
        say(text.rstrip("\n"))
    else:
        note(f"{name} printed nothing in tournament {number}.")


def source(
    name: BotName,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    version: Annotated[
        str | None,
        Option(metavar="V", help="The start of a version's hash.  [default: the current one]"),
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Nothing is run."""
    with opened(db) as database, database.read() as session:
        bot = stored_source(session, name, version)
    write_source(bot, folder)
    count = counted(len(bot.files), "file")
    say(f"Wrote version {short_version(bot.digest)} of {bot.name} to {folder}: {count}.")


def retire(
    name: BotName,
    undo: Annotated[bool, Option("--undo", help="Put it back.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Its games are kept."""
    with opened(db) as database, database.write() as session:
        names = {version.name for version in bots.versions(session)}
        if name in (*BUILT_IN, NASH) and name not in names:
            bots.keep(session, built_in(name))
        elif name not in names:
            hint = did_you_mean(name, names)
            raise BadInput(f"There is no stored bot '{name}'.{hint} See: arena bot list")
        retired = competition.retire(session, name, not undo)
    if not undo:
        note(
            f"{name} is retired. To put it back: {command('bot', 'retire', '--undo', name, db=db)}"
        )
    else:
        note(f"{name} stays off: its owner has replaced it." if retired else f"{name} is back.")
