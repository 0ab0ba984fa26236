"""The games that a user asks to have listed."""

from collections.abc import Collection, Container
from dataclasses import dataclass

from sqlmodel import Session

from arena.errors import BadInput
from arena.model import StoredGame
from arena.store import bots, games, tournaments


@dataclass(frozen=True)
class Wanted:
    """`opponent` and `won` speak of `bot`, and so does `faults` if there is one."""

    tournament: int | None
    bot: str | None
    opponent: str | None
    won: bool | None
    faults: bool
    limit: int | None

    def __post_init__(self) -> None:
        if self.by_outcome and self.bot is None:
            raise BadInput("--opponent and --result speak of one bot. Name it with --bot.")

    @property
    def by_outcome(self) -> bool:
        return self.opponent is not None or self.won is not None

    def fits(self, game: StoredGame, own: Container[str]) -> bool:
        """Whether one of the bots `own` met the `opponent` in `game`, with that result."""
        return any(
            self.won in (None, rank == 1) and self.opponent in {None, *game.seats} - {name}
            for name, rank in zip(game.seats, game.ranks, strict=True)
            if name in own
        )


@dataclass(frozen=True)
class Listing:
    """The faults to show are those of `bots`, or of all. There may be `more` past the limit."""

    games: list[StoredGame]
    bots: Collection[str] | None
    more: bool


def list_games(session: Session, wanted: Wanted) -> Listing:
    number, bot, limit = wanted.tournament, wanted.bot, wanted.limit
    if number is not None:
        tournaments.load(session, number)
    for name in (bot, wanted.opponent):
        if name is not None:
            bots.check_entered(session, name)
    filters = (number, bot, wanted.faults, limit and limit + 1, None, wanted.opponent, wanted.won)
    found = list(games.find(session, *filters))
    return Listing(found[:limit], None if bot is None else {bot}, len(found) > len(found[:limit]))
