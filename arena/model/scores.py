"""What ratings are made from, and what they come to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from operator import itemgetter
from typing import NamedTuple, Self

from arena.model.reasons import FaultKind


class Order(StrEnum):
    """The order in which a tournament's games are rated."""

    SPREAD = "spread"
    """Each kind of finish is spread evenly."""
    PAIRS = "pairs"
    """Above two seats, a game is taken apart into `rated_pairs`, and those are spread evenly."""
    SCHEDULE = "schedule"
    """By deal, table and rotation: for tournaments that the first release began."""

    @classmethod
    def for_table(cls, players: int) -> "Order":
        return cls.PAIRS if players > 2 else cls.SPREAD


class RankedBy(StrEnum):
    """What counts in a game's result. At two seats, the two are the same."""

    WINS = "wins"
    PLACES = "places"
    """The losers' places count too: for tournaments that an earlier release began."""

    @classmethod
    def of(cls, order: Order, players: int) -> "RankedBy":
        return cls.WINS if order is Order.PAIRS or players == 2 else cls.PLACES

    @classmethod
    def together(cls, parts: Iterable["RankedBy"]) -> "RankedBy":
        """Stored parts keep their joint standings, until a new part joins them."""
        return cls.WINS if cls.WINS in parts else cls.PLACES


class Outcome(NamedTuple):
    """What rating needs of a game. `bots` and `ranks` are by seat."""

    position: int
    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    faults: tuple[tuple[int, FaultKind], ...] = ()


class Finish(NamedTuple):
    """How a game ended: its bots by name, best first, and their ranks.

    Tied bots stay in the order of their seats, since TrueSkill's result depends on that.
    """

    bots: tuple[str, ...]
    ranks: tuple[int, ...]

    @classmethod
    def of(cls, seats: Sequence[str], ranks: Sequence[int]) -> Self:
        return cls._make(
            zip(*sorted(zip(seats, ranks, strict=True), key=itemgetter(1)), strict=True)
        )


def rated_pairs(seats: Sequence[str], ranks: Sequence[int]) -> list[tuple[str, str]]:
    """Each winner with each loser. Winners are not set against each other, and nor are losers."""
    winners = [bot for bot, rank in zip(seats, ranks, strict=True) if rank == 1]
    return [(winner, bot) for winner in winners for bot in seats if bot not in winners]


@dataclass
class Score:
    """One bot's account, in a tournament or on a ladder.

    `history` holds (games, mu, sigma) at ever wider steps.
    """

    mu: float
    sigma: float
    seat_games: list[int] = field(default_factory=list)
    seat_wins: list[int] = field(default_factory=list)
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
    """One table's sums over its deals, from which ratings and intervals are made.

    Lists follow the table's bots in ascending order of id. In one game a bot's points are the
    share of its opponents that it placed above, with ties as halves; in one deal, its points and
    its wins are their means over the rotations. `ahead[i][j]` counts games, with ties as halves.
    By wins, all losers tie, and `ahead` leaves out the games that both bots lost.

    `finishes` counts what TrueSkill is fed, by a key such as `201:113`: the third bot and the first
    shared first place, and the second came third. By wins, a key has only two bots.

    `moves` and `seconds` are a bot's totals in the tournament, shared among its tables by games.
    """

    deals: int
    games: int
    points: list[float]
    products: list[list[float]]
    wins: list[float]
    win_squares: list[float]
    ahead: list[list[float]]
    finishes: dict[str, int]
    seat_games: list[list[int]]
    seat_wins: list[list[int]]
    faults: list[dict[str, int]]
    moves: list[float]
    seconds: list[float]

    @classmethod
    def empty(cls, players: int) -> Self:
        bots = range(players)
        return cls(
            deals=0,
            games=0,
            points=[0.0] * players,
            products=[[0.0] * players for _ in bots],
            wins=[0.0] * players,
            win_squares=[0.0] * players,
            ahead=[[0.0] * players for _ in bots],
            finishes={},
            seat_games=[[0] * players for _ in bots],
            seat_wins=[[0] * players for _ in bots],
            faults=[{} for _ in bots],
            moves=[0.0] * players,
            seconds=[0.0] * players,
        )


Tallies = dict[tuple[int, ...], Tally]
"""By table, which is its bots' ids in ascending order."""


@dataclass
class Board:
    """The scores and tallies of a tournament, by entrant id, or of a ladder, by version id.

    A version with no games in a ladder's `tallies` is rated `apart`, from all of its own.
    """

    scores: dict[int, Score] = field(default_factory=dict)
    tallies: Tallies = field(default_factory=dict)
    apart: dict[int, Tallies] = field(default_factory=dict)
    ranked_by: RankedBy = RankedBy.WINS

    def tallies_of(self, bot: int) -> Tallies:
        return self.apart.get(bot) or {t: each for t, each in self.tallies.items() if bot in t}

    def meetings(self, bot: int) -> dict[int, tuple[int, float]]:
        """By opponent: their games together, and `bot`'s share of those that count in `ahead`."""
        games: Counter[int] = Counter()
        ahead: dict[int, float] = defaultdict(float)
        decided: dict[int, float] = defaultdict(float)
        for table, tally in self.tallies_of(bot).items():
            own = table.index(bot)
            for place, other in enumerate(table):
                games[other] += tally.games
                ahead[other] += tally.ahead[own][place]
                decided[other] += tally.ahead[own][place] + tally.ahead[place][own]
        return {
            other: (count, ahead[other] / decided[other] if decided[other] else 0.5)
            for other, count in games.items()
            if other != bot
        }
