"""`arena token …` and `arena submissions …`: who may enter a hosted competition, and when."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import DEFAULT_DB, Db, Format, Style
from arena.cli.render.output import Grid, print_result
from arena.competition import deadlines, tokens
from arena.errors import BadInput
from arena.notes import note
from arena.shell import command
from arena.store import owners
from arena.store.opening import changing, reading
from arena.text import counted

_TIMES = "17:00 (today) or '2027-01-15 23:59'; in local time, unless +01:00 or Europe/Rome follows."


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
    db: Db = DEFAULT_DB,
) -> None:
    """In a class list, it looks for a column of owners, user names, names, teams, emails or ids."""
    if owner is not None and class_list is None and column is None:
        print(tokens.issue_one(db, owner))
    elif owner is None and class_list is not None:
        tokens.issue_many(db, class_list, column, _print_tokens)
    else:
        raise BadInput("Name one OWNER, or give a class list with --from FILE.")


def list_(db: Db = DEFAULT_DB, style: Format = Style.TABLE) -> None:
    with reading(db) as session:
        found = tokens.holders(session)
    rows = [[o.owner, f"{o.created:%F}", o.tokens or "revoked", ", ".join(o.bots)] for o in found]
    first = command("token", "create", "OWNER", db=db)
    print_result(
        style,
        found,
        Grid(["Owner", "Since", "Tokens", "Bots"], rows, words=["Owner", "Bots"]),
        above=[] if found else [f"No tokens yet. Make one: {first}"],
    )


def revoke(
    owner: Annotated[str, Argument(metavar="OWNER", help="From `arena token list`.")],
    db: Db = DEFAULT_DB,
) -> None:
    with changing(db) as session:
        count = owners.revoke(session, owner)
    retire = command("bot", "retire", "NAME", db=db)
    note(f"Revoked {counted(count, 'token')}. To take a bot out of play too: {retire}")


def _print_tokens(by_owner: dict[str, str]) -> None:
    print_result(Style.CSV, None, Grid(["owner", "token"], list(by_owner.items())))
    sys.stdout.flush()


def close(
    at: Annotated[
        str | None, Option(metavar="TIME", help=f"Close them then, not now. {_TIMES}")
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    note(deadlines.close(db, at))


def open_(
    owner: Annotated[
        str | None, Option(metavar="NAME", help="Give only this owner an extension.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help=f"When the extension ends. {_TIMES}")
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    note(deadlines.reopen(db, owner, until))
