"""`arena bot list`, `logs` and `retire`: the bots that are stored."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.commands.submit import Server
from arena.cli.options import DEFAULT_DB, PlainFormat, TableFormat
from arena.errors import BadInput, did_you_mean
from arena.text import printable

commands = Typer()
BotName = Annotated[str, Argument(metavar="NAME", help="From `arena bot list`.")]


@commands.command("list")
def list_(db: options.Db = DEFAULT_DB, style: options.Format = TableFormat.TABLE) -> None:
    """List the stored bots, each with its current version."""
    from arena.cli.render.output import Grid, print_result
    from arena.intake.snapshot import BUILT_IN
    from arena.model.games import short_version
    from arena.results.documents import timestamp
    from arena.store import bots

    with options.database(db) as database, database.read() as session:
        versions = bots.versions(session)
    counts = Counter(version.name for version in versions)
    found = [
        {
            "bot": each.name,
            "version": short_version(each.digest),
            "versions": counts[each.name],
            "created": timestamp(each.created),
            "remote": each.remote,
            "retired": each.retired,
        }
        for each in versions
        if each.current
    ]
    rows = [
        [
            each["bot"],
            each["version"],
            each["versions"],
            str(each["created"])[:10],
            ", ".join(state for state in ("remote", "retired") if each[state]),
        ]
        for each in found
    ]
    print_result(
        style,
        found,
        Grid(["Bot", "Version", "Versions", "Stored", "Note"], rows, words=["Bot", "Note"]),
        above=[] if found else ["No bots are stored yet. A tournament stores those that enter it."],
        below=[f"Built in: {', '.join(BUILT_IN)}"],
    )


@commands.command()
def logs(
    name: BotName,
    tournament: options.InTournament = None,
    server: Server = None,
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Show what a bot printed in its latest tournament."""
    from arena.cli.render.output import note, print_json

    if server is None:
        number, text = _stored_log(db, name, tournament)
    else:
        from arena.server.client import fetch_log

        number, text = fetch_log(server, name, tournament)
    if style is PlainFormat.JSON:
        print_json({"bot": name, "tournament": number, "output": text})
    elif text:
        print(printable(text).rstrip("\n"))
    else:
        note(f"{name} printed nothing in tournament {number}.")


@commands.command()
def retire(
    name: BotName,
    undo: Annotated[bool, Option("--undo", help="Put it back.")] = False,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Take a bot off the ladder, and out of any final. Its games are kept."""
    from arena.cli.render.output import note
    from arena.intake.snapshot import BUILT_IN, built_in
    from arena.store import bots, entries

    with options.database(db, writing=name in BUILT_IN) as database, database.write() as session:
        names = {version.name for version in bots.versions(session)}
        if name in BUILT_IN and name not in names:
            bots.keep(session, built_in(name))
        elif name not in names:
            hint = did_you_mean(name, names)
            raise BadInput(f"There is no stored bot '{name}'.{hint} See: arena bot list")
        retired = entries.retire(session, name, not undo)
    if not undo:
        back = options.command("bot", "retire", "--undo", name, db=db)
        note(f"{name} is retired. To put it back: {back}")
    else:
        note(f"{name} stays off: its owner has replaced it." if retired else f"{name} is back.")


def _stored_log(db: str, name: str, tournament: int | None) -> tuple[int, str]:
    from arena.store import bots, tournaments

    with options.database(db) as database, database.read() as session:
        if tournament is not None:
            tournaments.load(session, tournament)
        found = bots.latest_log(session, name, tournament)
        if found is None:
            where = "any tournament" if tournament is None else f"tournament {tournament}"
            others = set(bots.entrant_names(session)) - {name}
            raise BadInput(f"No bot called '{name}' entered {where}.{did_you_mean(name, others)}")
    return found
