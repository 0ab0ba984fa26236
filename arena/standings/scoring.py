"""Rates a tournament's stored games: for its own standings, and onto its ladder."""

from sqlmodel import Session

from arena.model import Board, Order
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.store import boards, games, ladders, tournaments, writer
from arena.store.tournaments import StoredTournament


def score(session: Session, tournament: StoredTournament, planned: int | None = None) -> Board:
    """The board of all its games, or of those among the first so many `planned`."""
    names = {tournament.entrant_ids[each.name]: each.name for each in tournament.rated_entrants}
    scheduled = tournament.order is Order.SCHEDULE
    board = rated(
        boards.count_games(session, tournament, tournament.ranked_by, planned),
        names,
        Parameters(**tournament.trueskill),
        games.outcomes(session, tournament, planned) if scheduled else None,
        tournament.ranked_by,
    )
    activities = boards.activities(session, tournament.id)
    for entrant, own in board.scores.items():
        own.moves, own.seconds = activities[entrant]
    return board


def finish(claim: writer.Claim) -> None:
    """Rate a tournament that has been played, all in one transaction."""
    with claim.write() as session:
        writer.mark_finished(session, claim.tournament.id)
        rescore(session, tournaments.load(session, claim.tournament.id))


def rescore(session: Session, tournament: StoredTournament) -> None:
    """Store the standings of a tournament that has finished, and those of its ladder."""
    boards.save_tournament_board(session, tournament, score(session, tournament))
    ladders.count(session, tournament)
