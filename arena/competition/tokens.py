"""The owners of a hosted competition, and handing out their tokens."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from sqlmodel import Session

from arena.classes.class_list import from_file, read_class_list
from arena.classes.rows import owner_name
from arena.errors import BadInput
from arena.notes import note
from arena.shell import command
from arena.standings.documents import Document, Timestamp
from arena.store import competition, owners
from arena.store.opening import opened
from arena.text import counted
from arena.textfiles.decoding import Misread
from arena.textfiles.private import make_output_private


class Holder(Document):
    owner: str
    created: Timestamp
    tokens: int
    bots: list[str]


def holders(session: Session) -> list[Holder]:
    tokens = Counter(owners.working_tokens(session).values())
    in_play = competition.on_ladder(session) + competition.in_final(session)
    return [
        Holder.of(
            owner,
            owner=owner.name,
            tokens=tokens[owner.id],
            bots=sorted({each.name for each in in_play if each.owner_id == owner.id}),
        )
        for owner in owners.everyone(session)
    ]


def issue_one(place: str, text: str) -> str:
    try:
        name = owner_name(text)
    except Misread as error:
        raise BadInput(str(error)) from None
    if name.lower().endswith(".csv"):
        raise BadInput(
            f"For a class list, write: {command('token', 'create', '--from', text, db=place)}"
        )
    make_output_private()
    with opened(place, writing=True) as db, db.write() as session:
        token, working = owners.issue(session, name), owners.working_tokens(session)
        holder = owners.holder(session, token)
    if holder and (count := Counter(working.values())[holder.id]) > 1:
        revoke_all = command("token", "revoke", holder.name, db=place)
        note(f"{holder.name} now has {count} tokens that work. To end them all: {revoke_all}")
    return token


def issue_many(
    place: str, path: Path, column: str | None, hand_out: Callable[[dict[str, str]], None]
) -> None:
    """A token for each new owner of a class list. If `hand_out` fails, none is stored."""
    found = from_file(read_class_list, path, column)
    for line in found.notes:
        note(line)
    make_output_private()
    with opened(place, writing=True) as db, db.write() as session:
        new = [name for name in found.owners if owners.find(session, name) is None]
        hand_out({name: owners.issue(session, name) for name in new})
    known = len(found.owners) - len(new)
    note(f"Made {counted(len(new), 'token')}." + f" Owners already known: {known}." * bool(known))
