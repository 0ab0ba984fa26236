"""What ratings are made from, and what they come to."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.reasons import FaultKind


class Outcome(NamedTuple):
    """What rating needs of a game. `bots` and `ranks` are by seat."""

    position: int
    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    faults: tuple[tuple[int, FaultKind], ...] = ()


@dataclass
class Score:
    """One bot's running account, in a tournament or on a ladder.

    `history` holds (games, mu, sigma) at ever wider steps.
    """

    mu: float
    sigma: float
    seat_games: list[int]
    seat_wins: list[int]
    faults: dict[str, int] = field(default_factory=dict)
    history: list[tuple[int, float, float]] = field(default_factory=list)
    moves: int = 0
    seconds: float = 0.0

    @property
    def games(self) -> int:
        return sum(self.seat_games)

    @property
    def wins(self) -> int:
        return sum(self.seat_wins)

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma

    @property
    def seconds_per_move(self) -> float | None:
        return self.seconds / self.moves if self.moves else None


@dataclass
class Tally:
    """One table's running sums over its deals, from which intervals are made.

    Lists follow the table's bots in ascending order of id. In one game a bot's points are the
    share of its opponents that it placed above, with ties as halves; in one deal, its points and
    its wins are their means over the rotations. `ahead[i][j]` counts games, with ties as halves.
    """

    deals: int
    games: int
    points: list[float]
    products: list[list[float]]
    wins: list[float]
    win_squares: list[float]
    ahead: list[list[float]]


@dataclass
class Board:
    """The scores and tallies of a tournament, by entrant id, or of a ladder, by version id."""

    scores: dict[int, Score] = field(default_factory=dict)
    tallies: dict[tuple[int, ...], Tally] = field(default_factory=dict)

    def meetings(self, bot: int) -> dict[int, tuple[int, float]]:
        """By opponent: their games together, and the share in which `bot` placed higher."""
        games: Counter[int] = Counter()
        ahead: dict[int, float] = defaultdict(float)
        for table, tally in self.tallies.items():
            if bot in table:
                for other, count in zip(table, tally.ahead[table.index(bot)], strict=True):
                    games[other] += tally.games
                    ahead[other] += count
        return {other: (n, ahead[other] / n) for other, n in games.items() if other != bot}
