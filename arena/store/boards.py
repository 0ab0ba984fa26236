"""Reads and writes the scores and tallies of tournaments and ladders."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import delete, insert
from sqlmodel import Session, SQLModel, col, select

from arena.model import Board, Score, Tally
from arena.store import schema
from arena_sdk.rules import Rules


def activities(session: Session, tournament_id: int) -> dict[int, tuple[int, float]]:
    """Each entrant's moves, and the seconds waited for them."""
    query = select(schema.Activity).join(schema.Entrant)
    rows = session.exec(query.where(schema.Entrant.tournament_id == tournament_id))
    return {row.entrant_id: (row.moves, row.seconds) for row in rows}


def tournament_board(session: Session, tournament_id: int) -> Board:
    standings = select(schema.Standing).join(schema.Entrant).order_by(col(schema.Entrant.id))
    tallies = select(schema.TournamentTally).filter_by(tournament_id=tournament_id)
    return Board(
        {
            row.entrant_id: _score(row)
            for row in session.exec(standings.where(schema.Entrant.tournament_id == tournament_id))
        },
        _tallies(session.exec(tallies)),
    )


def save_tournament_board(session: Session, tournament_id: int, board: Board) -> None:
    scores = [{"entrant_id": bot, **asdict(score)} for bot, score in board.scores.items()]
    _insert(session, schema.Standing, scores)
    _insert(session, schema.TournamentTally, _tally_rows(board, tournament_id=tournament_id))


def ladders(session: Session) -> list[schema.Ladder]:
    """The one that a tournament entered last comes first."""
    return list(session.exec(select(schema.Ladder).order_by(col(schema.Ladder.updated).desc())))


def enter_ladder(session: Session, rules: Rules) -> int:
    """The id of the ladder for `rules`, which is made if need be, and becomes the latest."""
    row = session.exec(select(schema.Ladder).filter_by(**asdict(rules))).first()
    row = row or schema.Ladder(**asdict(rules), updated=0)
    row.updated = time.time()
    session.add(row)
    session.flush()
    return row.id


def ladder_board(session: Session, ladder_id: int, among: Collection[int] | None = None) -> Board:
    """The whole board, or the part that only the versions `among` make up."""
    ratings = select(schema.Rating).filter_by(ladder_id=ladder_id)
    scores = {
        row.version_id: _score(row)
        for row in session.exec(ratings.order_by(col(schema.Rating.version_id)))
        if among is None or row.version_id in among
    }
    rows = session.exec(select(schema.LadderTally).filter_by(ladder_id=ladder_id))
    return Board(scores, _tallies(row for row in rows if scores.keys() >= set(_table(row.bots))))


def save_ladder_board(session: Session, ladder_id: int, board: Board) -> None:
    """Replace the rows that `board` has, and leave the others."""
    rating, tally = schema.Rating, schema.LadderTally
    scores = [
        {"ladder_id": ladder_id, "version_id": bot, **asdict(score)}
        for bot, score in board.scores.items()
    ]
    _replace(session, rating, rating.version_id, scores)
    _replace(session, tally, tally.bots, _tally_rows(board, ladder_id=ladder_id))


def counted_deals(session: Session, ladder_id: int, seed_hash: str) -> dict[str, int]:
    query = select(schema.CountedDeals).filter_by(ladder_id=ladder_id, seed_hash=seed_hash)
    return {row.seats: row.deals for row in session.exec(query)}


def save_counted_deals(
    session: Session, ladder_id: int, seed_hash: str, deals: Mapping[str, int]
) -> None:
    key = {"ladder_id": ladder_id, "seed_hash": seed_hash}
    session.connection().execute(delete(schema.CountedDeals).filter_by(**key))
    rows = [{**key, "seats": seats, "deals": count} for seats, count in deals.items()]
    _insert(session, schema.CountedDeals, rows)


def _score(row: schema.ScoreColumns) -> Score:
    return Score(**{field.name: getattr(row, field.name) for field in fields(Score)})


def _table(bots: str) -> tuple[int, ...]:
    return tuple(map(int, bots.split(",")))


def _tallies(
    rows: Iterable[schema.TournamentTally | schema.LadderTally],
) -> dict[tuple[int, ...], Tally]:
    """In an order of our own, since sums of floats depend on it, and collations differ."""
    return dict(sorted((_table(row.bots), Tally(**row.sums)) for row in rows))


def _tally_rows(board: Board, **owner: int) -> list[dict[str, Any]]:
    return [
        {**owner, "bots": ",".join(map(str, table)), "sums": vars(tally)}
        for table, tally in board.tallies.items()
    ]


def _insert(session: Session, table: type[SQLModel], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)


def _replace(session: Session, table: type[SQLModel], key: Any, rows: list[dict[str, Any]]) -> None:
    for start in range(0, len(rows), 1000):
        page = rows[start : start + 1000]
        stale = delete(table).filter_by(ladder_id=page[0]["ladder_id"])
        session.connection().execute(stale.where(key.in_([row[key.name] for row in page])))
        _insert(session, table, page)


def ladder_scores(session: Session, versions: Collection[int]) -> dict[tuple[int, int], Score]:
    """By version and ladder."""
    query = select(schema.Rating).where(col(schema.Rating.version_id).in_(versions))
    return {(row.version_id, row.ladder_id): _score(row) for row in session.exec(query)}
