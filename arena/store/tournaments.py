"""Reads tournaments."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.errors import Missing
from arena.model import (
    Entrant,
    Limits,
    Plan,
    Purpose,
    Settings,
    Withdrawal,
    WithdrawalKind,
    reasons,
)
from arena.store import runners, schema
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
    """`games` and `decisions` count all that were played, rated or not."""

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

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.planned_games)


def summaries(
    session: Session, limit: int | None = None, offset: int = 0, *, public: bool = False
) -> list[Summary]:
    """Newest first: all of them, or only the `public`."""
    query = _rows(public).order_by(col(schema.Tournament.id).desc())
    query = query.limit(limit and min(limit, MOST)).offset(min(offset, MOST))
    return [_summary(row) for row in session.exec(query)]


def load(session: Session, tournament_id: int, *, public: bool = False) -> StoredTournament:
    """Raises `Missing` if there is no such tournament, or if it must be `public` and is not."""
    wanted = _rows(public).filter_by(id=tournament_id)
    row = session.exec(wanted).first() if 0 < tournament_id <= MOST else None
    if row is None:
        raise Missing(f"There is no tournament {tournament_id}. See: arena tournament list")
    query = select(schema.Entrant, schema.Version).outerjoin(schema.Version)
    pairs = sorted(
        session.exec(query.where(schema.Entrant.tournament_id == row.id)),
        key=lambda pair: pair[0].name,
    )
    summary = _summary(row)
    limits = Limits(**row.settings["limits"])
    return StoredTournament(
        **vars(summary),
        seed=row.seed,
        settings=Settings(**{**row.settings, "rules": summary.rules, "limits": limits}),
        plan=Plan(
            summary.rules,
            tuple(Entrant(e.name, v.digest, v.remote) for e, v in pairs if e.scheduled),
            tuple(map(tuple, row.plan["tables"])),
            row.plan["deals"],
            row.plan["block"],
            tuple(row.plan["newcomers"]),
        ),
        trueskill=row.trueskill,
        withdrawn=tuple(_withdrawal(entrant) for entrant, _ in pairs if entrant.withdrawn),
        entrant_ids={entrant.name: entrant.id for entrant, _ in pairs},
        version_ids={entrant.name: version.id for entrant, version in pairs if version},
        first_game=row.first_game,
        units_done=row.units_done,
    )


def _rows(public: bool) -> SelectOfScalar[schema.Tournament]:
    query = select(schema.Tournament)
    return query.where(schema.IS_PUBLIC) if public else query


def _summary(row: schema.Tournament) -> Summary:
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
    )


def _withdrawal(row: schema.Entrant) -> Withdrawal:
    kind = WithdrawalKind[row.withdrawn_kind or "OTHER"]
    return Withdrawal(row.name, reasons.quoted(kind, row.withdrawn or kind.value))
