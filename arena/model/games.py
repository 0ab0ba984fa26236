"""The values that pass between modules: settings, work units, results, faults and scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from arena_sdk.rules import Rules


@dataclass(frozen=True)
class Limits:
    """What one bot may use. Times are in seconds, and `memory` is in bytes."""

    move_time: float = 1.0
    time_bank: float = 0.0
    start_time: float = 10.0
    memory: int = 1 << 30
    sandbox: bool = False


@dataclass(frozen=True)
class Settings:
    """How a tournament is played. `games` is for each table."""

    rules: Rules = field(default_factory=Rules)
    limits: Limits = Limits()
    games: int = 200
    max_tables: int = 500
    concurrency: int = 512


@dataclass(frozen=True)
class Snapshot:
    """A version of a bot: its files, by relative POSIX path."""

    name: str
    files: Mapping[str, bytes] = field(repr=False)
    remote: bool = False

    @cached_property
    def digest(self) -> str:
        digest = sha256()
        for path, content in sorted(self.files.items()):
            digest.update(b"%s\0%d\0" % (path.encode(errors="surrogateescape"), len(content)))
            digest.update(content)
        return digest.hexdigest()


def short_version(digest: str) -> str:
    return digest[:8]


@dataclass(frozen=True)
class Entrant:
    """A bot in one tournament, under a name that no other entrant has."""

    name: str
    digest: str
    remote: bool = False


@dataclass(frozen=True)
class Withdrawal:
    bot: str
    reason: str
    output: str = ""


@dataclass(frozen=True)
class Plan:
    """Every game of a tournament: each of `deals`, at each table, in each rotation.

    `entrants` are in order of name, and a table lists indexes into them, in that order too. If
    there are `newcomers`, only tables with one of them are played. `block` deals make a unit.
    """

    rules: Rules
    entrants: tuple[Entrant, ...]
    tables: tuple[tuple[int, ...], ...]
    deals: int
    block: int
    newcomers: tuple[str, ...] = ()

    @property
    def games(self) -> int:
        return self.deals * len(self.tables) * self.rules.players

    def position(self, deal: int, table: int, rotation: int) -> int:
        """A game's place in the order of rating, from 0."""
        return (deal * len(self.tables) + table) * self.rules.players + rotation

    def locate(self, position: int) -> tuple[int, int, int]:
        """The deal, table and rotation at `position`."""
        rest, rotation = divmod(position, self.rules.players)
        return (*divmod(rest, len(self.tables)), rotation)


@dataclass(frozen=True)
class Unit:
    """A piece of work: one table, in one rotation, over a block of deals.

    The decks are keyed on `entrants`' names, which are in order.
    """

    seed: str = field(repr=False)
    settings: Settings
    entrants: tuple[Entrant, ...]
    table: int
    rotation: int
    deals: range

    def cards_of(self, deal: int) -> int:
        """Whose decks `deal` is played with. A remote bot could remember them, so gets new ones."""
        if any(entrant.remote for entrant in self.entrants):
            return deal * len(self.entrants) + self.rotation
        return deal


class FaultKind(StrEnum):
    TIMEOUT = "timeout"
    CRASH = "crash"
    ERROR = "error"
    ILLEGAL = "illegal"
    RESOURCE = "resource"
    DISCONNECT = "disconnect"


@dataclass(frozen=True)
class Cause:
    """What a bot did wrong. `message` is one line that follows the bot's name."""

    kind: FaultKind
    message: str
    detail: str = ""
    restarted: bool = False


@dataclass(frozen=True)
class Fault:
    """A forfeit, at the game's `move`th decision, counting from 1 over all seats."""

    seat: int
    move: int
    cause: Cause


class GameRecord(NamedTuple):
    """A finished game. `seats` holds indexes into its unit's entrants."""

    deal: int
    seats: tuple[int, ...]
    ranks: tuple[int, ...]
    tokens: tuple[int, ...]
    decisions: int
    transcript: bytes
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class Effort:
    """What one bot did in one unit. `seconds` is how long the referee waited for its `moves`."""

    moves: int = 0
    seconds: float = 0.0
    output: str = ""


@dataclass(frozen=True)
class UnitResult:
    """A unit's games in order of deal, and an effort for each of its entrants.

    Games are missing only after a withdrawal, or where a remote bot dropped.
    """

    games: tuple[GameRecord, ...]
    efforts: tuple[Effort, ...]
    withdrawals: tuple[Withdrawal, ...] = ()


class Usage(NamedTuple):
    """A process tree's seconds on a CPU and in the queue for one, and if it wants one now."""

    running: float
    waiting: float
    runnable: bool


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
