"""Reads the scores and tallies of tournaments and ladders, and writes those of a tournament."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from sqlalchemy import Text, bindparam, cast, delete, insert
from sqlalchemy.orm import aliased
from sqlmodel import Session, SQLModel, col, select

from arena.model import Board, Entrant, RankedBy, Score, Tallies, Tally
from arena.ratings.tallies import by_deal, tallied
from arena.store import bots, games, schema
from arena.store.tournaments import StoredTournament


@dataclass(frozen=True)
class LadderRows:
    """The versions that have a row, by id, and by name the digest of a newer one that has not."""

    versions: dict[int, Entrant]
    waiting: dict[str, str]


def activities(session: Session, tournament_id: int) -> dict[int, tuple[int, float]]:
    """Each entrant's moves, and the seconds waited for them."""
    query = select(schema.ActivityRow).join(schema.EntrantRow)
    rows = session.exec(query.where(schema.EntrantRow.tournament_id == tournament_id))
    return {row.entrant_id: (row.moves, row.seconds) for row in rows}


def count_games(
    session: Session, tournament: StoredTournament, ranked_by: RankedBy, planned: int | None = None
) -> Tallies:
    """The tallies of its rated games, or of those among the first so many `planned`."""
    outcomes = games.outcomes(session, tournament, planned)
    tallies = tallied(by_deal(outcomes, tournament.rules.players), ranked_by)
    played: Counter[int] = Counter()
    for table, tally in tallies.items():
        played.update(dict.fromkeys(table, tally.games))
    timed = activities(session, tournament.id)
    for table, tally in tallies.items():
        tally.moves = [timed[bot][0] * tally.games / played[bot] for bot in table]
        tally.seconds = [timed[bot][1] * tally.games / played[bot] for bot in table]
    return tallies


def tournament_board(session: Session, tournament: StoredTournament) -> Board:
    query = select(schema.StandingRow).join(schema.EntrantRow).order_by(col(schema.EntrantRow.id))
    rows = session.exec(query.where(schema.EntrantRow.tournament_id == tournament.id))
    scores, ranked_by = {row.entrant_id: _score(row) for row in rows}, tournament.ranked_by
    return Board(scores, tournament_tallies(session, tournament, ranked_by), ranked_by=ranked_by)


def tournament_tallies(
    session: Session, tournament: StoredTournament, ranked_by: RankedBy
) -> Tallies:
    """Only those of its own standings are stored. Any others are counted from its games."""
    if ranked_by is not tournament.ranked_by:
        return count_games(session, tournament, ranked_by)
    return _tallies(session, schema.TournamentTally, None, tournament_id=tournament.id)


def tournament_tables(session: Session, tournament_id: int) -> list[tuple[int, ...]]:
    """Those whose games are rated."""
    query = select(schema.TournamentTally.bots).filter_by(tournament_id=tournament_id)
    return [table_of(key) for key in session.exec(query)]


def save_tournament_board(session: Session, tournament: StoredTournament, board: Board) -> None:
    own = col(schema.StandingRow.entrant_id).in_(tournament.entrant_ids.values())
    session.connection().execute(delete(schema.StandingRow).where(own))
    scores = [{"entrant_id": bot, **vars(score)} for bot, score in board.scores.items()]
    insert_all(session, schema.StandingRow, scores)
    save_tournament_tallies(session, tournament.id, board.tallies)


def save_tournament_tallies(session: Session, tournament_id: int, tallies: Tallies) -> None:
    own = {"tournament_id": tournament_id}
    session.connection().execute(delete(schema.TournamentTally).filter_by(**own))
    rows = [{**own, "bots": key_of(table), "sums": vars(each)} for table, each in tallies.items()]
    insert_all(session, schema.TournamentTally, rows)


def ladders(session: Session) -> list[schema.LadderRow]:
    """The one that a tournament entered last comes first."""
    return list(
        session.exec(select(schema.LadderRow).order_by(col(schema.LadderRow.updated).desc()))
    )


@cache
def _row_queries() -> tuple[Any, Any]:
    """For the versions that have a row, and the newer ones. They are slow to build."""
    version, newer = schema.VersionRow, aliased(schema.VersionRow)
    query = select(version).join(schema.Rating).filter_by(ladder_id=bindparam("id"), shown=True)
    waiting = (
        query.with_only_columns(col(newer.name), col(newer.digest))
        .join(newer, (col(newer.name) == version.name) & (col(newer.entered) > version.entered))
        .order_by(col(newer.entered))
    )
    return query, waiting


def ladder_rows(session: Session, ladder_id: int) -> LadderRows:
    (query, waiting), which = _row_queries(), {"id": ladder_id}
    rows = session.exec(query, params=which).all()
    named = bots.owner_names(session, [row.owner_id for row in rows])
    return LadderRows(
        {row.id: replace(row.bot, owner=named.get(row.owner_id)) for row in rows},
        {row.name: row.digest for row in session.connection().execute(waiting, which)},
    )


def ladder_board(session: Session, ladder_id: int, also: int | None = None) -> Board:
    """Of the versions that have a row, `also` of this one, and of all that they met."""
    ratings = select(schema.Rating).filter_by(ladder_id=ladder_id)
    rows = session.exec(ratings.filter_by(shown=True)).all()
    shown = {row.version_id for row in rows}
    rows = [*rows, *(session.exec(ratings.filter_by(version_id=also)) if also else ())]
    board = Board(
        {row.version_id: _score(row) for row in rows},
        tallies_among(session, ladder_id, shown),
        {
            row.version_id: tallies_of(session, ladder_id, row.version_id)
            for row in rows
            if row.apart
        },
    )
    if met := {other for bot in board.apart for other in board.meetings(bot)} - {*board.scores}:
        others = session.exec(ratings.where(col(schema.Rating.version_id).in_(met)))
        board.scores |= {row.version_id: _score(row) for row in others}
    return board


def ladder_scores(session: Session, versions: Collection[int]) -> dict[tuple[int, int], Score]:
    """By version and ladder."""
    query = select(schema.Rating).where(col(schema.Rating.version_id).in_(versions))
    return {(row.version_id, row.ladder_id): _score(row) for row in session.exec(query)}


def tallies_among(session: Session, ladder_id: int, versions: Collection[int]) -> Tallies:
    """A version met few that are older than itself, however many have come since."""
    newest = col(schema.LadderTally.newest).in_(versions)
    return _tallies(session, schema.LadderTally, set(versions), newest, ladder_id=ladder_id)


def tallies_of(session: Session, ladder_id: int, version: int) -> Tallies:
    return _tallies(session, schema.LadderTally, None, seated(version), ladder_id=ladder_id)


def seated(version: int) -> Any:
    """The condition that a ladder's tally is of a table with this version."""
    tally = schema.LadderTally
    return (col(tally.newest) >= version) & ("," + col(tally.bots) + ",").contains(f",{version},")


def key_of(table: Iterable[int]) -> str:
    return ",".join(map(str, table))


def table_of(key: str) -> tuple[int, ...]:
    return tuple(map(int, key.split(",")))


def insert_all(session: Session, table: type[SQLModel], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)


def _score(row: schema.ScoreColumns) -> Score:
    return Score(**{field.name: getattr(row, field.name) for field in fields(Score)})


def _tallies(
    session: Session,
    source: type[schema.TournamentTally | schema.LadderTally],
    among: set[int] | None,
    *conditions: Any,
    **owner: int,
) -> Tallies:
    """In an order of our own, since sums of floats depend on it, and collations differ."""
    # As text, so that only those that are wanted are parsed.
    query = schema.select_columns(source.bots, cast(source.sums, Text)).filter_by(**owner)
    rows = session.connection().execute(query.where(*conditions))
    return {
        table: Tally(**json.loads(sums))
        for table, sums in sorted((table_of(key), sums) for key, sums in rows)
        if among is None or among.issuperset(table)
    }
