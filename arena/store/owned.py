"""Reads what is an owner's to see: their own versions' games and output, in finished tournaments.

It goes by version, not by name: the organiser may run a bot of their own under any name.
"""

from __future__ import annotations

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.store import bots, schema
from arena.store.owners import Owner


def game_ids(
    session: Session,
    owner: Owner,
    bot: str | None,
    tournament: int | None,
    faults: bool,
    limit: int,
) -> list[int]:
    """Newest tournament first. With `faults`, those in which the owner's bot faulted."""
    source = schema.Fault if faults else schema.Seat
    newest = col(schema.Entrant.tournament_id)
    query = select(source.game_id, newest).distinct().join_from(source, schema.Entrant)
    query = query.where(col(source.entrant_id).in_(_entrants(owner, bot, tournament)))
    rows = session.exec(query.order_by(newest.desc(), col(source.game_id)).limit(limit))
    return [game_id for game_id, _ in rows]


def seats(session: Session, owner: Owner, ids: list[int]) -> dict[int, set[int]]:
    """The owner's seats, in those of the games that have any."""
    query = select(schema.Seat.game_id, schema.Seat.seat).where(
        col(schema.Seat.game_id).in_(ids), col(schema.Seat.entrant_id).in_(_entrants(owner))
    )
    found: dict[int, set[int]] = {}
    for game_id, seat in session.exec(query):
        found.setdefault(game_id, set()).add(seat)
    return found


def latest_log(
    session: Session, owner: Owner, bot: str, tournament: int | None
) -> tuple[int, str] | None:
    """A tournament that `bot` entered, the latest unless one is given, and what it printed."""
    return bots.last_log(session, _entrants(owner, bot, tournament))


def _entrants(
    owner: Owner, bot: str | None = None, tournament: int | None = None
) -> SelectOfScalar[int]:
    query = (
        select(schema.Entrant.id)
        .join(schema.Version)
        .join(schema.Tournament, col(schema.Tournament.id) == schema.Entrant.tournament_id)
        .where(schema.Version.owner_id == owner.id, col(schema.Tournament.finished).is_not(None))
        .correlate(None)
    )
    if bot is not None:
        query = query.where(schema.Version.name == bot)
    if tournament is not None:
        query = query.where(schema.Tournament.id == tournament)
    return query
