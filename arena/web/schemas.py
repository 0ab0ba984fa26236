"""The shapes of the JSON routes' answers. Keys may be added, but never changed or removed."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field

from arena.model.games import FaultKind
from arena.results.habits import Ending
from arena.results.replay.mistakes import MistakeKind
from arena.store.tournaments import Status


class Answer(BaseModel):
    # A key that is not described here is left out, so that none goes out unnoticed.
    model_config = ConfigDict(extra="ignore")


class Problem(Answer):
    detail: str


class Health(Answer):
    status: str


class Rules(Answer):
    edition: str
    players: int
    tokens: int


class Standing(Answer):
    rank: int
    rank_range: tuple[int, int] = Field(description="The ranks that the games support, at 95%.")
    bot: str
    version: str
    remote: bool = Field(description="It ran on its owner's machine.")
    rating: float = Field(description="`mu` less three `sigma`.")
    mu: float
    sigma: float
    games: int
    wins: int
    win_rate: float
    win_rate_interval: tuple[float, float]
    faults: dict[FaultKind, int]


class Standings(Answer):
    standings: list[Standing]
    seconds_per_move: dict[str, float | None]


class Ladder(Standings):
    rules: Rules | None = Field(description="Null until a tournament has finished.")
    other_ladders: list[Rules]


class TournamentSummary(Answer):
    id: int
    name: str
    status: Status
    created: str
    rules: Rules
    seed_hash: str
    games: int
    planned_games: int
    decisions: int


class Tournaments(Answer):
    tournaments: list[TournamentSummary]
    next_page: int | None


class Meeting(Answer):
    games: int
    share: float = Field(description="Of games in which it placed higher, with ties as halves.")


class Withdrawal(Answer):
    bot: str
    reason: str = Field(description="In general words: the full reason can quote the bot.")


class Tournament(Standings, TournamentSummary):
    seed: str | None = Field(description="Null while its deals are in play.")
    head_to_head: dict[str, dict[str, Meeting]]
    withdrawn: list[Withdrawal]


class BotSummary(Answer):
    bot: str
    slug: str = Field(description="The name as it stands in paths.")
    version: str
    remote: bool
    retired: bool


class Bots(Answer):
    bots: list[BotSummary]


class LadderRating(Answer):
    rules: Rules
    rating: float
    games: int


class Version(Answer):
    version: str
    created: str
    current: bool
    ladders: list[LadderRating]


class SeatResult(Answer):
    seat: int
    games: int
    wins: int


class Opponent(Meeting):
    bot: str
    version: str


class Moment(Answer):
    games: int
    mu: float
    sigma: float


class Habits(Answer):
    """From replaying the version's latest rated games."""

    games: int
    moves: int
    rounds_won: dict[Ending, int]
    rounds_lost: dict[Ending, int]
    mistakes: dict[MistakeKind, int]


class Record(Answer):
    rules: Rules
    rank: int | None = Field(description="Null for an earlier version, or a retired bot.")
    rank_range: tuple[int, int] | None
    rating: float
    mu: float
    sigma: float
    games: int
    wins: int
    win_rate: float
    win_rate_interval: tuple[float, float]
    faults: dict[FaultKind, int]
    seconds_per_move: float | None
    seats: list[SeatResult]
    opponents: list[Opponent]
    history: list[Moment]
    habits: Habits


class Bot(BotSummary):
    versions: list[Version]
    record: Record | None = Field(description="Null until this version has been rated.")


class Fault(Answer):
    seat: int
    bot: str
    kind: FaultKind
    move: int


class GameSummary(Answer):
    id: int
    tournament: int
    deal: int
    rated: bool
    seats: list[str]
    ranks: list[int]
    tokens: list[int]
    faults: list[Fault]


class Games(Answer):
    games: list[GameSummary]
    next_before: int | None = Field(description="Null at the end. A short page is not the end.")


class Place(Answer):
    seat: int
    hand: list[str | None] = Field(description="Null for a hidden card.")
    discards: list[str]
    tokens: int
    protected: bool
    out: bool


class Mistake(Answer):
    kind: MistakeKind
    why: str


class Frame(Answer):
    """The table as a decision was made, or, where `move` is null, as a round ended."""

    round: int
    move: int | None
    turn: int | None
    winners: list[int]
    players: list[Place]
    face_up: list[str]
    deck_size: int
    text: list[str]
    mistake: Mistake | None


class Game(GameSummary):
    rules: Rules
    seat: int | None = Field(description="Whose view this is; null for the all-seeing one.")
    frames: list[Frame]
