"""What anybody may see: no deal still in play, no private tournament, nothing that a bot wrote.

The site reads tournaments and games through this module alone, so that no page has a secret to
keep.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic

from sqlmodel import Session

from arena.errors import BadInput, Missing
from arena.model import (
    Cause,
    FaultKind,
    Limits,
    Reason,
    StoredGame,
    Withdrawal,
    WithdrawalKind,
    reasons,
)
from arena.results.standings import Standings, tournament_standings
from arena.store import bots, browsing, games, tournaments
from arena.store.tournaments import StoredTournament

# Rating afresh takes at most a tenth of the server's time, however many are watching.
_REST = 9


@dataclass(frozen=True)
class GameFilter:
    """`opponent` and `won` need a `bot`. With one, `faults` means its own."""

    tournament: int | None = None
    bot: str | None = None
    opponent: str | None = None
    won: bool | None = None
    faults: bool = False


def tournament(session: Session, tournament_id: int) -> StoredTournament:
    """Its `seed` is empty while its deals are in play."""
    stored = tournaments.load(session, tournament_id, public=True)
    sealed = is_sealed(session, stored.id)
    withdrawn = [Withdrawal(each.bot, _kind_only(each.reason.kind)) for each in stored.withdrawn]
    return replace(stored, seed="" if sealed else stored.seed, withdrawn=tuple(withdrawn))


def is_sealed(session: Session, tournament_id: int) -> bool:
    return tournament_id in browsing.sealed_tournaments(session)


def bot_names(session: Session, stored: StoredTournament) -> dict[str, str]:
    """Each entrant's own name, which differs where one bot was entered twice."""
    names = {version.id: version.name for version in bots.versions(session, public=True)}
    return {entrant: names[version] for entrant, version in stored.version_ids.items()}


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
    if wanted.bot is None and (wanted.opponent is not None or wanted.won is not None):
        raise BadInput("A filter by opponent or by result needs a bot: choose one.")
    if wanted.tournament is not None:
        check_open(session, wanted.tournament)
    sealed = browsing.sealed_tournaments(session)
    sources = [
        source
        for number, source in _sources(session, wanted).items()
        if number not in sealed and wanted.tournament in (None, number)
    ]
    return browsing.search(
        session, sources, size, before=before, won=wanted.won, faults=wanted.faults
    )


def load_games(session: Session, ids: Sequence[int]) -> list[StoredGame]:
    sealed = browsing.sealed_tournaments(session)
    found = games.load_many(session, ids)
    limits = browsing.limits(session, {each.tournament for each in found} - sealed)
    return [
        _in_general_words(each, limits[each.tournament])
        for each in found
        if each.tournament in limits
    ]


def _sources(session: Session, wanted: GameFilter) -> dict[int, browsing.Source]:
    if wanted.bot is None:
        ranges = browsing.game_ranges(session)
        return {number: browsing.Source(ids) for number, ids in ranges.items()}
    own = sources_of(browsing.appearances(session, wanted.bot))
    if wanted.opponent is None:
        return own
    theirs = sources_of(browsing.appearances(session, wanted.opponent))
    return {
        number: replace(source, opponents=theirs[number].entrants)
        for number, source in own.items()
        if number in theirs
    }


def sources_of(appearances: Sequence[browsing.Appearance]) -> dict[int, browsing.Source]:
    """By tournament, in the order given."""
    sources: dict[int, browsing.Source] = {}
    for each in appearances:
        earlier = sources[each.tournament].entrants if each.tournament in sources else ()
        sources[each.tournament] = browsing.Source(each.game_ids, (*earlier, each.entrant))
    return sources


def _in_general_words(stored: StoredGame, limits: Limits) -> StoredGame:
    def cause(kind: FaultKind) -> Cause:
        return Cause(Reason(kind, reasons.IN_PUBLIC[kind], vars(limits)))

    faults = [replace(fault, cause=cause(fault.cause.kind)) for fault in stored.faults]
    return replace(stored, faults=tuple(faults))


def _kind_only(kind: WithdrawalKind) -> Reason[WithdrawalKind]:
    return reasons.quoted(kind, kind.value)


@dataclass(frozen=True)
class _Kept:
    then: StoredTournament
    standings: Standings
    fresh_until: float

    def serves(self, now: StoredTournament) -> bool:
        fresh = self.then.games == now.games or monotonic() < self.fresh_until
        return fresh and self.then.withdrawn == now.withdrawn


class LiveStandings:
    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}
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
