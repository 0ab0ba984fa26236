"""The documents of tournaments and games, as commands, routes and exports all give them.

A key may be added, but never changed or removed.
"""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
)

from arena.model import FaultKind, RankedBy, StoredGame
from arena.model.document import Document as Document
from arena.store.tournaments import Status
from arena_sdk.rules import Card, Rules

Timestamp = Annotated[datetime, PlainSerializer(lambda when: f"{when:%Y-%m-%dT%H:%M:%SZ}", str)]
CardName = Annotated[Card, PlainSerializer(lambda card: card.name.lower(), str)]
# An export counts none of a kind that is newer than it.
FaultCounts = Annotated[
    dict[FaultKind, int], AfterValidator(lambda counts: dict.fromkeys(FaultKind, 0) | counts)
]


class Placing(Document):
    rank: int
    rank_range: tuple[int, int] = Field(description="The ranks that the games support, at 95%.")
    bot: str
    version: str
    remote: bool = Field(description="It ran on its owner's machine.")


class Figures(Document):
    rating: float = Field(description="`mu` less three `sigma`.")
    mu: float
    sigma: float
    games: int
    wins: int
    win_rate: float
    win_rate_interval: tuple[float, float]
    faults: FaultCounts


class Standing(Figures, Placing):
    """One row of the standings."""

    waiting: str | None = Field(
        None, description="On a ladder, a newer version that has too few games to take this row."
    )
    owner: str | None = Field(None, description="Null if it has none, or in an anonymous series.")
    built_in: bool = False


class WarningKind(StrEnum):
    IDENTICAL = "identical"
    LOPSIDED = "lopsided"
    UNCONNECTED = "unconnected"


class TableWarning(Document):
    """Something about the standings to look into."""

    kind: WarningKind
    bots: list[str]
    message: str


class CorrectionDocument(Document):
    tournament: int
    bot: str | None = Field(description="It was disqualified. Null: the tournament was excluded.")
    reason: str
    created: Timestamp
    undone: Timestamp | None


class Rated(Document):
    ranked_by: RankedBy = RankedBy.WINS
    standings: list[Standing]
    # Times differ from run to run, so they stand apart from the standings, which do not.
    seconds_per_move: dict[str, float | None]
    warnings: list[TableWarning] = []  # noqa: RUF012


class LadderDocument(Rated):
    rules: Rules | None = Field(description="Null until a tournament has finished.")
    other_ladders: list[Rules]
    corrections: list[CorrectionDocument] = Field([], description="Those that are in force.")


class Meeting(Document):
    games: int
    share: float = Field(
        description="How many it won of those that either won, with shared wins as halves. "
        "Where places count: of all, how many it placed higher in."
    )


class WithdrawalDocument(Document):
    bot: str
    reason: str = Field(description="On the site, in general words: it could quote the bot.")


class Disqualification(Document):
    bot: str
    reason: str


class TournamentSummary(Document):
    id: int
    name: str
    status: Status
    created: Timestamp
    rules: Rules
    seed_hash: str
    games: int
    planned_games: int
    decisions: int
    excluded: bool = Field(False, description="It does not count for the ladder.")
    extends: int | None = Field(None, description="The tournament to which it adds games.")
    final: bool = Field(False, description="It is a competition's final, or a part of one.")


class PlayOffDocument(Document):
    tournaments: list[int]
    first_rank: int
    bots: list[str] = Field(description="As it ordered them, from `first_rank` down.")
    standings: list[Standing] = Field(description="Theirs, from its games alone.")
    message: str


class Combined(Rated):
    """The standings of several tournaments together."""

    tournaments: list[int]
    rules: Rules
    games: int
    head_to_head: dict[str, dict[str, Meeting]]
    corrections: list[CorrectionDocument] = Field(
        description="The disqualifications that are in force."
    )
    withdrawn: list[WithdrawalDocument] = Field(description="Those that have no row.")
    play_offs: list[PlayOffDocument]


class TournamentDocument(Rated, TournamentSummary):
    seed: str | None = Field(description="Null while its deals are in play.")
    head_to_head: dict[str, dict[str, Meeting]]
    withdrawn: list[WithdrawalDocument]
    disqualified: list[Disqualification] = []  # noqa: RUF012
    corrections: list[CorrectionDocument] = Field([], description="With those that were undone.")
    contenders: list[str] = Field([], description="In a play-off, the bots that it reorders.")
    series: Combined | None = Field(
        None, description="The result of all its parts. Null if it has no other, and in an export."
    )


Published = LadderDocument | TournamentDocument | Combined
"""What `arena ratings` may print."""


class FaultDocument(Document):
    seat: int
    bot: str
    kind: FaultKind
    move: int


class GameSummary(Document):
    """A game without its moves, and with nothing that only a bot's owner may see."""

    id: int
    tournament: int
    deal: int
    rated: bool
    seats: list[str]
    ranks: list[int]
    tokens: list[int]
    faults: Sequence[FaultDocument]

    @classmethod
    def of_game(cls, game: StoredGame, **given: Any) -> Self:
        faults = [
            FaultDocument.of(f, bot=game.seats[f.seat], kind=f.cause.kind) for f in game.faults
        ]
        return cls.of(game, **{"faults": faults, **given})
