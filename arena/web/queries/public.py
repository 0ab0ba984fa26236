"""What anybody may see: no deal still in play, no private tournament, nothing that a bot wrote.

The site reads tournaments and games through this module alone, so that no page has a secret to
keep.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any, Self

from sqlmodel import Session

from arena.errors import BadInput, Missing
from arena.model import (
    Cause,
    FaultKind,
    Limits,
    Reason,
    StoredGame,
    reasons,
)
from arena.standings.documents import TournamentDocument
from arena.standings.ranking import Standings, tournament_document, tournament_standings, verdict
from arena.standings.series import CombinedResults, results_from, series_results
from arena.store import boards, browsing, games, ladders, tournaments
from arena.store.bots import StoredVersion
from arena.store.tournaments import StoredTournament
from arena.web.queries.ladders import ladder_ids
from arena_sdk.rules import Rules

# Rating afresh takes at most a tenth of the server's time, however many are watching.
_REST = 9


@dataclass(frozen=True)
class Scope:
    """Which games a page speaks of: a ladder's, or a tournament's, and those of one `version`."""

    ladder: Rules | None = None
    tournament: int | None = None
    version: str | None = None


@dataclass(frozen=True)
class GameFilter:
    """`opponent`, `won` and `version` need a `bot`. With one, `faults` means its own.

    A `ladder` keeps to the games by its rules, and with `rated`, to those behind its figures.
    """

    tournament: int | None = None
    bot: str | None = None
    opponent: str | None = None
    won: bool | None = None
    faults: bool = False
    ladder: Rules | None = None
    version: str | None = None
    opponent_version: str | None = None
    rated: bool = False

    @classmethod
    def within(cls, scope: Scope, bot: str | None = None, **more: Any) -> Self:
        return cls(bot=bot, **{**vars(scope), **more})

    @property
    def scope(self) -> Scope:
        return Scope(self.ladder, self.tournament, self.version)

    @property
    def lacks_a_bot(self) -> bool:
        return self.bot is None and (self.opponent, self.won, self.version) != (None, None, None)


@browsing.remembered
def tournament(session: Session, tournament_id: int) -> StoredTournament:
    """Its `seed` is empty while its deals are in play."""
    stored = tournaments.load(session, tournament_id, public=True)
    sealed = is_sealed(session, stored.id)
    return replace(stored.in_general_words(), seed="" if sealed else stored.seed)


def series(session: Session, part: StoredTournament) -> list[StoredTournament]:
    return [tournament(session, each.id) for each in tournaments.series(session, part)]


def is_sealed(session: Session, tournament_id: int) -> bool:
    return tournament_id in browsing.sealed_tournaments(session)


def entered_versions(session: Session, stored: StoredTournament) -> dict[str, StoredVersion]:
    """By entrant, whose name differs where a bot was entered twice. A version is given once."""
    unused = {version.id: version for version in browsing.versions(session)}
    return {name: unused.pop(key) for name, key in stored.version_ids.items() if key in unused}


def entered_as(session: Session, name: str, version: str | None = None) -> set[tuple[int, str]]:
    """The tournaments of a bot or of one version, each with the name that it had there."""
    key = version and version_of(browsing.versions(session), name, version).id
    played = browsing.appearances(session, name)
    return {(each.tournament, each.entered_as) for each in played if key in (None, each.version)}


def check_open(session: Session, tournament_id: int) -> None:
    """Raises `Missing` unless the tournament's games may be shown."""
    if is_sealed(session, tournament(session, tournament_id).id):
        raise Missing(
            f"The deals of tournament {tournament_id} are still in play. Its games appear once "
            "it has finished, along with any other tournament that has the same seed."
        )


def game(session: Session, game_id: int) -> StoredGame:
    """A sealed game, a private one and one that does not exist get one answer."""
    for found in load_games(session, [game_id]):
        return found
    raise Missing(
        f"There is no game {game_id} to show. A game appears once its deal is out of play, "
        "when its tournament has finished."
    )


def find_games(
    session: Session, wanted: GameFilter, size: int, before: int | None = None
) -> tuple[list[StoredGame], int | None]:
    """Newest first, and the `before` of the next page. Where few match, a page may be short."""
    ids, next_before = find_game_ids(session, wanted, size, before)
    return load_games(session, ids), next_before


def find_game_ids(
    session: Session, wanted: GameFilter, size: int, before: int | None = None
) -> tuple[list[int], int | None]:
    sources = _sources(session, wanted)
    return browsing.search(
        session, sources, size, before=before, won=wanted.won, faults=wanted.faults
    )


def games_among(
    session: Session, wanted: GameFilter, some: Sequence[StoredGame]
) -> list[StoredGame]:
    """Those of `some` that are in the scope of `wanted`, and have its bot."""
    ids = browsing.among(session, _sources(session, wanted), [each.id for each in some])
    return [each for each in some if each.id in ids]


def version_of(own: Sequence[StoredVersion], name: str, version: str) -> StoredVersion:
    for each in own:
        if (each.name, each.version) == (name, version):
            return each
    raise Missing(f"{name} has no version {version}.")


def load_games(session: Session, ids: Sequence[int]) -> list[StoredGame]:
    sealed = browsing.sealed_tournaments(session)
    found = games.load_many(session, ids)
    limits = browsing.limits(session, {each.tournament for each in found} - sealed)
    return [
        _in_general_words(each, limits[each.tournament])
        for each in found
        if each.tournament in limits
    ]


def _sources(session: Session, wanted: GameFilter) -> list[browsing.Source]:
    if wanted.lacks_a_bot:
        raise BadInput("A filter by opponent, result or version needs a bot: choose one.")
    if wanted.opponent_version and not wanted.opponent:
        raise BadInput("A filter by the opponent's version needs an opponent: choose one.")
    if wanted.tournament is not None:
        check_open(session, wanted.tournament)
    ranges = browsing.game_ranges(session, wanted.ladder)
    numbers = set(ranges) - browsing.sealed_tournaments(session)
    if wanted.tournament is not None:
        numbers &= {wanted.tournament}
    version, decks = wanted.version, None
    if wanted.ladder and wanted.rated:
        version, decks = _on_ladder(session, wanted.ladder, wanted.bot, version)
        numbers &= decks.keys()
    # A tournament's record of a version that it has twice is that of the first.
    first = wanted.tournament is not None and decks is None
    own = _entrants(session, wanted.bot, version, first)
    theirs = _entrants(session, wanted.opponent, wanted.opponent_version, first)

    def tables(number: int) -> Callable[[], list[frozenset[int]]] | None:
        if decks is not None:
            return partial(_tables_with, session, number, frozenset(decks[number]))
        return partial(_rated_tables, session, number) if wanted.rated else None

    return [
        browsing.Source(ranges[each], own.get(each, ()), theirs.get(each, ()), tables(each))
        for each in sorted(numbers, reverse=True)
        if (not wanted.bot or each in own) and (not wanted.opponent or each in theirs)
    ]


def _entrants(
    session: Session, name: str | None, version: str | None, first: bool
) -> dict[int, tuple[int, ...]]:
    """By tournament."""
    if name is None:
        return {}
    key = version and version_of(browsing.versions(session), name, version).id
    found: dict[int, tuple[int, ...]] = {}
    for each in browsing.appearances(session, name):
        if not key or (each.version == key and not (first and each.tournament in found)):
            found[each.tournament] = (*found.get(each.tournament, ()), each.entrant)
    return found


@browsing.remembered
def _on_ladder(
    session: Session, rules: Rules, name: str | None, version: str | None
) -> tuple[str | None, dict[int, set[str]]]:
    """The version that is meant, and by tournament the parts that are behind its figures.

    Unless one is given, it is that with the bot's row, or else the newest.
    """
    ladder = ladder_ids(session)[rules]
    rows = boards.ladder_rows(session, ladder).versions.keys()
    if name is None:
        return None, ladders.counted_decks(session, ladder, rows, None)
    own = [each for each in reversed(browsing.versions(session)) if each.name == name]
    meant = version_of(own, name, version) if version else max(own, key=lambda v: v.id in rows)
    among = rows if browsing.is_among_rows(session, ladder, meant.id) else None
    return meant.version, ladders.counted_decks(session, ladder, among, meant.id)


_tables_with = browsing.remembered(ladders.tables_with)


def _rated_tables(session: Session, number: int) -> list[frozenset[int]]:
    return [frozenset(table) for table in boards.tournament_tables(session, number)]


def _in_general_words(stored: StoredGame, limits: Limits) -> StoredGame:
    def cause(kind: FaultKind) -> Cause:
        return Cause(Reason(kind, reasons.IN_PUBLIC[kind], vars(limits)))

    faults = [replace(fault, cause=cause(fault.cause.kind)) for fault in stored.faults]
    return replace(stored, faults=tuple(faults))


@dataclass(frozen=True)
class _Kept:
    then: StoredTournament
    standings: Standings
    fresh_until: float

    def serves(self, now: StoredTournament) -> bool:
        fresh = self.then.games == now.games or monotonic() < self.fresh_until
        return fresh and self.then.unrated == now.unrated


class LiveStandings:
    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}
        self._series: dict[int, tuple[object, CombinedResults]] = {}
        self._lock = threading.Lock()

    def of(self, session: Session, tournament: StoredTournament) -> Standings:
        if tournament.finished:
            self._kept.pop(tournament.id, None)
            return tournament_standings(session, tournament)
        with self._lock:
            kept = self._kept.get(tournament.id)
            if kept is None or not kept.serves(tournament):
                started, standings = monotonic(), tournament_standings(session, tournament)
                fresh_until = monotonic() + _REST * (monotonic() - started)
                kept = self._kept[tournament.id] = _Kept(tournament, standings, fresh_until)
        return kept.standings

    def published(
        self, session: Session, shown: StoredTournament
    ) -> tuple[TournamentDocument, str]:
        """Its document, and its verdict, which for a part of a series is that of the series."""
        standings, parts = self.of(session, shown), series(session, shown)
        document = tournament_document(shown, standings)
        if not (parts[1:] or shown.extends):
            return document, verdict(standings, final=shown.finished)
        whole = self.of_series(session, parts)
        document.series = whole.document
        return document, whole.verdict

    def of_series(self, session: Session, parts: Sequence[StoredTournament]) -> CombinedResults:
        """Its games are rated together only when a part finishes or is corrected."""
        first = parts[0]
        if not first.finished:
            return results_from(parts, self.of(session, first), [], [first.id])
        state = [(each.id, each.finished, each.corrections) for each in parts]
        with self._lock:
            if first.id not in self._series or self._series[first.id][0] != state:
                self._series[first.id] = state, series_results(session, parts)
            return self._series[first.id][1]
