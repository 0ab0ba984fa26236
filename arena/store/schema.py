"""The SQL tables. A change here needs a migration, and a test holds the two equal."""

from typing import Any

import sqlalchemy
from sqlalchemy import JSON, BigInteger, Index, Integer, UniqueConstraint
from sqlmodel import Field, SQLModel, col

from arena.model import Order, Purpose, bots
from arena_sdk.rules import Rules

METADATA = SQLModel.metadata
METADATA.naming_convention = {
    "ix": "ix_%(column_0_label)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

# SQLite's INTEGER has 64 bits already, and only under that name is a key the row's own id.
BIG: Any = BigInteger().with_variant(Integer(), "sqlite")


def select_columns(*columns: Any) -> Any:
    """To a type checker, SQLModel's columns are their values, which `select` does not take."""
    return sqlalchemy.select(*columns)


# Times are seconds since 1970, UTC: SQLite would drop a datetime's offset.


class BotFile(SQLModel, table=True):
    """A file of the version with this `digest`. Versions with the same files share them."""

    __tablename__ = "bot_file"

    digest: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    content: bytes


class Owner(SQLModel, table=True):
    """Somebody who may enter a hosted competition. `key` is the name as it is compared."""

    __table_args__ = (UniqueConstraint("key"),)

    id: int = Field(default=None, primary_key=True)
    name: str
    key: str
    created: float


class Token(SQLModel, table=True):
    """Only a token's SHA-256 is stored."""

    digest: str = Field(primary_key=True)
    owner_id: int = Field(foreign_key="owner.id", index=True)
    created: float
    revoked: float | None = None


class VersionRow(SQLModel, table=True):
    """A name and a hash of files. A name's current version is the one `entered` last.

    It has an owner if it was submitted; otherwise it is the organiser's. Earlier formats did not
    record whether it is `trusted`, and until that is known it is not.
    """

    __tablename__ = "version"
    __table_args__ = (UniqueConstraint("name", "digest"),)

    id: int = Field(default=None, primary_key=True)
    name: str
    digest: str
    remote: bool
    created: float
    entered: float
    retired: bool = False
    owner_id: int | None = Field(default=None, foreign_key="owner.id", index=True)
    contents: str = ""
    trusted: bool | None = None

    @property
    def bot(self) -> bots.Entrant:
        return bots.Entrant(self.name, self.digest, self.remote, self.contents)


class Entry(SQLModel, table=True):
    """A bot's name, which is its first owner's for good. `key` is the name as it is compared.

    It is `placed` while it holds one of its owner's places on the ladder, and has an `upload`
    while it holds one in the final. Neither counts while the organiser has it `barred`.
    If its versions have all moved to another name, it was `renamed` to that.
    """

    key: str = Field(primary_key=True)
    name: str
    owner_id: int = Field(foreign_key="owner.id", index=True)
    placed: bool = False
    upload_id: int | None = Field(default=None, foreign_key="version.id")
    barred: bool = False
    renamed: str | None = None


class Submission(SQLModel, table=True):
    """An attempt to enter a version, whatever came of it.

    An upload has the `name` of the bot on whose page it is shown, and the name of its `rejection`.
    """

    id: int = Field(default=None, primary_key=True)
    owner_id: int = Field(foreign_key="owner.id", index=True)
    created: float
    pending: bool
    name: str | None = Field(default=None, index=True)
    rejection: str | None = None


class Closure(SQLModel, table=True):
    """At most one row: submissions are closed from `created` on. `utc_offset` is in seconds."""

    created: float = Field(primary_key=True)
    utc_offset: int = 0


class OwnDeadline(SQLModel, table=True):
    """The owner may submit `until` then, though submissions are closed."""

    __tablename__ = "extension"

    owner_id: int = Field(foreign_key="owner.id", primary_key=True)
    until: float
    utc_offset: int


class LadderSeed(SQLModel, table=True):
    """The seed of an unfinished tournament that `arena serve` started, and so may resume."""

    __tablename__ = "ladder_round"

    seed: str = Field(primary_key=True)


class RulesColumns(SQLModel):
    edition: str
    players: int
    tokens: int

    @property
    def rules(self) -> Rules:
        return Rules(self.players, self.edition, self.tokens)


class ServerRow(RulesColumns, table=True):
    """One row: the last `arena serve`, and the rules and limits of its ladder."""

    __tablename__ = "server"

    id: int = Field(default=1, primary_key=True, sa_column_kwargs={"autoincrement": False})
    runner: str | None
    site: str
    process: int
    updated: float
    limits: dict[str, Any] | None = Field(default=None, sa_type=JSON)


class TournamentRow(RulesColumns, table=True):
    """Its games have the ids from `first_game`, in the schedule's order, whenever they are played.

    If it adds games to a series of tournaments, it `extends` the first of them. All of a series are
    `anonymous`, or none is, and likewise `final`. A play-off has `contenders`, by name. The front
    page leads with the series whose first was `featured` last.
    """

    __tablename__ = "tournament"

    id: int = Field(default=None, primary_key=True)
    name: str
    seed: str
    settings: dict[str, Any] = Field(sa_type=JSON)
    plan: dict[str, Any] = Field(sa_type=JSON)
    trueskill: dict[str, float] = Field(sa_type=JSON)
    first_game: int = Field(sa_type=BIG)
    planned_games: int = Field(sa_type=BIG)
    units_done: int = Field(default=0, sa_type=BIG)
    games: int = Field(default=0, sa_type=BIG)
    decisions: int = Field(default=0, sa_type=BIG)
    created: float
    updated: float
    finished: float | None = None
    runner: str | None = None
    purpose: str = Purpose.TOURNAMENT.value
    rating_order: str = Order.SPREAD.value
    extends: int | None = Field(default=None, index=True)
    anonymous: bool = False
    final: bool = False
    contenders: list[str] | None = Field(default=None, sa_type=JSON)
    featured: float | None = Field(default=None, index=True)


IS_PUBLIC = col(TournamentRow.purpose) == Purpose.TOURNAMENT.value
"""A condition of every query of tournaments whose answer may leave this machine."""


class AssignmentRow(SQLModel, table=True):
    """What a tournament that grades needs besides: an `arena.grading.documents.Assignment`."""

    __tablename__ = "assignment"

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)


class EntrantRow(SQLModel, table=True):
    """A bot in a tournament. It has no version if it could not be read.

    One that an extension has `carried` over was not entered again, so does not become current.
    """

    __tablename__ = "entrant"
    __table_args__ = (UniqueConstraint("tournament_id", "name"),)

    id: int = Field(default=None, primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id")
    name: str
    version_id: int | None = Field(foreign_key="version.id", index=True)
    scheduled: bool
    withdrawn: str | None = None
    withdrawn_kind: str | None = None
    carried: bool = False


class CorrectionRow(SQLModel, table=True):
    """An `arena.model.Correction`."""

    __tablename__ = "correction"

    id: int = Field(default=None, primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id", index=True)
    bot: str | None
    reason: str
    created: float
    undone: float | None = None


class LogRow(SQLModel, table=True):
    """The start and the end of what an entrant printed."""

    __tablename__ = "log"

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    text: str


class ActivityRow(SQLModel, table=True):
    """How long the referee has waited for an entrant's moves."""

    __tablename__ = "effort"

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    moves: int = Field(default=0, sa_type=BIG)
    seconds: float = 0.0


class GameRow(SQLModel, table=True):
    """`deal` is the one whose decks were used. arena.model.transcript reads `transcript`."""

    __tablename__ = "game"

    id: int = Field(primary_key=True, sa_type=BIG, sa_column_kwargs={"autoincrement": False})
    tournament_id: int = Field(foreign_key="tournament.id")
    deal: int = Field(sa_type=BIG)
    transcript: bytes


class SeatRow(SQLModel, table=True):
    __tablename__ = "seat"
    __table_args__ = (
        Index("ix_seat_entrant_id", "entrant_id", "game_id"),
        {"sqlite_with_rowid": False},
    )

    game_id: int = Field(foreign_key="game.id", primary_key=True, sa_type=BIG)
    seat: int = Field(primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id")
    rank: int
    tokens: int


class FaultRow(SQLModel, table=True):
    """A forfeit. The view that led to it is in the game's transcript, at `move`."""

    __tablename__ = "fault"
    __table_args__ = (Index("ix_fault_entrant_id", "entrant_id", "game_id"),)

    game_id: int = Field(foreign_key="game.id", primary_key=True, sa_type=BIG)
    seat: int = Field(primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id")
    move: int
    kind: str
    message: str
    detail: str
    restarted: bool


class ScoreColumns(SQLModel):
    """The fields of `arena.model.scores.Score`."""

    mu: float
    sigma: float
    seat_games: list[int] = Field(sa_type=JSON)
    seat_wins: list[int] = Field(sa_type=JSON)
    faults: dict[str, int] = Field(sa_type=JSON)
    history: list[Any] = Field(sa_type=JSON)
    moves: int = Field(sa_type=BIG)
    seconds: float


class StandingRow(ScoreColumns, table=True):
    __tablename__ = "standing"

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)


class TournamentTally(SQLModel, table=True):
    """An `arena.model.scores.Tally`. `bots` are entrant ids, joined by commas."""

    __tablename__ = "tournament_tally"

    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True)
    bots: str = Field(primary_key=True)
    sums: dict[str, Any] = Field(sa_type=JSON)


class LadderRow(RulesColumns, table=True):
    __tablename__ = "ladder"
    __table_args__ = (UniqueConstraint("edition", "players", "tokens"),)

    id: int = Field(default=None, primary_key=True)
    updated: float


class Rating(ScoreColumns, table=True):
    """A version that has `played` on a ladder. It is `shown` if it holds its bot's row.

    It is rated `apart`, from all its own games, unless it is shown and has met another that is.
    It is `stale` only within the transaction that changes its games.
    """

    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    version_id: int = Field(foreign_key="version.id", primary_key=True)
    played: int = Field(default=0, sa_type=BIG)
    shown: bool = False
    apart: bool = False
    stale: bool = False


class LadderTally(SQLModel, table=True):
    """An `arena.model.scores.Tally`. `bots` are version ids, of which `newest` is the last."""

    __tablename__ = "ladder_tally"
    __table_args__ = (Index("ix_ladder_tally_newest", "ladder_id", "newest"),)

    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    bots: str = Field(primary_key=True)
    newest: int
    sums: dict[str, Any] = Field(sa_type=JSON)


class LadderPart(SQLModel, table=True):
    """What one table of a tournament gives a `LadderTally`. `decks` hashes the seed and names."""

    __tablename__ = "ladder_part"

    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    bots: str = Field(primary_key=True)
    decks: str = Field(primary_key=True)
    tournament_id: int = Field(foreign_key="tournament.id", primary_key=True, index=True)
    sums: dict[str, Any] = Field(sa_type=JSON)
