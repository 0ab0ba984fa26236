"""The ratings table, of a tournament or of a ladder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sqlmodel import Session

from arena.errors import BadInput
from arena.model.games import Board, Entrant, Score, short_version
from arena.ratings.intervals import Contrast, rank_ranges, win_intervals
from arena.ratings.skill import rating
from arena.results.scoring import score
from arena.store import boards, bots, tournaments
from arena.store.tournaments import Status, StoredTournament
from arena_sdk.rules import Rules

_PROVISIONAL_GAMES = 6000


@dataclass(frozen=True)
class Standing:
    """One row. `key` finds the bot in its table's `board`."""

    key: int
    rank: int
    rank_range: tuple[int, int]
    bot: str
    version: str
    remote: bool
    rating: float
    win_interval: tuple[float, float]
    score: Score

    @property
    def win_rate(self) -> float:
        return self.score.wins / self.score.games if self.score.games else 0.0

    @property
    def seconds_per_move(self) -> float | None:
        return self.score.seconds / self.score.moves if self.score.moves else None


@dataclass(frozen=True)
class Table:
    """Standings, best first, with the board behind them and how its bots are compared."""

    standings: tuple[Standing, ...]
    board: Board
    contrast: Contrast


@dataclass(frozen=True)
class TournamentTable(Table):
    """Until the tournament finishes, the standings are provisional, from its first games."""

    tournament: StoredTournament


@dataclass(frozen=True)
class LadderTable(Table):
    """`rules` is `None` when there is no ladder yet. `others` are the other ladders."""

    rules: Rules | None
    others: tuple[Rules, ...]


def tournament_table(session: Session, tournament_id: int) -> TournamentTable:
    tournament = tournaments.load(session, tournament_id)
    if tournament.status is Status.FINISHED:
        board = boards.tournament_board(session, tournament.id)
    else:
        board = score(session, tournament, _PROVISIONAL_GAMES)
    entrants = {tournament.entrant_ids[each.name]: each for each in tournament.plan.entrants}
    contrast = Contrast.SHARED_OPPONENTS if tournament.plan.newcomers else Contrast.MEAN_SCORE
    return TournamentTable(rank(board, entrants, contrast), board, contrast, tournament)


def ladder_table(
    session: Session,
    players: int | None = None,
    edition: str | None = None,
    tokens: int | None = None,
) -> LadderTable:
    """The current versions on the latest ladder that fits. Raises `BadInput` if none does."""
    ladders, contrast = boards.ladders(session), Contrast.SHARED_OPPONENTS
    if not ladders:
        return LadderTable((), Board(), contrast, None, ())
    for ladder in ladders:
        rules = ladder.rules
        wanted = ((players, rules.players), (edition, rules.edition), (tokens, rules.tokens))
        if all(asked in (None, actual) for asked, actual in wanted):
            break
    else:
        choices = "; ".join(rules_flags(ladder.rules) for ladder in ladders)
        raise BadInput(f"No ladder has those rules. There are: {choices}")
    board = boards.ladder_board(session, ladder.id)
    current = {
        version.id: Entrant(version.name, version.digest, version.remote)
        for version in bots.versions(session)
        if version.current and not version.retired
    }
    others = tuple(other.rules for other in ladders if other is not ladder)
    return LadderTable(rank(board, current, contrast), board, contrast, rules, others)


def rank(board: Board, entrants: Mapping[int, Entrant], contrast: Contrast) -> tuple[Standing, ...]:
    """Rank those of `entrants` that have a score on `board`, by rating and then by name."""
    order = sorted(
        entrants.keys() & board.scores.keys(),
        key=lambda key: (-rating(board.scores[key]), entrants[key].name),
    )
    ranges, intervals = rank_ranges(board, order, contrast), win_intervals(board)
    return tuple(
        Standing(
            key,
            place,
            ranges[key],
            entrants[key].name,
            short_version(entrants[key].digest),
            entrants[key].remote,
            rating(board.scores[key]),
            intervals[key],
            board.scores[key],
        )
        for place, key in enumerate(order, 1)
    )


def describe_rules(rules: Rules) -> str:
    return f"{rules.edition}, {rules.players} players, first to {rules.tokens}"


def rules_flags(rules: Rules) -> str:
    return f"--edition {rules.edition} --players {rules.players} --tokens {rules.tokens}"
