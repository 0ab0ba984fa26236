"""`arena token …`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, TableFormat
from arena.errors import BadInput
from arena.text import counted

commands = Typer()


@commands.command()
def create(
    owner: Annotated[
        str | None, Argument(metavar="OWNER", help="A person or a team.", show_default=False)
    ] = None,
    class_list: Annotated[
        Path | None,
        Option(
            "--from", metavar="FILE", help="A CSV class list: print a CSV of new owners' tokens."
        ),
    ] = None,
    column: Annotated[
        str | None,
        Option(metavar="HEADING|N", help="The list's column of owners.  [default: a likely one]"),
    ] = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Print a new token. It is shown this once: only its hash is stored."""
    if owner is not None and class_list is None and column is None:
        _create_one(owner, db)
    elif owner is None and class_list is not None:
        _create_many(class_list, column, db)
    else:
        raise BadInput("Name one OWNER, or give a class list with --from FILE.")


@commands.command("list")
def list_(db: options.Db = DEFAULT_DB, style: options.Format = TableFormat.TABLE) -> None:
    """List the owners, how many working tokens each has, and their bots in play."""
    from arena.cli.render.output import Grid, print_result
    from arena.results.documents import timestamp
    from arena.store import entries, owners

    with options.database(db) as database, database.read() as session:
        everyone = owners.everyone(session)
        in_play = entries.on_ladder(session) + entries.in_final(session)
    found, rows = [], []
    for owner in everyone:
        bots = sorted({each.bot.name for each in in_play if each.owner_id == owner.id})
        created = timestamp(owner.created)
        found.append(
            {"owner": owner.name, "created": created, "tokens": owner.tokens, "bots": bots}
        )
        rows.append([owner.name, created[:10], owner.tokens or "revoked", ", ".join(bots)])
    print_result(
        style,
        found,
        Grid(["Owner", "Since", "Tokens", "Bots"], rows, words=["Owner", "Bots"]),
        above=[] if found else ["No tokens yet. Make one: arena token create OWNER"],
    )


@commands.command()
def revoke(
    owner: Annotated[str, Argument(metavar="OWNER", help="From `arena token list`.")],
    db: options.Db = DEFAULT_DB,
) -> None:
    """End all of an owner's tokens, and their streams. Their uploaded bot stays in play."""
    from arena.cli.render.output import note
    from arena.store import owners

    with options.database(db) as database, database.write() as session:
        count = owners.revoke(session, owner)
    note(f"Revoked {counted(count, 'token')}. To take a bot out of play too: arena bot retire NAME")


def _create_one(text: str, place: str) -> None:
    from arena.cli.render.output import note
    from arena.intake.class_list import owner_name
    from arena.intake.decoding import Misread
    from arena.store import owners

    try:
        name = owner_name(text)
    except Misread as error:
        raise BadInput(str(error)) from None
    if name.lower().endswith(".csv"):
        raise BadInput(
            f"For a class list, write: {options.command('token', 'create', '--from', text)}"
        )
    with options.database(place, writing=True) as db, db.write() as session:
        known = owners.find(session, name)
        others = sum(
            each.tokens for each in owners.everyone(session) if known and each.id == known.id
        )
        token = owners.issue(session, name)
    print(token)
    if known and others:
        revoke_all = options.command("token", "revoke", known.name, db=place)
        note(f"{known.name} now has {others + 1} tokens that work. To end them all: {revoke_all}")


def _create_many(path: Path, column: str | None, place: str) -> None:
    import sys

    from arena.cli.render.output import Grid, note, print_result
    from arena.intake.class_list import MAX_BYTES, read_class_list
    from arena.intake.decoding import Misread
    from arena.store import owners

    try:
        with path.open("rb") as file:
            found = read_class_list(file.read(MAX_BYTES + 1), column)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except Misread as error:
        raise BadInput(f"{path} {error}") from None
    for line in found.notes:
        note(line)
    with options.database(place, writing=True) as db, db.write() as session:
        new = [name for name in found.owners if owners.find(session, name) is None]
        rows = [[name, owners.issue(session, name)] for name in new]
        # Before the commit: tokens that could not be printed would be of no use to anybody.
        print_result(TableFormat.CSV, None, Grid(["owner", "token"], rows))
        sys.stdout.flush()
    known = len(found.owners) - len(new)
    note(f"Made {counted(len(new), 'token')}." + f" Owners already known: {known}." * bool(known))
