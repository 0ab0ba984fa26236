"""All that is printed of a tournament, or of several together."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from arena.standings import documents
from arena.standings.ranking import Standings, tournament_document, tournament_standings
from arena.standings.series import combined_standings
from arena.store import tournaments
from arena.store.tournaments import StoredTournament


@dataclass(frozen=True)
class CombinedResults:
    """They are a `whole_series` if they are all the parts of one, and nothing else."""

    document: documents.Combined
    standings: Standings
    whole_series: bool


@dataclass(frozen=True)
class Results:
    """`series` has the ids of the series that it is a part of, and `combined` their results."""

    stored: StoredTournament
    document: documents.TournamentDocument
    standings: Standings
    series: list[int]
    combined: CombinedResults | None


def results_of(session: Session, number: int, *, with_series: bool = False) -> Results:
    """`with_series`, an extension that has finished gets the results of its series too."""
    stored = tournaments.load(session, number)
    standings, parts = tournament_standings(session, stored), tournaments.series(session, stored)
    series, finished = [each.id for each in parts], [each.id for each in parts if each.finished]
    wanted = with_series and stored.extends and number in finished
    return Results(
        stored,
        tournament_document(stored, standings),
        standings,
        series if number in series else [],
        combined_results(session, finished) if wanted else None,
    )


def combined_results(session: Session, numbers: Sequence[int]) -> CombinedResults:
    document, standings = combined_standings(session, numbers)
    series = tournaments.series(session, tournaments.load(session, document.tournaments[0]))
    return CombinedResults(
        document, standings, [each.id for each in series] == document.tournaments
    )
