"""Reads public games a page at a time, at a cost that does not grow with the number stored."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlmodel import Session, col, select

from arena.model import Limits, WithdrawalKind
from arena.store import bots, schema
from arena.store.schema import select_columns
from arena_sdk.rules import Rules

P = ParamSpec("P")
T = TypeVar("T")

SEARCH_LIMIT = 2000
"""The most games that one page looks through."""
_WINDOW = 250
_COST_OF_A_TOURNAMENT = 40  # its queries take about as long as reading so many games


@dataclass(frozen=True)
class Appearance:
    """A version of a bot in one tournament, under the name `entered_as`."""

    tournament: int
    tournament_name: str
    rules: Rules
    finished: bool
    game_ids: range
    entrant: int
    entered_as: str
    version: int
    withdrawn: WithdrawalKind | None


@dataclass(frozen=True)
class Source:
    """One tournament's games, or those that one of `entrants` played against one of `opponents`.

    `tables` narrows them to those tables, each a set of entrants. It is called only if need be.
    """

    game_ids: range
    entrants: tuple[int, ...] = ()
    opponents: tuple[int, ...] = ()
    tables: Callable[[], Collection[frozenset[int]]] | None = None


def remembered(read: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Session, P], T]:
    """Read once in a session, since the parts of a page ask the same things. Change no answer."""

    @wraps(read)
    def recall(session: Session, /, *given: P.args, **named: P.kwargs) -> T:
        key = (read, given, *named.items())
        if key not in session.info:
            session.info[key] = read(session, *given, **named)
        return cast(T, session.info[key])

    return recall


@remembered
def versions(session: Session) -> list[bots.StoredVersion]:
    return bots.versions(session, public=True)


@remembered
def sealed_tournaments(session: Session) -> set[int]:
    """Those whose deals are still in play: unfinished, or with the seed of one that is."""
    tournament = schema.TournamentRow
    seeds = select(tournament.seed).where(col(tournament.finished).is_(None))
    query = select(tournament.id).where(col(tournament.seed).in_(seeds.correlate(None)))
    return set(session.exec(query))


def limits(session: Session, among: Collection[int]) -> dict[int, Limits]:
    """Of those tournaments that are public."""
    tournament = schema.TournamentRow
    query = select(tournament.id, tournament.settings).where(col(tournament.id).in_(among))
    rows = session.exec(query.where(schema.IS_PUBLIC))
    return {number: Limits(**settings["limits"]) for number, settings in rows}


def submitted_versions(session: Session, among: Collection[int]) -> set[int]:
    """Those that have an owner, who reaches their games through the server."""
    key, owner = col(schema.VersionRow.id), col(schema.VersionRow.owner_id)
    return set(session.exec(select(key).where(key.in_(among), owner.is_not(None))))


def is_among_rows(session: Session, ladder_id: int, version: int) -> bool:
    """Whether it is rated from its games with the versions that have a row, and not from all."""
    rating = session.get(schema.Rating, {"ladder_id": ladder_id, "version_id": version})
    return rating is not None and not rating.apart


@remembered
def game_ranges(session: Session, rules: Rules | None = None) -> dict[int, range]:
    """The game ids of each tournament, or of each with these `rules`, newest first."""
    tournament = schema.TournamentRow
    query = select(tournament.id, tournament.first_game, tournament.planned_games)
    query = query.filter_by(**asdict(rules) if rules else {})
    rows = session.exec(query.where(schema.IS_PUBLIC).order_by(col(tournament.id).desc()))
    return {number: range(first, first + count) for number, first, count in rows}


@remembered
def appearances(session: Session, name: str) -> list[Appearance]:
    """Of every version of the bot `name`, newest tournament first."""
    tournament, entrant = schema.TournamentRow, schema.EntrantRow
    query = (
        select_columns(
            *(tournament.id, tournament.name, tournament.first_game, tournament.planned_games),
            *(entrant.id, entrant.name, entrant.version_id, entrant.withdrawn_kind),
            tournament.finished,
            *(tournament.players, tournament.edition, tournament.tokens),
        )
        .join_from(entrant, tournament)
        .join_from(entrant, schema.VersionRow)
        .where(col(schema.VersionRow.name) == name, schema.IS_PUBLIC)
        .order_by(col(tournament.id).desc(), entrant.id)
    )
    rows = session.connection().execute(query)
    return [
        Appearance(
            number,
            title,
            Rules(*rest),
            finished is not None,
            range(first, first + count),
            own,
            called,
            version,
            kind and WithdrawalKind[kind],
        )
        for number, title, first, count, own, called, version, kind, finished, *rest in rows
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

    `won` and `faults` speak of a source's entrants, if it has any. Against an opponent, a game is
    lost only if that opponent placed higher.
    """
    ids: list[int] = []
    budget = SEARCH_LIMIT
    for source in sources:
        top = min(source.game_ids.stop, before or source.game_ids.stop)
        if top <= source.game_ids.start:
            continue
        if budget <= 0:
            return ids, top
        tables = _tables(source)
        while tables is None or tables:
            limit = min(budget, _WINDOW)
            window = _window(session, source, top, limit, faults)
            ids += _sift(session, source, tables, window, won)
            if len(ids) > size:
                return ids[:size], ids[size - 1]
            budget -= len(window)
            if len(window) < limit:
                break
            top = window[-1]
            if budget <= 0:
                return ids, top
        budget -= _COST_OF_A_TOURNAMENT
    return ids, None


def among(session: Session, sources: Sequence[Source], ids: Collection[int]) -> set[int]:
    """Those of `ids` that are games of `sources`."""
    return {
        game_id
        for source in sources
        if (window := [each for each in ids if each in source.game_ids])
        for game_id in _sift(session, source, _tables(source), window, None)
    }


def _tables(source: Source) -> set[frozenset[int]] | None:
    """Without those where the right bots do not sit, so that a search can pass over the rest."""
    if source.tables is None:
        return None
    sides = [side for side in (source.entrants, source.opponents) if side]
    return {table for table in source.tables() if not any(map(table.isdisjoint, sides))}


def _window(session: Session, source: Source, top: int, limit: int, faults: bool) -> list[int]:
    """The highest `limit` ids below `top` of the source's games, or of those with a fault."""
    table: Any = schema.FaultRow if faults else schema.SeatRow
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


def _sift(
    session: Session,
    source: Source,
    tables: Collection[frozenset[int]] | None,
    window: list[int],
    won: bool | None,
) -> Iterator[int]:
    seat = schema.SeatRow
    query = select_columns(seat.game_id, seat.entrant_id, seat.rank).where(
        col(seat.game_id).in_(window)
    )
    games: dict[int, dict[int, int]] = {game_id: {} for game_id in window}
    for game_id, entrant, rank in session.connection().execute(query):
        games[game_id][entrant] = rank

    def fits(own: int, ranks: dict[int, int]) -> bool:
        rivals = [ranks[other] for other in source.opponents if other != own and other in ranks]
        if source.opponents and not rivals:
            return False
        if won is None:
            return True
        return ranks[own] == 1 if won else ranks[own] > min(rivals, default=1)

    for game_id, ranks in games.items():
        if tables is None or frozenset(ranks) in tables:
            own = ranks.keys() & source.entrants
            if not source.entrants or any(fits(each, ranks) for each in own):
                yield game_id
