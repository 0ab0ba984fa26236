"""What comes of playing: games, faults and withdrawals."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arena.errors import Missing
from arena.model.reasons import FaultKind, Reason, WithdrawalKind, quoted
from arena.model.transcript import Replay
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer


@dataclass(frozen=True)
class Withdrawal:
    bot: str
    reason: Reason[WithdrawalKind]
    output: str = ""

    @property
    def in_general_words(self) -> "Withdrawal":
        """All that the public is told, since the reason may quote the bot."""
        return Withdrawal(self.bot, quoted(self.reason.kind, self.reason.kind.value))


@dataclass(frozen=True)
class Cause:
    """Why a bot forfeited. `detail` is the evidence, such as a traceback."""

    reason: Reason[FaultKind]
    detail: str = ""
    restarted: bool = False

    @property
    def kind(self) -> FaultKind:
        return self.reason.kind

    @property
    def message(self) -> str:
        return str(self.reason)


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
class Activity:
    """What one bot did in one unit. `seconds` is how long the referee waited for its `moves`."""

    moves: int = 0
    seconds: float = 0.0
    output: str = ""
    unexplained: tuple[Cause, ...] = ()
    """Crashes that no turn repeated, so that they cost no game."""
    computed: float | None = None
    """The CPU time of its `moves`, where that was measured."""


@dataclass(frozen=True)
class UnitResult:
    """A unit's games in order of deal, and the activity of each of its entrants.

    Games are missing only after a withdrawal, or where a remote bot dropped.
    """

    games: tuple[GameRecord, ...]
    activities: tuple[Activity, ...]
    withdrawals: tuple[Withdrawal, ...] = ()


@dataclass(frozen=True)
class StoredGame:
    """`seats` are names. A game is not `rated` if a bot in it was withdrawn or disqualified."""

    id: int
    tournament: int
    rules: Rules
    deal: int
    rated: bool
    seats: tuple[str, ...]
    ranks: tuple[int, ...]
    tokens: tuple[int, ...]
    faults: tuple[Fault, ...]
    transcript: bytes = field(repr=False)

    def replay(self) -> Replay:
        return Replay(self.rules, self.transcript)

    def bot_seed(self, seed: str, seat: int) -> int:
        """What the `rng` of the bot in `seat` started from, given its tournament's `seed`."""
        return Dealer(seed, self.rules, self.seats).bot_seed(self.deal, seat)

    def check_seat(self, seat: int | None) -> None:
        if seat is not None and seat not in range(len(self.seats)):
            last = len(self.seats) - 1
            raise Missing(f"Game {self.id} has no seat {seat}. Its seats are 0 to {last}.")
