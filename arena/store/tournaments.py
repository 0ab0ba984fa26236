"""Reads tournaments."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

from sqlalchemy import bindparam
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.errors import Missing
from arena.model import (
    Correction,
    Entrant,
    Order,
    Plan,
    Purpose,
    RankedBy,
    Settings,
    Withdrawal,
    WithdrawalKind,
    reasons,
)
from arena.store import bots, corrections, runners, schema
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import seed_hash

MOST = 2**31 - 1
"""The largest id, limit or offset that every kind of database takes."""


class Status(StrEnum):
    RUNNING = "running"
    INTERRUPTED = "interrupted"
    FINISHED = "finished"


@dataclass(frozen=True)
class Summary:
    """`games` and `decisions` count all that were played, rated or not.

    An `excluded` one is on no ladder. One that adds games to another `extends` the first of them.
    In an `anonymous` series, nothing that can be published may tell whose bot is whose.
    A `final` is a competition's, or a part of one. Only a play-off has `contenders`.
    """

    id: int
    name: str
    status: Status
    rules: Rules
    seed_hash: str
    games: int
    decisions: int
    planned_games: int
    created: datetime
    finished: bool
    purpose: Purpose
    excluded: bool
    extends: int | None
    anonymous: bool
    final: bool
    contenders: tuple[str, ...]

    @property
    def series_id(self) -> int:
        """The id of the first tournament of its series."""
        return self.extends or self.id


@dataclass(frozen=True)
class StoredTournament(Summary):
    """`seed` is secret until it has finished. `entrant_ids` and `version_ids` are by name."""

    seed: str = field(repr=False)
    settings: Settings
    plan: Plan
    trueskill: Mapping[str, float]
    withdrawn: tuple[Withdrawal, ...]
    entrant_ids: Mapping[str, int]
    version_ids: Mapping[str, int]
    first_game: int
    units_done: int
    order: Order
    corrections: tuple[Correction, ...]

    @property
    def ranked_by(self) -> RankedBy:
        return RankedBy.of(self.order, self.rules.players)

    @property
    def disqualified(self) -> dict[str, str]:
        """The reasons, by bot."""
        return {each.bot: each.reason for each in self.corrections if each.bot and not each.undone}

    @property
    def unrated(self) -> set[str]:
        """The bots whose games are not rated."""
        return {each.bot for each in self.withdrawn}.union(self.disqualified)

    @property
    def rated_entrants(self) -> list[Entrant]:
        unrated = self.unrated
        return [each for each in self.plan.entrants if each.name not in unrated]

    def in_general_words(self) -> Self:
        """With nothing that a bot wrote."""
        return replace(self, withdrawn=tuple(each.in_general_words for each in self.withdrawn))

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.planned_games)


def summaries(
    session: Session,
    limit: int | None = None,
    offset: int = 0,
    *,
    public: bool = False,
    rules: Rules | None = None,
) -> list[Summary]:
    """Newest first: all of them, or only the `public`, or only those with these `rules`."""
    query = _rows(public).filter_by(**asdict(rules) if rules else {})
    query = query.order_by(col(schema.TournamentRow.id).desc())
    query = query.limit(limit and min(limit, MOST)).offset(min(offset, MOST))
    excluded = set(session.exec(corrections.EXCLUDED))
    return [_summary(row, row.id in excluded) for row in session.exec(query)]


# These are built once, since building a statement takes longer than running it.
_ROW = select(schema.TournamentRow).filter_by(id=bindparam("id"))
_PUBLIC_ROW = _ROW.where(schema.IS_PUBLIC)
_ENTRANTS = (
    select(schema.EntrantRow, schema.VersionRow)
    .outerjoin(schema.VersionRow)
    .where(col(schema.EntrantRow.tournament_id) == bindparam("id"))
)


def load(session: Session, tournament_id: int, *, public: bool = False) -> StoredTournament:
    """Raises `Missing` if there is no such tournament, or if it must be `public` and is not."""
    wanted, which = _PUBLIC_ROW if public else _ROW, {"id": tournament_id}
    row = session.exec(wanted, params=which).first() if 0 < tournament_id <= MOST else None
    if row is None:
        error = Missing(f"There is no tournament {tournament_id}.")
        raise error.suggest("See", "tournament", "list")
    pairs = sorted(session.exec(_ENTRANTS, params=which), key=lambda pair: pair[0].name)
    named = {} if row.anonymous else bots.owner_names(session, [v.owner_id for _, v in pairs if v])
    corrected = tuple(corrections.of(session, [row.id]))
    summary = _summary(row, any(not each.bot and not each.undone for each in corrected))
    return StoredTournament(
        **vars(summary),
        seed=row.seed,
        settings=Settings(rules=summary.rules, **row.settings),
        plan=Plan(
            summary.rules,
            tuple(
                Entrant(e.name, v.digest, v.remote, v.contents, named.get(v.owner_id))
                for e, v in pairs
                if e.scheduled
            ),
            tuple(map(tuple, row.plan["tables"])),
            row.plan["deals"],
            row.plan["block"],
            tuple(row.plan["newcomers"]),
            row.plan.get("groups", 1),  # before format 3, no field was split
        ),
        trueskill=row.trueskill,
        withdrawn=tuple(_withdrawal(entrant) for entrant, _ in pairs if entrant.withdrawn),
        entrant_ids={entrant.name: entrant.id for entrant, _ in pairs},
        version_ids={entrant.name: version.id for entrant, version in pairs if version},
        first_game=row.first_game,
        units_done=row.units_done,
        order=Order(row.rating_order),
        corrections=corrected,
    )


def series(session: Session, tournament: Summary) -> list[StoredTournament]:
    """The tournament that this one is or extends, and then its extensions.

    Excluding an extension takes it out of the series, unless the whole series is a trial.
    """
    first, *later = parts(session, tournament)
    return [first, *(each for each in later if first.excluded or not each.excluded)]


def parts(session: Session, tournament: Summary) -> list[StoredTournament]:
    """Its series, with the extensions that were excluded."""
    later = session.exec(select(schema.TournamentRow.id).filter_by(extends=tournament.series_id))
    return [load(session, number) for number in (tournament.series_id, *sorted(later))]


def featured(session: Session) -> int | None:
    """The first tournament of the series that the front page leads with.

    A final is featured as it is created, but one that is a trial only if it was chosen later.
    """
    row = schema.TournamentRow
    counts = col(row.id).not_in(corrections.EXCLUDED) | (col(row.featured) != row.created)
    query = select(row.id).where(col(row.featured).is_not(None), counts, schema.IS_PUBLIC)
    return session.exec(query.order_by(col(row.featured).desc()).limit(1)).first()


def set_featured(session: Session, tournament: Summary, featured: bool) -> None:
    row = session.get_one(schema.TournamentRow, tournament.series_id)
    row.featured = time.time() if featured else None


def _rows(public: bool) -> SelectOfScalar[schema.TournamentRow]:
    query = select(schema.TournamentRow)
    return query.where(schema.IS_PUBLIC) if public else query


def _summary(row: schema.TournamentRow, excluded: bool) -> Summary:
    if row.finished is not None:
        status = Status.FINISHED
    else:
        status = Status.RUNNING if runners.is_alive(row.runner, row.updated) else Status.INTERRUPTED
    return Summary(
        row.id,
        row.name,
        status,
        row.rules,
        seed_hash(row.seed),
        row.games,
        row.decisions,
        row.planned_games,
        datetime.fromtimestamp(row.created, UTC),
        row.finished is not None,
        Purpose(row.purpose),
        excluded,
        row.extends,
        row.anonymous,
        row.final,
        tuple(row.contenders or ()),
    )


def _withdrawal(row: schema.EntrantRow) -> Withdrawal:
    kind = WithdrawalKind[row.withdrawn_kind or "OTHER"]
    return Withdrawal(row.name, reasons.quoted(kind, row.withdrawn or kind.value))
