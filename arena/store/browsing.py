"""Reads public games a page at a time, at a cost that does not grow with the number stored."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from arena.model import Limits, WithdrawalKind
from arena.store import schema
from arena.store.schema import select_columns
from arena_sdk.rules import Rules

SEARCH_LIMIT = 2000
"""The most games that one page looks through."""
_COST_OF_A_TOURNAMENT = 40  # its queries take about as long as reading so many games


@dataclass(frozen=True)
class Appearance:
    """A version of a bot in one tournament, under the name `entered_as`."""

    tournament: int
    tournament_name: str
    rules: Rules
    game_ids: range
    entrant: int
    entered_as: str
    version: int
    withdrawn: WithdrawalKind | None


@dataclass(frozen=True)
class Source:
    """One tournament's games, or those that one of `entrants` played against one of `opponents`."""

    game_ids: range
    entrants: tuple[int, ...] = ()
    opponents: tuple[int, ...] = ()


def sealed_tournaments(session: Session) -> set[int]:
    """Those whose deals are still in play: unfinished, or with the seed of one that is."""
    tournament = schema.Tournament
    seeds = select(tournament.seed).where(col(tournament.finished).is_(None))
    query = select(tournament.id).where(col(tournament.seed).in_(seeds.correlate(None)))
    return set(session.exec(query))


def limits(session: Session, among: Collection[int]) -> dict[int, Limits]:
    """Of those tournaments that are public."""
    tournament = schema.Tournament
    query = select(tournament.id, tournament.settings).where(col(tournament.id).in_(among))
    rows = session.exec(query.where(schema.IS_PUBLIC))
    return {number: Limits(**settings["limits"]) for number, settings in rows}


def submitted_names(session: Session) -> set[str]:
    """The bots that have an owner, who reaches their games through the server."""
    return set(session.exec(select(schema.Entry.name)))


def game_ranges(session: Session) -> dict[int, range]:
    """Each tournament's game ids, newest tournament first."""
    tournament = schema.Tournament
    query = select(tournament.id, tournament.first_game, tournament.planned_games)
    rows = session.exec(query.where(schema.IS_PUBLIC).order_by(col(tournament.id).desc()))
    return {number: range(first, first + count) for number, first, count in rows}


def appearances(session: Session, name: str) -> list[Appearance]:
    """Of every version of the bot `name`, newest tournament first."""
    tournament, entrant = schema.Tournament, schema.Entrant
    query = (
        select_columns(
            *(tournament.id, tournament.name, tournament.first_game, tournament.planned_games),
            *(entrant.id, entrant.name, entrant.version_id, entrant.withdrawn_kind),
            *(tournament.players, tournament.edition, tournament.tokens),
        )
        .join_from(entrant, tournament)
        .join_from(entrant, schema.Version)
        .where(col(schema.Version.name) == name, schema.IS_PUBLIC)
        .order_by(col(tournament.id).desc(), entrant.id)
    )
    rows = session.connection().execute(query)
    return [
        Appearance(
            number,
            title,
            Rules(*rest),
            range(first, first + count),
            own,
            called,
            version,
            kind and WithdrawalKind[kind],
        )
        for number, title, first, count, own, called, version, kind, *rest in rows
    ]


def search(
    session: Session,
    sources: Sequence[Source],
    size: int,
    *,
    before: int | None = None,
    won: bool | None = None,
    faults: bool = False,
) -> tuple[list[int], int | None]:
    """Up to `size` games from `sources`, which are newest first, and the next page's `before`.

    `won` and `faults` speak of a source's entrants, if it has any.
    """
    ids: list[int] = []
    budget = SEARCH_LIMIT
    for source in sources:
        top = min(source.game_ids.stop, before or source.game_ids.stop)
        if top <= source.game_ids.start:
            continue
        if budget <= 0:
            return ids, top
        sifted = won is not None or source.opponents
        limit = budget if sifted else size + 1 - len(ids)
        window = _window(session, source, top, limit, faults)
        for game_id in _sift(session, source, window, won):
            if len(ids) == size:
                return ids, ids[-1]
            ids.append(game_id)
        if len(window) == limit:
            return ids, window[-1]
        budget -= len(window) + _COST_OF_A_TOURNAMENT
    return ids, None


def _window(session: Session, source: Source, top: int, limit: int, faults: bool) -> list[int]:
    """The highest `limit` ids below `top` of the source's games, or of those with a fault."""
    table: Any = schema.Fault if faults else schema.Seat
    query = (
        select_columns(table.game_id)
        .distinct()
        .where(table.game_id >= source.game_ids.start, table.game_id < top)
        .order_by(table.game_id.desc())
        .limit(limit)
    )
    # One query for each entrant, so that the index gives the order and nothing is sorted.
    queries = [query.where(table.entrant_id == each) for each in source.entrants] or [query]
    found = {game_id for each in queries for game_id in session.connection().scalars(each)}
    return sorted(found, reverse=True)[:limit]


def _sift(session: Session, source: Source, window: list[int], won: bool | None) -> Iterator[int]:
    if not window or (won is None and not source.opponents):
        yield from window
        return
    seat = schema.Seat
    query = select_columns(seat.game_id, seat.entrant_id, seat.rank).where(
        col(seat.game_id).in_(window)
    )
    ranks: dict[int, dict[int, int]] = {game_id: {} for game_id in window}
    for game_id, entrant, rank in session.connection().execute(query):
        ranks[game_id][entrant] = rank
    for game_id, by_entrant in ranks.items():
        for own in by_entrant.keys() & source.entrants:
            met = any(other != own and other in by_entrant for other in source.opponents)
            if (met or not source.opponents) and won in (None, by_entrant[own] == 1):
                yield game_id
                break
