"""`arena bot list` and `logs`: the bots that are stored."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

from typer import Argument, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, PlainFormat, TableFormat
from arena.errors import BadInput, did_you_mean

commands = Typer()
BotName = Annotated[str, Argument(metavar="NAME", help="From `arena bot list`.")]


@commands.command("list")
def list_(db: options.Db = DEFAULT_DB, style: options.Format = TableFormat.TABLE) -> None:
    """List the stored bots, each with its current version."""
    from arena.bots.snapshot import BUILT_IN
    from arena.cli.output import Grid, print_result
    from arena.records import short_version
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
    db: options.Db = DEFAULT_DB,
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Show what a bot printed in its latest tournament."""
    from arena.cli.output import note, print_json
    from arena.store import bots, tournaments

    with options.database(db) as database, database.read() as session:
        if tournament is not None:
            tournaments.load(session, tournament)
        found = bots.latest_log(session, name, tournament)
        if found is None:
            where = "any tournament" if tournament is None else f"tournament {tournament}"
            others = set(bots.entrant_names(session)) - {name}
            raise BadInput(f"No bot called '{name}' entered {where}.{did_you_mean(name, others)}")
    number, text = found
    if style is PlainFormat.JSON:
        print_json({"bot": name, "tournament": number, "output": text})
    elif text:
        print(text.rstrip("\n"))
    else:
        note(f"{name} printed nothing in tournament {number}.")
