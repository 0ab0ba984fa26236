"""Which owner has which name, and which of their bots are in play."""

from __future__ import annotations

import time
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.model.games import Entrant, Snapshot
from arena.store import bots, schema
from arena.store.owners import Owner, key_of


@dataclass(frozen=True)
class Entry:
    """A name that has an owner. `name` is spelled as it first was."""

    name: str
    owner_id: int
    barred: bool


@dataclass(frozen=True)
class Entered:
    """An owner's version, and when it was last submitted."""

    bot: Entrant
    owner_id: int
    entered: float


def find(session: Session, name: str) -> Entry | None:
    row = session.get(schema.Entry, key_of(name))
    return Entry(row.name, row.owner_id, row.barred) if row else None


def on_ladder(session: Session) -> list[Entered]:
    """The current version of each owner's bot that is in play."""
    version, entry = schema.Version, schema.Entry
    latest = (
        select(version.name, func.max(version.entered).label("entered"))
        .group_by(col(version.name))
        .subquery()
    )
    query = (
        select(version)
        .join(latest, (latest.c.name == version.name) & (latest.c.entered == version.entered))
        .join(entry, col(entry.name) == version.name)
        .where(entry.placed, ~col(entry.barred))
    )
    return [_entered(row) for row in session.exec(query)]


def in_final(session: Session) -> list[Entered]:
    """Each owner's last upload, even if a remote bot has its place on the ladder."""
    query = (
        select(schema.Version)
        .join(schema.Entry, col(schema.Entry.upload_id) == schema.Version.id)
        .where(~col(schema.Entry.barred))
    )
    return [_entered(row) for row in session.exec(query)]


def place(session: Session, owner: Owner, bot: Snapshot, places: int) -> list[str]:
    """Put a version in play, and return the bots that leave the ladder to make room for it."""
    version = bots.keep(session, bot)
    # It must come last even if the clock has been set back.
    last = session.exec(select(func.max(schema.Version.entered))).one()
    version.owner_id, version.entered = owner.id, max(time.time(), last + 0.001)
    key = key_of(bot.name)
    entry = session.get(schema.Entry, key) or schema.Entry(
        key=key, name=bot.name, owner_id=owner.id
    )
    entry.placed, entry.barred = True, False
    if not bot.remote:
        entry.upload_id = version.id
    session.add(entry)
    bots.set_retired(session, bot.name, False)

    query = select(schema.Version.name, func.max(schema.Version.entered))
    query = query.where(schema.Version.owner_id == owner.id).group_by(col(schema.Version.name))
    entered = dict(session.exec(query).all())
    owned = session.exec(select(schema.Entry).filter_by(owner_id=owner.id))
    others = [other for other in owned if other.key != key]
    others.sort(key=lambda other: (other.barred, -entered[other.name]))
    if not bot.remote:
        for other in [other for other in others if other.upload_id][places - 1 :]:
            other.upload_id = None
    displaced = [other for other in others if other.placed][places - 1 :]
    for other in displaced:
        other.placed = False
        bots.set_retired(session, other.name, True)
    return [other.name for other in displaced if not other.barred]


def retire(session: Session, name: str, retired: bool) -> bool:
    """Take any stored bot out of play, or put it back. Returns whether it is now off the ladder.

    One that its owner has replaced in the meantime stays off.
    """
    if entry := session.exec(select(schema.Entry).filter_by(name=name)).first():
        entry.barred = retired
        retired = retired or not entry.placed
    bots.set_retired(session, name, retired)
    return retired


def is_stored(session: Session, owner: Owner, bot: Snapshot) -> bool:
    query = select(schema.Version).filter_by(name=bot.name, digest=bot.digest, owner_id=owner.id)
    return session.exec(query).first() is not None


def stored_bytes(session: Session, owner: Owner) -> dict[str, int]:
    """The size of each of an owner's versions, by digest."""
    file = schema.BotFile
    digests = select(schema.Version.digest).where(schema.Version.owner_id == owner.id)
    query = (
        select(file.digest, func.sum(func.length(file.content) + func.length(file.path)))
        .where(col(file.digest).in_(digests))
        .group_by(col(file.digest))
    )
    return {digest: int(size) for digest, size in session.exec(query)}


def _entered(row: schema.Version) -> Entered:
    assert row.owner_id is not None
    return Entered(Entrant(row.name, row.digest, row.remote), row.owner_id, row.entered)
