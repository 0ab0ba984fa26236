"""All that is public of one bot: its versions, and one version's record on one ladder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

from pydantic import Field
from sqlmodel import Session

from arena.errors import Missing
from arena.model import Entrant, StoredGame
from arena.results import public
from arena.results.documents import Document, Figures, Meeting, Timestamp
from arena.results.habits import Habits, study
from arena.results.standings import Standings, ladder_standings
from arena.store import boards, bots, browsing
from arena.store.bots import StoredVersion
from arena.text import slug
from arena_sdk.rules import Rules

STUDIED_GAMES = 100


class BotSummary(Document):
    bot: str
    slug: str = Field(description="The name as it stands in paths.")
    version: str
    remote: bool
    retired: bool

    @classmethod
    def of_version(cls, version: StoredVersion, **given: Any) -> Self:
        return cls.of(version, bot=version.name, slug=slug(version.name), **given)


class LadderRating(Document):
    rules: Rules
    rating: float
    games: int


class Version(Document):
    version: str
    created: Timestamp
    current: bool
    ladders: list[LadderRating]


class SeatResult(Document):
    seat: int
    games: int
    wins: int


class Opponent(Meeting):
    bot: str
    version: str
    remote: bool = Field(False, exclude=True)
    current: bool = Field(True, exclude=True)


class Moment(Document):
    games: int
    mu: float
    sigma: float


class Record(Figures):
    rules: Rules
    rank: int | None = Field(description="Null for an earlier version, or a retired bot.")
    rank_range: tuple[int, int] | None
    seconds_per_move: float | None
    seats: list[SeatResult]
    opponents: list[Opponent]
    history: list[Moment]
    habits: Habits
    field_size: int = Field(0, exclude=True)


class Bot(BotSummary):
    versions: list[Version]
    record: Record | None = Field(description="Null until this version has been rated.")
    current: bool = Field(True, exclude=True)


def profile(
    session: Session, name: str, version: str | None = None, rules: Rules | None = None
) -> Bot:
    """Unless told otherwise: the current version, on the latest ladder that has rated it."""
    everyone = {each.id: each for each in bots.versions(session, public=True)}
    own = [each for each in reversed(everyone.values()) if each.name == name]
    chosen = next((each for each in own if version in (None, each.version)), None)
    if chosen is None:
        raise Missing(f"{name} has no version {version}.")
    ratings = ladder_ratings(session, own)
    fitting = [each.rules for each in ratings[chosen] if rules in (None, each.rules)]
    if rules and not fitting:
        raise Missing(f"That version of {name} has no rating on that ladder.")
    record = _record(session, chosen, fitting[0], everyone) if fitting else None
    versions = [Version.of(each, ladders=ratings[each]) for each in own]
    return Bot.of_version(chosen, versions=versions, record=record)


def ladder_ratings(
    session: Session, versions: Sequence[StoredVersion]
) -> dict[StoredVersion, list[LadderRating]]:
    """For each version, the latest ladder first."""
    scores = boards.ladder_scores(session, [each.id for each in versions])
    ladders = boards.ladders(session)
    return {
        version: [
            LadderRating.of(score, rules=ladder.rules)
            for ladder in ladders
            if (score := scores.get((version.id, ladder.id)))
        ]
        for version in versions
    }


def _record(
    session: Session, version: StoredVersion, rules: Rules, everyone: Mapping[int, StoredVersion]
) -> Record:
    _, standings = ladder_standings(session, **asdict(rules), also=version.id)
    board, score = standings.board, standings.board.scores[version.id]
    unranked = {}
    if standings.keys.get(version.name) != version.id:
        alone = {version.id: Entrant(version.name, version.digest, version.remote)}
        standings = Standings(board, alone, standings.contrast)
        unranked = {"rank": None, "rank_range": None}
    met = sorted(board.meetings(version.id).items(), key=lambda each: -board.scores[each[0]].rating)
    seats = enumerate(zip(score.seat_games, score.seat_wins, strict=True))
    return Record.of(
        next(row for row in standings.rows if row.bot == version.name),
        **unranked,
        rules=rules,
        seconds_per_move=score.seconds_per_move,
        seats=[SeatResult(seat=seat, games=games, wins=wins) for seat, (games, wins) in seats],
        opponents=[
            Opponent.of(everyone[key], bot=everyone[key].name, games=games, share=share)
            for key, (games, share) in met
        ],
        history=[Moment(games=games, mu=mu, sigma=sigma) for games, mu, sigma in score.history],
        habits=study(_latest_games(session, version, rules)),
        field_size=len(standings.rows),
    )


def _latest_games(
    session: Session, version: StoredVersion, rules: Rules
) -> Iterator[tuple[StoredGame, int]]:
    sealed = browsing.sealed_tournaments(session)
    played = [
        each
        for each in browsing.appearances(session, version.name)
        if (each.version, each.rules, each.withdrawn) == (version.id, rules, None)
        and each.tournament not in sealed
    ]
    names = {(each.tournament, each.entered_as) for each in played}
    ids, _ = browsing.search(session, list(public.sources_of(played).values()), STUDIED_GAMES)
    for game in public.load_games(session, ids):
        for seat, bot in enumerate(game.seats if game.rated else ()):
            if (game.tournament, bot) in names:
                yield game, seat
                break


class StoredBot(Document):
    bot: str
    version: str
    versions: int
    created: Timestamp
    remote: bool
    retired: bool


class Log(Document):
    bot: str
    tournament: int
    output: str
