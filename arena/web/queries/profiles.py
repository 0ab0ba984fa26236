"""All that is public of one bot: its versions, and one version's record in one scope."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, Self

from pydantic import Field
from sqlmodel import Session

from arena.errors import Missing
from arena.model import Entrant
from arena.replay.habits import Habits, study
from arena.standings.documents import Document, Figures, Meeting, Timestamp
from arena.standings.ranking import Standings, front_ladder, ladder_standings
from arena.store import boards, browsing
from arena.store.bots import StoredVersion
from arena.text import slug
from arena.web.queries import public
from arena.web.queries.public import GameFilter, LiveStandings, Scope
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
    mu: float
    sigma: float


class VersionHistory(Document):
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
    ranked: bool = Field(True, exclude=True)
    twin: str | None = Field(None, exclude=True)
    """Its name in a tournament that has the same version already."""


class Moment(Document):
    games: int
    mu: float
    sigma: float


class Record(Figures):
    rules: Rules
    rank: int | None = Field(description="Null unless this version has its bot's row.")
    rank_range: tuple[int, int] | None
    seconds_per_move: float | None
    seats: list[SeatResult]
    opponents: list[Opponent]
    history: list[Moment]
    habits: Habits
    field_size: int = Field(0, exclude=True)
    sealed: bool = Field(False, exclude=True)
    """Whether some of its games cannot be shown yet."""


class BotProfile(BotSummary):
    versions: list[VersionHistory]
    record: Record | None = Field(description="Null until this version has been rated.")
    current: bool = Field(True, exclude=True)
    scope: Scope = Field(Scope(), exclude=True)


def profile(session: Session, live: LiveStandings, name: str, asked: Scope) -> BotProfile:
    """Unless told otherwise: the current version, on the front page's ladder or else the latest."""
    everyone = {each.id: each for each in browsing.versions(session)}
    own = [each for each in reversed(everyone.values()) if each.name == name]
    ratings = ladder_ratings(session, own)
    fitting = [public.version_of(own, name, asked.version)] if asked.version else own
    if asked.tournament is not None:
        chosen, record = _in_tournament(session, live, fitting, asked.tournament, everyone)
        scope = Scope(None, asked.tournament, chosen.version)
    else:
        chosen, rules = _choose(session, fitting, ratings, asked.ladder)
        scope = Scope(rules, None, chosen.version)
        record = _on_ladder(session, chosen, rules, everyone) if rules else None
    versions = [VersionHistory.of(each, ladders=ratings[each]) for each in own]
    return BotProfile.of_version(chosen, versions=versions, record=record, scope=scope)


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


def count_games(session: Session, live: LiveStandings, wanted: GameFilter) -> int | None:
    """How many there are, if they are the games behind a figure of a record."""
    one_place = bool(wanted.tournament) != bool(wanted.ladder)
    if not (wanted.bot and wanted.version and wanted.rated and one_place):
        return None
    try:
        record = profile(session, live, wanted.bot, wanted.scope).record
    except Missing:
        return None
    if record is None or record.sealed:
        return None
    figures: dict[tuple[object, ...], int] = {
        (None, None, None, False): record.games,
        (None, None, True, False): record.wins,
        (None, None, False, False): record.games - record.wins,
        (None, None, None, True): sum(record.faults.values()),
        **{(e.bot, e.version, None, False): e.games for e in record.opponents if not e.twin},
    }
    return figures.get((wanted.opponent, wanted.opponent_version, wanted.won, wanted.faults))


def _choose(
    session: Session,
    versions: Sequence[StoredVersion],
    ratings: Mapping[StoredVersion, list[LadderRating]],
    wanted: Rules | None,
) -> tuple[StoredVersion, Rules | None]:
    """The newest of `versions` that is rated on the ladder `wanted`, or the newest of all."""
    for version in versions:
        rated = [each.rules for each in ratings[version]]
        if wanted is None:
            front = front_ladder(session)
            return version, front if front in rated else next(iter(rated), None)
        if wanted in rated:
            return version, wanted
    # A correction can take a rating away, and links to it must still lead somewhere.
    played = {
        (e.version, e.rules)
        for e in browsing.appearances(session, versions[0].name)
        if not e.withdrawn
    }
    for version in versions:
        if (version.id, wanted) in played:
            return version, None
    raise Missing(f"That version of {versions[0].name} has no rating on that ladder.")


def _on_ladder(
    session: Session, version: StoredVersion, rules: Rules, everyone: Mapping[int, StoredVersion]
) -> Record:
    _, standings = ladder_standings(session, **asdict(rules), also=version.id)
    ranked = set(standings.keys.values())
    sealed = browsing.sealed_tournaments(session)
    given: dict[str, Any] = {
        "rules": rules,
        "habits": _habits(session, version, Scope(rules)),
        "sealed": any(
            each.finished and (each.version, each.rules) == (version.id, rules)
            for each in browsing.appearances(session, version.name)
            if each.tournament in sealed
        ),
    }
    if version.id not in ranked:
        alone = {version.id: Entrant(version.name, version.digest, version.remote)}
        standings = Standings(standings.board, alone, standings.contrast)
        given |= {"rank": None, "rank_range": None}

    def opponent(key: int, **met: Any) -> Opponent:
        return Opponent.of(everyone[key], bot=everyone[key].name, ranked=key in ranked, **met)

    return _record(standings, version.name, opponent, **given)


def _in_tournament(
    session: Session,
    live: LiveStandings,
    versions: Sequence[StoredVersion],
    number: int,
    everyone: Mapping[int, StoredVersion],
) -> tuple[StoredVersion, Record | None]:
    tournament = public.tournament(session, number)
    entered = public.entered_versions(session, tournament)
    name = next((name for name, each in entered.items() if each in versions), None)
    if name is None:
        raise Missing(f"That version of {versions[0].name} was not in tournament {number}.")
    standings, sealed = live.of(session, tournament), public.is_sealed(session, number)
    if name not in standings.keys:
        return entered[name], None
    names = {key: name for name, key in standings.keys.items()}

    def opponent(key: int, **met: Any) -> Opponent:
        other = everyone[tournament.version_ids[names[key]]]
        twin = None if names[key] in entered else names[key]
        return Opponent.of(other, bot=other.name, twin=twin, **met)

    habits = study([]) if sealed else _habits(session, entered[name], Scope(tournament=number))
    given = {"rules": tournament.rules, "habits": habits, "sealed": sealed}
    return entered[name], _record(standings, name, opponent, **given)


def _record(
    standings: Standings, name: str, opponent: Callable[..., Opponent], **given: Any
) -> Record:
    board, score = standings.board, standings.scores[name]
    met = board.meetings(standings.keys[name])
    seats = enumerate(zip(score.seat_games, score.seat_wins, strict=True))
    return Record.of(
        next(row for row in standings.rows if row.bot == name),
        **given,
        seconds_per_move=score.seconds_per_move,
        seats=[SeatResult(seat=seat, games=games, wins=wins) for seat, (games, wins) in seats],
        opponents=[
            opponent(key, games=met[key][0], share=met[key][1])
            for key in sorted(met, key=lambda key: -board.scores[key].rating)
        ],
        history=[Moment(games=games, mu=mu, sigma=sigma) for games, mu, sigma in score.history],
        field_size=len(standings.rows),
    )


def _habits(session: Session, version: StoredVersion, scope: Scope) -> Habits:
    wanted = GameFilter.within(scope, version.name, version=version.version, rated=True)
    names = public.entered_as(session, version.name, version.version)
    games, _ = public.find_games(session, wanted, STUDIED_GAMES)
    seats = [
        min(seat for seat, bot in enumerate(game.seats) if (game.tournament, bot) in names)
        for game in games
    ]
    return _study(tuple(zip(games, seats, strict=True)))


# A page that is being watched asks again every few seconds, mostly about the same games.
_study = lru_cache(maxsize=64)(study)
