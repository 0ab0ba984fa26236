"""All that is public of one bot: its versions, and one version's record on one ladder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from arena.model.games import Board, Entrant, Score, short_version
from arena.ratings.skill import rating
from arena.results import public
from arena.results.habits import Habits, study
from arena.results.standings import Standing, ladder_table, rank
from arena.store import boards, bots, browsing
from arena.store.bots import StoredVersion
from arena.store.browsing import Appearance
from arena.store.games import StoredGame
from arena_sdk.rules import Rules

STUDIED_GAMES = 100
_APPEARANCES = 20


@dataclass(frozen=True)
class LadderRating:
    """One version on one ladder."""

    version: StoredVersion
    rules: Rules
    rating: float
    games: int


@dataclass(frozen=True)
class Rivalry:
    """Games with `opponent`, and the share in which the bot placed higher, ties as halves."""

    opponent: StoredVersion
    games: int
    share: float


@dataclass(frozen=True)
class Record:
    """`ranked` is how many bots share the ladder, or `None` if this version has left it."""

    rules: Rules
    standing: Standing
    ranked: int | None
    rivalries: Sequence[Rivalry]
    habits: Habits


@dataclass(frozen=True)
class Profile:
    """`record` is of `version`, if that was ever rated. Lists are newest first."""

    version: StoredVersion
    versions: Sequence[StoredVersion]
    ratings: Sequence[LadderRating]
    appearances: Sequence[Appearance]
    record: Record | None


def profile(
    session: Session, name: str, version: str | None = None, rules: Rules | None = None
) -> Profile:
    """Unless told otherwise: the current version, on the latest ladder that has rated it."""
    everyone = {each.id: each for each in bots.versions(session)}
    own = [each for each in reversed(everyone.values()) if each.name == name]
    chosen = next((each for each in own if version in (None, short_version(each.digest))), None)
    if chosen is None:
        raise public.Missing(f"{name} has no version {version}.")
    ratings = ladder_ratings(session, own)
    fitting = [each for each in ratings if each.version is chosen and rules in (None, each.rules)]
    if rules and not fitting:
        raise public.Missing(f"That version of {name} has no rating on that ladder.")
    played = browsing.appearances(session, name)
    record = _record(session, fitting[0], everyone, played) if fitting else None
    latest = [
        replace(each, withdrawn=each.withdrawn and public.general_reason(each.withdrawn))
        for each in played[:_APPEARANCES]
    ]
    return Profile(chosen, own, ratings, latest, record)


def ladder_ratings(session: Session, versions: Sequence[StoredVersion]) -> list[LadderRating]:
    """In the order of `versions`, and for each, the latest ladder first."""
    stored = browsing.ladder_ratings(session, [each.id for each in versions])
    ladders = boards.ladders(session)
    return [
        LadderRating(version, ladder.rules, rating(Score(found[0], found[1], [], [])), found[2])
        for version in versions
        for ladder in ladders
        if (found := stored.get((version.id, ladder.id)))
    ]


def _record(
    session: Session,
    rated: LadderRating,
    everyone: Mapping[int, StoredVersion],
    played: Sequence[Appearance],
) -> Record:
    version, rules = rated.version, rated.rules
    table = ladder_table(session, rules.players, rules.edition, rules.tokens)
    standing = next((row for row in table.standings if row.key == version.id), None)
    ranked = len(table.standings) if standing else None
    if standing is None:
        alone = {version.id: Entrant(version.name, version.digest, version.remote)}
        (standing,) = rank(table.board, alone, table.contrast)
    alike = [each for each in played if (each.version, each.rules) == (version.id, rules)]
    habits = study(_latest_games(session, alike))
    return Record(rules, standing, ranked, _rivalries(table.board, version.id, everyone), habits)


def _rivalries(board: Board, bot: int, everyone: Mapping[int, StoredVersion]) -> list[Rivalry]:
    """The strongest opponent first."""
    games: dict[int, int] = defaultdict(int)
    ahead: dict[int, float] = defaultdict(float)
    for table, tally in board.tallies.items():
        if bot in table:
            for other, count in zip(table, tally.ahead[table.index(bot)], strict=True):
                games[other] += tally.games
                ahead[other] += count
    order = sorted(games.keys() - {bot}, key=lambda other: -rating(board.scores[other]))
    return [Rivalry(everyone[other], games[other], ahead[other] / games[other]) for other in order]


def _latest_games(
    session: Session, played: Sequence[Appearance]
) -> Iterator[tuple[StoredGame, int]]:
    sealed = browsing.sealed_tournaments(session)
    played = [each for each in played if each.tournament not in sealed and not each.withdrawn]
    names = {(each.tournament, each.entered_as) for each in played}
    found = browsing.search(session, list(public.sources_of(played).values()), STUDIED_GAMES)
    for game in public.load_games(session, found.ids):
        if game.rated:
            yield (
                game,
                next(s for s, bot in enumerate(game.seats) if (game.tournament, bot) in names),
            )
