"""What a hosted competition remembers across restarts: attempts, closure and open rounds."""

from __future__ import annotations

import time

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from arena.store import schema
from arena.store.owners import Owner


def is_closed(session: Session) -> bool:
    return session.exec(select(schema.Closure)).first() is not None


def set_closed(session: Session, closed: bool) -> None:
    session.connection().execute(delete(schema.Closure))
    if closed:
        session.add(schema.Closure(created=time.time()))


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


def settle(session: Session, attempt: int | None = None) -> None:
    """Mark an attempt, or all of them, as no longer waiting for its check."""
    query = update(schema.Submission).filter_by(pending=True).values(pending=False)
    session.connection().execute(query if attempt is None else query.filter_by(id=attempt))


def open_round(session: Session, seed: str) -> None:
    """Call this before the tournament is stored, so that a crash cannot leave it unmarked."""
    unfinished = select(schema.Tournament.seed).where(col(schema.Tournament.finished).is_(None))
    over = col(schema.LadderRound.seed).not_in(unfinished)
    session.connection().execute(delete(schema.LadderRound).where(over))
    session.add(schema.LadderRound(seed=seed))


def unfinished_rounds(session: Session) -> list[int]:
    """The ids of the ladder's own tournaments that have yet to finish."""
    tournament = schema.Tournament
    query = select(tournament.id).where(
        col(tournament.finished).is_(None),
        col(tournament.seed).in_(select(schema.LadderRound.seed)),
    )
    return sorted(session.exec(query))
