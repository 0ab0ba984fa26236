"""Keeps each ladder equal to what follows from its tournaments, whatever their order.

A tournament gives a ladder a part for each of its tables. The parts of one set of versions are
pooled into a tally, and the tallies among the versions that have a row are rated together.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import bindparam, delete, func, update
from sqlmodel import Session, col, select

from arena.model import Action, Entrant, RankedBy, Score, Tallies, Tally, distinct_names
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.ratings.tallies import pooled
from arena.store import boards, corrections, schema, tournaments
from arena.store.schema import select_columns
from arena.store.tournaments import StoredTournament

ENOUGH_GAMES = 200
"""With so many, a version takes its bot's row from an older one."""
_PAGE = 1000


def count(session: Session, tournament: StoredTournament) -> None:
    """Bring a ladder into line with a tournament that has finished, or has been corrected."""
    if tournament.purpose.permits(Action.PUBLISH):
        _count(session, tournament)
        refresh(session)


def refresh(session: Session) -> None:
    """Call this when a bot's current version has changed, or it has been retired or put back."""
    for ladder in boards.ladders(session):
        _rate(session, ladder)


def rebuild(session: Session) -> None:
    """Count every finished tournament's games afresh. Its own standings stay as they are."""
    for table in (schema.LadderPart, schema.LadderTally, schema.Rating):
        session.connection().execute(delete(table))
    for summary in tournaments.summaries(session, public=True):
        if summary.finished:
            tournament = tournaments.load(session, summary.id)
            tallies = boards.count_games(session, tournament, tournament.ranked_by)
            boards.save_tournament_tallies(session, tournament.id, tallies)
            _count(session, tournament)
    refresh(session)


def recount_by_wins(session: Session) -> None:
    """Count again the tournaments that gave their ladders tallies by places."""
    for summary in tournaments.summaries(session, public=True):
        if summary.finished and summary.rules.players > 2:
            _count(session, tournaments.load(session, summary.id))
    refresh(session)


def counted_decks(
    session: Session, ladder_id: int, among: Collection[int] | None, version: int | None
) -> dict[int, set[str]]:
    """By tournament, the parts of the tallies that are `among` these versions and have this one."""
    part, tally = schema.LadderPart, schema.LadderTally
    tables = select(tally.bots).filter_by(ladder_id=ladder_id)
    if among is not None:
        tables = tables.where(col(tally.newest).in_(among))
    if version is not None:
        tables = tables.where(boards.seated(version))
    query = select_columns(part.bots, part.decks, part.tournament_id).filter_by(ladder_id=ladder_id)
    runs = defaultdict(list)
    for bots, decks, number in session.connection().execute(
        query.where(col(part.bots).in_(tables))
    ):
        if among is None or all(each in among for each in boards.table_of(bots)):
            runs[bots, decks].append(number)
    counted = defaultdict(set)
    for (bots, decks), numbers in runs.items():
        if numbers[1:]:
            same = select(part).filter_by(ladder_id=ladder_id, bots=bots, decks=decks)
            repeats = session.exec(same.order_by(col(part.tournament_id)))
            numbers = [max(repeats, key=lambda each: _fullest(Tally(**each.sums))).tournament_id]
        counted[numbers[0]].add(decks)
    return dict(counted)


def tables_with(session: Session, number: int, decks: Collection[str]) -> list[frozenset[int]]:
    """The entrants at each of a tournament's tables that gave one of these parts."""
    query = select_columns(schema.EntrantRow.id, schema.EntrantRow.name, schema.TournamentRow.seed)
    query = query.join_from(schema.EntrantRow, schema.TournamentRow).where(
        schema.TournamentRow.id == number
    )
    rows = session.connection().execute(query).all()
    names, seed = {row.id: row.name for row in rows}, rows[0].seed
    tables = boards.tournament_tables(session, number)
    return [frozenset(t) for t in tables if _decks(seed, [names[each] for each in t]) in decks]


def _count(session: Session, tournament: StoredTournament) -> None:
    rules, part = asdict(tournament.rules), schema.LadderPart
    ladder = session.exec(select(schema.LadderRow).filter_by(**rules)).first()
    ladder = ladder or schema.LadderRow(**rules, updated=0)
    session.add(ladder)
    session.flush()
    old = set(session.exec(select(part.bots).filter_by(tournament_id=tournament.id)))
    session.connection().execute(delete(part).filter_by(tournament_id=tournament.id))
    new = [] if tournament.excluded else list(_parts(session, ladder.id, tournament))
    boards.insert_all(session, part, new)
    keys = sorted(old.union(each["bots"] for each in new))
    for start in range(0, len(keys), _PAGE):
        _pool(session, ladder.id, keys[start : start + _PAGE])
    latest = select(func.max(schema.TournamentRow.finished)).filter_by(**rules)
    counting = col(schema.TournamentRow.id).not_in(corrections.EXCLUDED)
    if updated := session.exec(latest.where(schema.IS_PUBLIC, counting)).one():
        ladder.updated = updated
    else:
        session.delete(ladder)


def _parts(
    session: Session, ladder_id: int, tournament: StoredTournament
) -> Iterator[dict[str, Any]]:
    names = {entrant: name for name, entrant in tournament.entrant_ids.items()}
    for table, tally in boards.tournament_tallies(session, tournament, RankedBy.WINS).items():
        seated = [names[entrant] for entrant in table]
        versions = [tournament.version_ids[name] for name in seated]
        if len(set(versions)) == len(versions):
            ((bots, own),) = pooled([(versions, tally)]).items()
            yield {
                "ladder_id": ladder_id,
                "bots": boards.key_of(bots),
                "decks": _decks(tournament.seed, seated),
                "tournament_id": tournament.id,
                "sums": vars(own),
            }


def _decks(seed: str, seated: list[str]) -> str:
    return sha256(json.dumps([seed, seated]).encode()).hexdigest()[:32]


def _pool(session: Session, ladder_id: int, keys: Collection[str]) -> None:
    """Sum these tables' parts again, and mark their versions to be rated again."""
    part, tally, connection = schema.LadderPart, schema.LadderTally, session.connection()
    query = select_columns(part.bots, part.decks, part.sums).filter_by(ladder_id=ladder_id)
    rows = sorted(connection.execute(query.where(col(part.bots).in_(keys))), key=itemgetter(0, 1))
    tallies = pooled(
        (boards.table_of(bots), max((Tally(**row.sums) for row in repeats), key=_fullest))
        for (bots, _), repeats in groupby(rows, itemgetter(0, 1))
    )
    stale = delete(tally).filter_by(ladder_id=ladder_id).where(col(tally.bots).in_(keys))
    before = connection.execute(stale.returning(col(tally.bots), col(tally.sums))).all()
    own = {"ladder_id": ladder_id}
    fresh = [
        {**own, "bots": boards.key_of(table), "newest": max(table), "sums": vars(each)}
        for table, each in tallies.items()
    ]
    boards.insert_all(session, tally, fresh)
    gained: Counter[int] = Counter()
    for table, each in tallies.items():
        gained.update(dict.fromkeys(table, each.games))
    for key, sums in before:
        gained.subtract(dict.fromkeys(boards.table_of(key), sums["games"]))
    _add_games(session, ladder_id, gained)


def _fullest(tally: Tally) -> tuple[object, ...]:
    """Of runs on the same decks, one counts. Which one must not depend on their order."""
    return tally.games, sorted(tally.finishes.items()), tally.products, tally.seat_wins


def _add_games(session: Session, ladder_id: int, gained: Mapping[int, int]) -> None:
    query = select(schema.Rating).filter_by(ladder_id=ladder_id)
    query = query.where(col(schema.Rating.version_id).in_(gained))
    rows = {row.version_id: row for row in session.exec(query)}
    for version, games in gained.items():
        row = rows.get(version) or schema.Rating(
            ladder_id=ladder_id, version_id=version, **vars(Score(0, 0))
        )
        row.played, row.stale = row.played + games, True
        if row.played:
            session.add(row)
        else:
            session.delete(row)
    session.flush()


def _rate(session: Session, ladder: schema.LadderRow) -> None:
    """Rate again whatever has changed."""
    rating, version = schema.Rating, schema.VersionRow
    query = select_columns(
        *(version.id, version.name, version.digest, version.entered, version.retired),
        *(rating.played, rating.shown, rating.apart, rating.stale),
    )
    rows = session.exec(query.join(rating).where(rating.ladder_id == ladder.id)).all()
    shown = _shown(rows)
    if not any(row.stale or row.shown != (row.id in shown) for row in rows):
        return
    known = {row.id: row for row in rows}

    def scores(tallies: Tallies) -> dict[int, Score]:
        seated = {bot for table in tallies for bot in table}
        names = distinct_names({bot: Entrant(known[bot].name, known[bot].digest) for bot in seated})
        return rated(tallies, names, Parameters.for_table(ladder.players)).scores

    together = scores(boards.tallies_among(session, ladder.id, shown))
    own = update(rating).filter_by(ladder_id=ladder.id, version_id=bindparam("version"))
    for row in rows:
        values: dict[str, Any] = {}
        if row.id in together:
            values = {**vars(together[row.id]), "apart": False}
        elif row.stale or not row.apart:
            alone = scores(boards.tallies_of(session, ladder.id, row.id))[row.id]
            values = {**vars(alone), "apart": True}
        if values or row.shown != (row.id in shown):
            values |= {"version": row.id, "shown": row.id in shown, "stale": False}
            session.connection().execute(own, values)
    # Ratings that the session holds know nothing of these statements.
    for held in list(session):
        if isinstance(held, rating):
            session.expire(held)


def _shown(rows: Collection[Any]) -> set[int]:
    """Each bot's newest version with enough games, or failing that the one with the most."""
    entered = sorted((row for row in rows if row.entered), key=lambda row: row.entered)
    retired = {row.name: row.retired for row in entered}
    entered.sort(key=lambda row: min(row.played, ENOUGH_GAMES))
    best = {row.name: row.id for row in entered if not row.retired and not retired[row.name]}
    return set(best.values())
