"""What anybody may see: no deal that is still in play, and nothing that a bot wrote.

The site reads tournaments and games through this module alone, so that no page has a secret to
keep.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from arena.errors import BadInput
from arena.model.games import Cause, Withdrawal
from arena.results import documents
from arena.results.export.write import export_lines
from arena.results.standings import TournamentTable
from arena.store import bots, browsing, games, tournaments
from arena.store.games import StoredGame
from arena.store.tournaments import StoredTournament

# A stored reason starts with our words, and may go on to quote the bot or name its files. So only
# its start is matched, and the first match gives fixed words.
_GENERAL_REASONS = {
    "could not start": "could not start",
    "could not be built|has a file called|has more than [0-9,]+ lines": "could not be built",
    "cannot be read": "could not be read",
    "is an archive": "was an archive other than a zip",
    "is a notebook|was saved as a document": "was a notebook or a document, not a .py file",
    "is a zip with a password": "was a zip with a password",
    "is a zip of|is larger than|has more than": "was too large",
    "is (not )?a zip": "was a damaged zip",
    "is empty|is not a bot|holds no bot": "held no bot",
    "holds several bots": "held several bots",
    "holds ": "had a misnamed bot.py or bot.toml",
    "is wrapped in|has ": "had files that could not be unpacked",
    "is offline": "was offline",
    "forfeited its first": "forfeited its first games at a table",
    "had to be restarted": "had to be restarted too often",
}


class Missing(BadInput):
    """There is no such thing, or none that may be shown yet."""


@dataclass(frozen=True)
class GameFilter:
    """`opponent` and `won` need a `bot`. With one, `faults` means its own."""

    tournament: int | None = None
    bot: str | None = None
    opponent: str | None = None
    won: bool | None = None
    faults: bool = False


@dataclass(frozen=True)
class GamePage:
    games: Sequence[StoredGame]
    next_before: int | None = None


def general_reason(reason: str) -> str:
    known = (words for start, words in _GENERAL_REASONS.items() if re.match(start, reason))
    return next(known, "could not play")


def tournament(session: Session, tournament_id: int) -> StoredTournament:
    """Its `seed` is empty while its deals are in play."""
    try:
        stored = tournaments.load(session, tournament_id)
    except BadInput:
        raise Missing(f"There is no tournament {tournament_id}.") from None
    sealed = stored.id in browsing.sealed_tournaments(session)
    withdrawn = [Withdrawal(each.bot, general_reason(each.reason)) for each in stored.withdrawn]
    return replace(stored, seed="" if sealed else stored.seed, withdrawn=tuple(withdrawn))


def is_sealed(session: Session, tournament_id: int) -> bool:
    return tournament_id in browsing.sealed_tournaments(session)


def tournament_document(session: Session, table: TournamentTable) -> documents.Document:
    shown = tournament(session, table.tournament.id)
    document = documents.tournament(replace(table, tournament=shown))
    return {**document, "seed": None} if is_sealed(session, shown.id) else document


def bot_names(session: Session, stored: StoredTournament) -> dict[str, str]:
    """Each entrant's own name, which differs where one bot was entered twice."""
    names = {version.id: version.name for version in bots.versions(session)}
    return {entrant: names[version] for entrant, version in stored.version_ids.items()}


def check_open(session: Session, tournament_id: int) -> None:
    """Raises `Missing` unless the tournament's games may be shown."""
    if is_sealed(session, tournament(session, tournament_id).id):
        raise Missing(
            f"The deals of tournament {tournament_id} are still in play. Its games appear once "
            "it has finished, along with any other tournament that has the same seed."
        )


def export(session: Session, tournament_id: int) -> Iterator[str]:
    check_open(session, tournament_id)
    lines = export_lines(session, tournament_id)
    header = json.loads(next(lines))
    for withdrawal in header["tournament"]["withdrawn"]:
        withdrawal["reason"] = general_reason(withdrawal["reason"])
    yield json.dumps(header, separators=(",", ":"))
    yield from lines


def game(session: Session, game_id: int) -> StoredGame:
    """A sealed game and one that does not exist get one answer."""
    for found in games.load_many(session, [game_id] if 0 < game_id < 2**63 else []):
        if not is_sealed(session, found.tournament):
            return _without_messages(found)
    raise Missing(
        f"There is no game {game_id} to show. A game appears once its deal is out of play, "
        "when its tournament has finished."
    )


def check_seat(stored: StoredGame, seat: int | None) -> None:
    if seat is not None and seat not in range(len(stored.seats)):
        last = len(stored.seats) - 1
        raise Missing(f"Game {stored.id} has no seat {seat}. Its seats are 0 to {last}.")


def find_games(
    session: Session, wanted: GameFilter, size: int, before: int | None = None
) -> GamePage:
    """Newest first. A page may come up short, with more to search, where few games match."""
    found = find_game_ids(session, wanted, size, before)
    return GamePage(load_games(session, found.ids), found.next_before)


def find_game_ids(
    session: Session, wanted: GameFilter, size: int, before: int | None = None
) -> browsing.Found:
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
    return [_without_messages(each) for each in found if each.tournament not in sealed]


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


def _without_messages(stored: StoredGame) -> StoredGame:
    faults = [replace(fault, cause=Cause(fault.cause.kind, "")) for fault in stored.faults]
    return replace(stored, faults=tuple(faults))
