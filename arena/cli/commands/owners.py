"""`arena token …` and `arena submissions …`: who may enter a hosted competition, and when."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated

from sqlmodel import Session
from typer import Argument, Option

from arena.cli.options import DEFAULT_DB, Db, Format, Style, command, opened, reading
from arena.cli.render.output import Grid, note, print_result
from arena.errors import BadInput
from arena.intake.class_list import from_file, owner_name, read_class_list
from arena.intake.decoding import Misread
from arena.model.moments import parse_moment, show_moment
from arena.results.documents import Document, Timestamp
from arena.store import competition, owners
from arena.store.schema import Owner
from arena.text import counted

_TIMES = "Such as '2027-01-15 23:59', in this machine's zone unless +01:00 or Europe/Rome follows."


class Holder(Document):
    owner: str
    created: Timestamp
    tokens: int
    bots: list[str]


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
    if owner is not None and class_list is None and column is None:
        _create_one(owner, db)
    elif owner is None and class_list is not None:
        _create_many(class_list, column, db)
    else:
        raise BadInput("Name one OWNER, or give a class list with --from FILE.")


def list_(db: Db = DEFAULT_DB, style: Format = Style.TABLE) -> None:
    with reading(db) as session:
        everyone = owners.everyone(session)
        tokens = Counter(owners.working_tokens(session).values())
        in_play = competition.on_ladder(session) + competition.in_final(session)
    found = [
        Holder.of(
            owner,
            owner=owner.name,
            tokens=tokens[owner.id],
            bots=sorted({each.name for each in in_play if each.owner_id == owner.id}),
        )
        for owner in everyone
    ]
    rows = [[o.owner, f"{o.created:%F}", o.tokens or "revoked", ", ".join(o.bots)] for o in found]
    print_result(
        style,
        found,
        Grid(["Owner", "Since", "Tokens", "Bots"], rows, words=["Owner", "Bots"]),
        above=[] if found else ["No tokens yet. Make one: arena token create OWNER"],
    )


def revoke(
    owner: Annotated[str, Argument(metavar="OWNER", help="From `arena token list`.")],
    db: Db = DEFAULT_DB,
) -> None:
    with opened(db) as database, database.write() as session:
        count = owners.revoke(session, owner)
    note(f"Revoked {counted(count, 'token')}. To take a bot out of play too: arena bot retire NAME")


def _create_one(text: str, place: str) -> None:
    try:
        name = owner_name(text)
    except Misread as error:
        raise BadInput(str(error)) from None
    if name.lower().endswith(".csv"):
        raise BadInput(f"For a class list, write: {command('token', 'create', '--from', text)}")
    with opened(place, writing=True) as db, db.write() as session:
        token, working = owners.issue(session, name), owners.working_tokens(session)
        holder = owners.holder(session, token)
    print(token)
    if holder and (count := Counter(working.values())[holder.id]) > 1:
        revoke_all = command("token", "revoke", holder.name, db=place)
        note(f"{holder.name} now has {count} tokens that work. To end them all: {revoke_all}")


def _create_many(path: Path, column: str | None, place: str) -> None:
    found = from_file(read_class_list, path, column)
    for line in found.notes:
        note(line)
    with opened(place, writing=True) as db, db.write() as session:
        new = [name for name in found.owners if owners.find(session, name) is None]
        rows = [[name, owners.issue(session, name)] for name in new]
        # Before the commit: tokens that could not be printed would be of no use to anybody.
        print_result(Style.CSV, None, Grid(["owner", "token"], rows))
        sys.stdout.flush()
    known = len(found.owners) - len(new)
    note(f"Made {counted(len(new), 'token')}." + f" Owners already known: {known}." * bool(known))


def close(
    at: Annotated[
        str | None, Option(metavar="TIME", help=f"Close them then, not now. {_TIMES}")
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    when = None if at is None else _moment("--at", at)
    with _hosted(db) as (session, place):
        if when or not competition.is_closed(session):  # a time that has passed stands
            competition.set_closed(session, True, when)
        lines = [f"Submissions {_state(session)} in {place}"]
        for owner, until in competition.extensions(session).items():
            lines.append(f"{owner} has an extension until {show_moment(until)}.")
        if (pending := competition.pending(session)) and competition.is_closed(session):
            lines.append(
                f"Sent in time, and still being checked: {counted(pending, 'upload')}. "
                "Before the final, run this again until there is none."
            )
    note("\n".join(lines))


def open_(
    owner: Annotated[
        str | None, Option(metavar="NAME", help="Give only this owner an extension.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help=f"When the extension ends. {_TIMES}")
    ] = None,
    db: Db = DEFAULT_DB,
) -> None:
    if (owner is None) != (until is None):
        raise BadInput(
            "An extension needs both --owner NAME and --until TIME. To move the closing time for "
            "everybody: arena submissions close --at TIME"
        )
    with _hosted(db) as (session, place):
        if owner is None or until is None:
            competition.set_closed(session, False)
            line = f"Submissions {_state(session)} in {place}"
        else:
            found = owners.named(session, owner)
            competition.extend(session, found, _moment("--until", until))
            line = f"For {found.name}, submissions {_state(session, found)} in {place}"
            if competition.is_closed(session, found):
                line += "\nWarning: that time has passed, so it extends nothing."
    note(line)


@contextlib.contextmanager
def _hosted(place: str) -> Iterator[tuple[Session, str]]:
    """A transaction on the database of a competition, and where that is."""
    with opened(place) as db, db.write() as session:
        if not owners.everyone(session):
            raise BadInput("This database has no owners. Is --db the one that `arena serve` uses?")
        yield session, db.location


def _state(session: Session, owner: Owner | None = None) -> str:
    if (when := competition.closing_time(session, owner)) is None:
        return "are open, with no closing time,"
    closed = competition.is_closed(session, owner)
    return f"{'are closed, since' if closed else 'close at'} {show_moment(when)},"


def _moment(flag: str, text: str) -> datetime:
    try:
        return parse_moment(text)
    except ValueError as error:
        raise BadInput(f"{flag} {error}.") from None
