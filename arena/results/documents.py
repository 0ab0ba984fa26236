"""The JSON that commands and routes give. Keys may be added, but never changed or removed."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from arena.model.games import Fault, FaultKind
from arena.results.standings import LadderTable, Standing, Table, TournamentTable
from arena.results.verdict import head_to_head
from arena.store.games import StoredGame
from arena.store.tournaments import Status, Summary
from arena_sdk.rules import Rules

Document = dict[str, Any]


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def rules(value: Rules) -> Document:
    return {"edition": value.edition, "players": value.players, "tokens": value.tokens}


def standing(row: Standing) -> Document:
    return {
        "rank": row.rank,
        "rank_range": list(row.rank_range),
        "bot": row.bot,
        "version": row.version,
        "remote": row.remote,
        "rating": row.rating,
        "mu": row.score.mu,
        "sigma": row.score.sigma,
        "games": row.score.games,
        "wins": row.score.wins,
        "win_rate": row.win_rate,
        "win_rate_interval": [round(end, 6) for end in row.win_interval],
        "faults": {kind.value: row.score.faults.get(kind, 0) for kind in FaultKind},
    }


def summary(tournament: Summary) -> Document:
    return {
        "id": tournament.id,
        "name": tournament.name,
        "status": tournament.status.value,
        "created": timestamp(tournament.created),
        "rules": rules(tournament.rules),
        "seed_hash": tournament.seed_hash,
        "games": tournament.games,
        "planned_games": tournament.planned_games,
        "decisions": tournament.decisions,
    }


def tournament(table: TournamentTable) -> Document:
    stored = table.tournament
    return {
        **summary(stored),
        "seed": stored.seed if stored.status is Status.FINISHED else None,
        **_standings(table),
        "head_to_head": {
            bot: {other: met._asdict() for other, met in meetings.items()}
            for bot, meetings in head_to_head(table).items()
        },
        "withdrawn": [{"bot": each.bot, "reason": each.reason} for each in stored.withdrawn],
    }


def ladder(table: LadderTable) -> Document:
    return {
        "rules": rules(table.rules) if table.rules else None,
        **_standings(table),
        "other_ladders": [rules(other) for other in table.others],
    }


def game(stored: StoredGame) -> Document:
    """A game without its moves, and with nothing that only a bot's owner may see."""
    return {
        "id": stored.id,
        "tournament": stored.tournament,
        "deal": stored.deal,
        "rated": stored.rated,
        "seats": list(stored.seats),
        "ranks": list(stored.ranks),
        "tokens": list(stored.tokens),
        "faults": [fault(stored, each) for each in stored.faults],
    }


def fault(stored: StoredGame, value: Fault) -> Document:
    return {
        "seat": value.seat,
        "bot": stored.seats[value.seat],
        "kind": value.cause.kind.value,
        "move": value.move,
    }


def _standings(table: Table) -> Document:
    # Times differ from run to run, so they stand apart from the standings, which do not.
    return {
        "standings": [standing(row) for row in table.standings],
        "seconds_per_move": {row.bot: row.seconds_per_move for row in table.standings},
    }
