"""What a tournament that grades keeps besides its games, and each student's part of those."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import case, func
from sqlmodel import Session, col, select

from arena.errors import Missing
from arena.store import schema
from arena.store.schema import select_columns
from arena.store.tournaments import StoredTournament


def save_assignment(session: Session, tournament: int, document: dict[str, Any]) -> None:
    session.add(schema.AssignmentRow(tournament_id=tournament, document=document))


def load_assignment(session: Session, tournament: int) -> dict[str, Any]:
    if (row := session.get(schema.AssignmentRow, tournament)) is None:
        raise Missing(f"Grading {tournament} was stopped as it began. Run `arena grade` again.")
    return row.document


def deal_scores(
    session: Session, tournament: StoredTournament, students: Iterable[str], deals: int
) -> dict[int, Counter[float]]:
    """By table, how many of the first `deals` its student won each share of the games of.

    A deal in which somebody else forfeited is left out, as that win was not the student's doing.
    """
    fault, own = schema.FaultRow, [tournament.entrant_ids[name] for name in students]
    others = list(set(tournament.entrant_ids.values()).difference(own))
    seat, plan, players = schema.SeatRow, tournament.plan, tournament.rules.players
    slot = ((col(seat.game_id) - tournament.first_game) // players).label("slot")
    forfeited = select_columns((col(fault.game_id) - tournament.first_game) // players).where(
        col(fault.entrant_id).in_(others)
    )
    whole_deals = (
        select_columns(slot, func.sum(case((col(seat.rank) == 1, 1), else_=0)).label("wins"))
        .where(col(seat.entrant_id).in_(own))
        .where(seat.game_id < tournament.first_game + plan.position(deals, 0, 0))
        .group_by("slot")
        .having(func.count() == players)
        .subquery()
    )
    table = (whole_deals.c.slot % (len(plan.tables) or 1)).label("number")
    query = select_columns(table, whole_deals.c.wins, func.count()).group_by("number", "wins")
    query = query.where(whole_deals.c.slot.not_in(forfeited))
    scores: dict[int, Counter[float]] = defaultdict(Counter)
    for number, wins, count in session.connection().execute(query):
        scores[int(number)][int(wins) / players] = count
    return scores


def count_games(session: Session, entrant: int) -> int:
    return session.exec(select(func.count()).where(schema.SeatRow.entrant_id == entrant)).one()


def first_games(session: Session, entrant: int, limit: int, *, lost: bool = False) -> list[int]:
    seat = schema.SeatRow
    query = select(seat.game_id).where(seat.entrant_id == entrant, seat.rank > int(lost))
    return list(session.exec(query.order_by(col(seat.game_id)).limit(limit)))


def faults(session: Session, entrant: int) -> list[tuple[int, str, str]]:
    """The game, kind and message of each."""
    fault = schema.FaultRow
    query = select(fault.game_id, fault.kind, fault.message).where(fault.entrant_id == entrant)
    return list(session.exec(query.order_by(col(fault.game_id))))
