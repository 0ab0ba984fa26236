"""The record of exclusions and disqualifications. One that is undone stays in it."""

import time
from collections.abc import Collection
from dataclasses import asdict
from datetime import UTC, datetime

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from arena.model import Correction
from arena.store import schema
from arena_sdk.rules import Rules

_IN_FORCE = col(schema.CorrectionRow.undone).is_(None)
EXCLUDED = select(schema.CorrectionRow.tournament_id).where(
    _IN_FORCE, col(schema.CorrectionRow.bot).is_(None)
)
"""A subquery of tournaments' ids."""
_OF_TOURNAMENTS = (
    select(schema.CorrectionRow)
    .where(col(schema.CorrectionRow.tournament_id).in_(bindparam("ids", expanding=True)))
    .order_by(col(schema.CorrectionRow.id))
)


def make(session: Session, tournament: int, bot: str | None = None, reason: str = "") -> None:
    row = schema.CorrectionRow(
        tournament_id=tournament, bot=bot, reason=reason, created=time.time()
    )
    session.add(row)


def undo(session: Session, tournament: int, bot: str | None = None) -> None:
    query = select(schema.CorrectionRow).filter_by(tournament_id=tournament, bot=bot)
    for row in session.exec(query.where(_IN_FORCE)):
        row.undone = time.time()


def settle_current(session: Session, versions: Collection[int]) -> None:
    """Date each by the last tournament that it entered and that counts. Owners date their own."""
    version, entrant, tournament = schema.VersionRow, schema.EntrantRow, schema.TournamentRow
    unowned = col(version.name).not_in(select(schema.Entry.name))
    last = select(func.max(tournament.created)).join_from(entrant, tournament)
    last = last.where(schema.IS_PUBLIC, ~col(entrant.carried), col(tournament.id).not_in(EXCLUDED))
    for row in session.exec(select(version).where(col(version.id).in_(versions), unowned)).all():
        row.entered = session.exec(last.where(entrant.version_id == row.id)).one() or 0


def of(session: Session, tournaments: Collection[int]) -> list[Correction]:
    """Oldest first, with those that were undone."""
    rows = session.exec(_OF_TOURNAMENTS, params={"ids": list(tournaments)})
    return [_correction(row) for row in rows]


def on_ladder(session: Session, rules: Rules | None) -> list[Correction]:
    """Those in force, oldest first. With no `rules`, those of every ladder."""
    query = select(schema.CorrectionRow).join(schema.TournamentRow)
    query = query.filter_by(**asdict(rules)) if rules else query
    query = query.where(_IN_FORCE, schema.IS_PUBLIC).order_by(col(schema.CorrectionRow.id))
    return [_correction(row) for row in session.exec(query)]


def _correction(row: schema.CorrectionRow) -> Correction:
    undone = None if row.undone is None else datetime.fromtimestamp(row.undone, UTC)
    created = datetime.fromtimestamp(row.created, UTC)
    return Correction(row.tournament_id, row.bot, row.reason, created, undone)
