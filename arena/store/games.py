"""Reads games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from arena.errors import Missing
from arena.model import Cause, Fault, FaultKind, Finish, Outcome, StoredGame, reasons
from arena.ratings.order import listing
from arena.store import corrections, schema
from arena.store.bots import entrant_ids
from arena.store.schema import Owner, select_columns
from arena.store.tournaments import MOST, StoredTournament
from arena_sdk.rules import Rules

_PAGE = 3000  # a whole number of deals at any table size


def load(session: Session, game_id: int) -> StoredGame:
    """Raises `Missing` if there is no such game."""
    for game in load_many(session, [game_id]):
        return game
    raise Missing(f"There is no game {game_id}.").suggest("See", "games")


def load_many(session: Session, ids: Sequence[int]) -> list[StoredGame]:
    """Those of a few thousand `ids` that exist, in the order given."""
    ids = [game_id for game_id in ids if 0 < game_id < 2**63]
    game, seat, entrant, tournament = (
        schema.GameRow,
        schema.SeatRow,
        schema.EntrantRow,
        schema.TournamentRow,
    )
    seats: dict[int, list[Any]] = defaultdict(list)
    for row in _rows(
        session,
        select_columns(seat.game_id, entrant.name, seat.rank, seat.tokens, entrant.withdrawn)
        .join(entrant)
        .where(col(seat.game_id).in_(ids))
        .order_by(seat.game_id, seat.seat),
    ):
        seats[row[0]].append(row[1:])
    faults: dict[int, list[Fault]] = defaultdict(list)
    query = select(schema.FaultRow).where(col(schema.FaultRow.game_id).in_(ids))
    for fault in session.exec(query.order_by(col(schema.FaultRow.move), col(schema.FaultRow.seat))):
        cause = Cause(
            reasons.quoted(FaultKind(fault.kind), fault.message), fault.detail, fault.restarted
        )
        faults[fault.game_id].append(Fault(fault.seat, fault.move, cause))
    columns = (game.id, tournament.id, game.deal, game.transcript)
    rules = (tournament.players, tournament.edition, tournament.tokens)
    rows = _rows(
        session,
        select_columns(*columns, *rules).join_from(game, tournament).where(col(game.id).in_(ids)),
    )
    corrected = corrections.of(session, {row[1] for row in rows})
    disqualified = {(each.tournament, each.bot) for each in corrected if not each.undone}
    found = {}
    for game_id, tournament_id, deal, transcript, *setup in rows:
        names, ranks, tokens, withdrawn = zip(*seats[game_id], strict=True)
        found[game_id] = StoredGame(
            game_id,
            tournament_id,
            Rules(*setup),
            deal,
            not any(withdrawn) and disqualified.isdisjoint((tournament_id, bot) for bot in names),
            names,
            ranks,
            tokens,
            tuple(faults[game_id]),
            transcript,
        )
    return [found[game_id] for game_id in ids if game_id in found]


def in_rating_order(session: Session, tournament: StoredTournament) -> Iterator[StoredGame]:
    span, game = tournament.game_ids, col(schema.GameRow.id)
    played = session.exec(select(game).where(game >= span.start, game < span.stop))
    finishes: dict[int, Finish | None] = dict.fromkeys(played)
    names = {entrant: name for name, entrant in tournament.entrant_ids.items()}
    finish_of = cache(lambda bots, ranks: Finish.of([names[bot] for bot in bots], ranks))
    for position, bots, ranks, _ in outcomes(session, tournament):
        finishes[span.start + position] = finish_of(bots, ranks)
    ids = listing(finishes, tournament.order)
    for start in range(0, len(ids), _PAGE):
        yield from load_many(session, ids[start : start + _PAGE])


def find(
    session: Session,
    tournament: int | None = None,
    bot: str | None = None,
    faults: bool = False,
    limit: int | None = None,
    owner: Owner | None = None,
    opponent: str | None = None,
    won: bool | None = None,
) -> Iterator[StoredGame]:
    """Games, newest tournament first. `faults`, `opponent` and `won` speak of `bot`, if given."""
    if tournament is not None and not 0 < tournament <= MOST:
        return
    source, newest = (
        schema.FaultRow if faults else schema.SeatRow,
        col(schema.EntrantRow.tournament_id),
    )
    query = select_columns(source.game_id, newest).distinct().join_from(source, schema.EntrantRow)
    query = query.order_by(newest.desc(), source.game_id)
    query = query.where(col(source.entrant_id).in_(entrant_ids(bot, tournament, owner)))
    seat = aliased(schema.SeatRow)
    at_table = select(seat.seat).where(seat.game_id == source.game_id)
    if opponent is not None:
        rival = col(seat.entrant_id).in_(entrant_ids(opponent, tournament))
        query = query.where(at_table.where(rival, seat.seat != source.seat).exists())
    if won is not None:
        result = seat.rank == 1 if won else seat.rank != 1
        query = query.where(at_table.where(result, seat.seat == source.seat).exists())
    ids = iter(session.connection().scalars(query.limit(limit and min(limit, MOST))).all())
    while page := list(islice(ids, _PAGE)):
        yield from load_many(session, page)


def outcomes(
    session: Session, tournament: StoredTournament, planned: int | None = None
) -> Iterator[Outcome]:
    """The rated games, or those among the first so many `planned`, with bots as entrant ids."""
    seat, fault, players = schema.SeatRow, schema.FaultRow, tournament.rules.players
    unrated = {tournament.entrant_ids[bot] for bot in tournament.unrated}
    ids = tournament.game_ids[:planned]
    for start in ids[::_PAGE]:
        end = min(start + _PAGE, ids.stop) - 1
        faults: dict[int, tuple[tuple[int, FaultKind], ...]] = {}
        for game_id, number, kind in _rows(
            session,
            select_columns(fault.game_id, fault.seat, fault.kind)
            .where(col(fault.game_id).between(start, end))
            .order_by(fault.game_id, fault.seat),
        ):
            faults[game_id] = (*faults.get(game_id, ()), (number, FaultKind(kind)))
        rows = _rows(
            session,
            select_columns(seat.game_id, seat.entrant_id, seat.rank)
            .where(col(seat.game_id).between(start, end))
            .order_by(seat.game_id, seat.seat),
        )
        game_ids, bots, ranks = zip(*rows, strict=True) if rows else ((), (), ())
        by_game = (zip(*[iter(column)] * players, strict=True) for column in (bots, ranks))
        for game_id, seated, places in zip(game_ids[::players], *by_game, strict=True):
            if unrated.isdisjoint(seated):
                yield Outcome(game_id - ids.start, seated, places, faults.get(game_id, ()))


def restarts(session: Session, tournament: StoredTournament) -> list[tuple[int, int, str]]:
    """The table and rotation of each game in which a bot was charged a restart, and that bot."""
    query = select(schema.FaultRow.game_id, schema.EntrantRow.name).join(schema.EntrantRow)
    query = query.where(schema.EntrantRow.tournament_id == tournament.id, schema.FaultRow.restarted)
    locate, first = tournament.plan.locate, tournament.first_game
    return [(*locate(game_id - first)[1:], bot) for game_id, bot in session.exec(query)]


def own_seats(session: Session, owner: Owner, ids: list[int]) -> dict[int, set[int]]:
    """The owner's seats, in those of the games that have any."""
    query = select(schema.SeatRow.game_id, schema.SeatRow.seat).where(
        col(schema.SeatRow.game_id).in_(ids)
    )
    query = query.where(col(schema.SeatRow.entrant_id).in_(entrant_ids(None, None, owner)))
    found: dict[int, set[int]] = {}
    for game_id, seat in session.exec(query):
        found.setdefault(game_id, set()).add(seat)
    return found


def _rows(session: Session, query: Any) -> Sequence[Any]:
    return session.connection().execute(query).all()
