"""All that is printed of a tournament, or of several together."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import Session

from arena.standings import documents
from arena.standings.ranking import Standings, tournament_document, tournament_standings
from arena.standings.series import CombinedResults, combine, series_results
from arena.store import tournaments
from arena.store.tournaments import StoredTournament


@dataclass(frozen=True)
class Results:
    """`series` is there if it has other parts. Then its own `standings` name no winner."""

    stored: StoredTournament
    document: documents.TournamentDocument
    standings: Standings
    series: CombinedResults | None


def results_of(session: Session, number: int) -> Results:
    stored = tournaments.load(session, number)
    standings, parts = tournament_standings(session, stored), tournaments.series(session, stored)
    series = series_results(session, parts) if parts[1:] or stored.extends else None
    document = tournament_document(stored, standings)
    document.series = series.document if series else None
    return Results(stored, document, standings, series)


def combined_results(session: Session, numbers: Iterable[int]) -> tuple[CombinedResults, bool]:
    """And whether they are all the parts of one series, and nothing else."""
    stored = [tournaments.load(session, number) for number in sorted(set(numbers))]
    whole = [each.id for each in tournaments.series(session, stored[0])]
    return combine(session, stored), whole == [each.id for each in stored]
