"""What a hosted competition remembers: who has which name and bot in play, attempts and closure."""

import time
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.model import Snapshot
from arena.model.reasons import Rejection
from arena.store import bots, ladders, schema
from arena.store.schema import Owner
from arena.text import key_of


def find(session: Session, name: str) -> schema.Entry | None:
    return session.get(schema.Entry, key_of(name))


def on_ladder(session: Session) -> list[schema.VersionRow]:
    """The current version of each owner's bot that is in play."""
    return list(session.exec(_in_play()))


@cache
def _in_play() -> SelectOfScalar[schema.VersionRow]:
    version, entry = schema.VersionRow, schema.Entry
    latest = (
        select(version.name, func.max(version.entered).label("entered"))
        .group_by(col(version.name))
        .subquery()
    )
    return (
        select(version)
        .join(latest, (latest.c.name == version.name) & (latest.c.entered == version.entered))
        .join(entry, col(entry.name) == version.name)
        .where(entry.placed, ~col(entry.barred))
    )


def in_final(session: Session) -> list[schema.VersionRow]:
    """Each owner's last upload, even if a remote bot has its place on the ladder."""
    query = (
        select(schema.VersionRow)
        .join(schema.Entry, col(schema.Entry.upload_id) == schema.VersionRow.id)
        .where(~col(schema.Entry.barred))
    )
    return list(session.exec(query))


def place(session: Session, owner: Owner, bot: Snapshot, places: int) -> list[str]:
    """Put a version in play, and return the bots that leave the ladder to make room for it."""
    renamed = _rename(session, owner, bot)
    version = bots.keep(session, bot)
    # It must come last even if the clock has been set back.
    last = session.exec(select(func.max(schema.VersionRow.entered))).one()
    version.owner_id, version.entered = owner.id, max(time.time(), last + 0.001)
    key = key_of(bot.name)
    entry = session.get(schema.Entry, key) or schema.Entry(
        key=key, name=bot.name, owner_id=owner.id
    )
    entry.placed, entry.barred, entry.renamed = True, False, None
    if not bot.remote:
        entry.upload_id = version.id
    session.add(entry)
    bots.set_retired(session, bot.name, False)

    query = select(schema.VersionRow.name, func.max(schema.VersionRow.entered))
    query = query.where(schema.VersionRow.owner_id == owner.id).group_by(
        col(schema.VersionRow.name)
    )
    entered = dict(session.exec(query).all())
    owned = session.exec(select(schema.Entry).filter_by(owner_id=owner.id))
    others = [other for other in owned if other.key != key and not other.renamed]
    others.sort(key=lambda other: (other.barred, -entered[other.name]))
    if not bot.remote:
        for other in [other for other in others if other.upload_id][places - 1 :]:
            other.upload_id = None
    displaced = [other for other in others if other.placed][places - 1 :]
    for other in displaced:
        other.placed = False
        bots.set_retired(session, other.name, True)
    ladders.refresh(session)
    return [*renamed, *(other.name for other in displaced if not other.barred)]


def _rename(session: Session, owner: Owner, bot: Snapshot) -> list[str]:
    """Files that the owner has sent before take their games with them to a new name.

    If they are a bot's latest, so do its other versions, and its old name is returned.
    """
    query = select(schema.VersionRow).order_by(col(schema.VersionRow.entered))
    there = {each.digest for each in session.exec(query.filter_by(name=bot.name))}
    own = session.exec(query.filter_by(owner_id=owner.id, remote=False)).all()
    same = [each for each in own if each.digest == bot.digest]
    if not same or bot.digest in there:
        return []
    version, old = same[-1], same[-1].name
    history = session.exec(query.filter_by(owner_id=owner.id, name=old)).all()
    whole = version is history[-1]
    entry = session.get_one(schema.Entry, key_of(old))
    for each in history if whole else [version]:
        if each.digest not in there:
            each.name = bot.name
    if whole or entry.upload_id == version.id:
        entry.upload_id = None
    if not whole:
        return []
    left = [old] * (entry.placed and not entry.barred)
    entry.placed = False
    bots.set_retired(session, old, True)
    if all(each.name != old for each in history):
        for each_entry in [entry, *session.exec(select(schema.Entry).filter_by(renamed=old))]:
            each_entry.renamed = bot.name
    return left


def former_names(session: Session) -> dict[str, str]:
    """What each bot that was renamed is called now."""
    return {each.name: each.renamed for each in session.exec(select(schema.Entry)) if each.renamed}


def retire(session: Session, name: str, retired: bool) -> bool:
    """Take any stored bot out of play, or put it back. Returns whether it is now off the ladder.

    One that its owner has replaced in the meantime stays off.
    """
    if entry := session.exec(select(schema.Entry).filter_by(name=name)).first():
        entry.barred = retired
        retired = retired or not entry.placed
    bots.set_retired(session, name, retired)
    ladders.refresh(session)
    return retired


def is_stored(session: Session, owner: Owner, bot: Snapshot) -> bool:
    query = select(schema.VersionRow).filter_by(name=bot.name, digest=bot.digest, owner_id=owner.id)
    return session.exec(query).first() is not None


def versions_of(session: Session, owner: Owner) -> list[schema.VersionRow]:
    """With the one entered last first."""
    query = select(schema.VersionRow).filter_by(owner_id=owner.id)
    return list(session.exec(query.order_by(col(schema.VersionRow.entered).desc())))


def stored_bytes(session: Session, owner: Owner) -> dict[str, int]:
    """The size of each of an owner's versions, by digest."""
    file = schema.BotFile
    digests = select(schema.VersionRow.digest).where(schema.VersionRow.owner_id == owner.id)
    query = (
        select(file.digest, func.sum(func.length(file.content) + func.length(file.path)))
        .where(col(file.digest).in_(digests))
        .group_by(col(file.digest))
    )
    return {digest: int(size) for digest, size in session.exec(query)}


def closing_time(session: Session, owner: Owner | None = None) -> datetime | None:
    """When submissions close or closed, for all or for `owner`, in the organiser's time zone."""
    closure = session.exec(select(schema.Closure)).first()
    if closure is None:
        return None
    extension = session.get(schema.OwnDeadline, owner.id) if owner else None
    if extension and extension.until > closure.created:
        return _moment(extension.until, extension.utc_offset)
    return _moment(closure.created, closure.utc_offset)


def is_closed(session: Session, owner: Owner | None = None) -> bool:
    when = closing_time(session, owner)
    return when is not None and when <= datetime.now(UTC)


def set_closed(session: Session, closed: bool, at: datetime | None = None) -> None:
    """Close them `at` that time or now, or else open them. Extensions stay."""
    session.connection().execute(delete(schema.Closure))
    if closed:
        at = at or datetime.now().astimezone().replace(microsecond=0)
        session.add(schema.Closure(created=at.timestamp(), utc_offset=_offset(at)))


def extend(session: Session, owner: Owner, until: datetime) -> None:
    row = schema.OwnDeadline(owner_id=owner.id, until=until.timestamp(), utc_offset=_offset(until))
    session.merge(row)


def extensions(session: Session) -> dict[str, datetime]:
    """Those that have yet to end, by owner."""
    query = select(Owner, schema.OwnDeadline).join(schema.OwnDeadline).order_by(Owner.key)
    rows = session.exec(query.where(schema.OwnDeadline.until > time.time()))
    return {owner.name: _moment(each.until, each.utc_offset) for owner, each in rows}


def _offset(when: datetime) -> int:
    return int((when.utcoffset() or timedelta()).total_seconds())


def _moment(seconds: float, offset: int) -> datetime:
    return datetime.fromtimestamp(seconds, timezone(timedelta(seconds=offset)))


def attempts(session: Session, owner: Owner, since: float) -> list[float]:
    """When the owner has submitted, oldest first."""
    created = col(schema.Submission.created)
    query = select(created).where(schema.Submission.owner_id == owner.id, created > since)
    return list(session.exec(query.order_by(created)))


def note_attempt(session: Session, owner: Owner, pending: bool) -> int:
    row = schema.Submission(owner_id=owner.id, created=time.time(), pending=pending)
    session.add(row)
    session.flush()
    return row.id


def pending(session: Session) -> int:
    """How many uploads have arrived and have yet to be checked."""
    return session.exec(select(func.count()).where(col(schema.Submission.pending))).one()


def being_checked(session: Session) -> list[str]:
    """The owners of the uploads that are pending."""
    query = select(Owner.name).join(schema.Submission).where(col(schema.Submission.pending))
    return sorted(set(session.exec(query)))


def without_upload(session: Session) -> list[str]:
    """The owners who have no bot in the final, and none being checked."""
    present = {each.owner_id for each in in_final(session)}
    absent = session.exec(select(Owner.name).where(col(Owner.id).not_in(present)))
    return sorted(set(absent).difference(being_checked(session)))


def name_attempt(session: Session, attempt: int, name: str | None) -> None:
    session.connection().execute(update(schema.Submission).filter_by(id=attempt).values(name=name))


def settle(session: Session, rejection: Rejection | None, attempt: int | None = None) -> None:
    """Mark an attempt, or all of them, as no longer waiting for its check."""
    query = update(schema.Submission).filter_by(pending=True)
    query = query.values(pending=False, rejection=rejection and rejection.name)
    session.connection().execute(query if attempt is None else query.filter_by(id=attempt))


def mark_as_ladders(session: Session, seed: str) -> None:
    """Call this before the tournament is stored, so that a crash cannot leave it unmarked."""
    unfinished = select(schema.TournamentRow.seed).where(
        col(schema.TournamentRow.finished).is_(None)
    )
    over = col(schema.LadderSeed.seed).not_in(unfinished)
    session.connection().execute(delete(schema.LadderSeed).where(over))
    session.add(schema.LadderSeed(seed=seed))


def unfinished_on_ladder(session: Session) -> list[int]:
    """The ids of the ladder's own tournaments that have yet to finish."""
    tournament = schema.TournamentRow
    query = select(tournament.id).where(
        col(tournament.finished).is_(None),
        col(tournament.seed).in_(select(schema.LadderSeed.seed)),
    )
    return sorted(session.exec(query))
