"""Rates a tournament's stored games: for its own standings, and onto its ladder."""

from __future__ import annotations

import json
from hashlib import sha256

from sqlmodel import Session

from arena.model import Board, Outcome, Purpose
from arena.ratings.scorer import Scorer, by_deal
from arena.ratings.skill import Parameters
from arena.store import boards, games, tournaments, writer
from arena.store.tournaments import StoredTournament


def score(
    session: Session,
    tournament: StoredTournament,
    planned: int | None = None,
    ladder: _LadderEntry | None = None,
) -> Board:
    """The board of all its games, or of those among the first so many `planned`."""
    players = tournament.rules.players
    scorer = Scorer(Board(), players, Parameters(**tournament.trueskill))
    for deal in by_deal(games.outcomes(session, tournament, planned), players):
        scorer.add(deal)
        if ladder:
            ladder.add(deal)
    activities = boards.activities(session, tournament.id)
    for name in _still_in(tournament):
        entrant = tournament.entrant_ids[name]
        own = scorer.score(entrant)
        own.moves, own.seconds = activities[entrant]
    return scorer.close()


def finish(claim: writer.Claim) -> None:
    """Rate a tournament that has been played, all in one transaction."""
    with claim.write() as session:
        tournament = tournaments.load(session, claim.tournament.id)
        public = tournament.purpose is Purpose.TOURNAMENT
        ladder = _LadderEntry(session, tournament) if public else None
        board = score(session, tournament, ladder=ladder)
        boards.save_tournament_board(session, tournament.id, board)
        if ladder:
            ladder.save(board)
        writer.mark_finished(session, tournament.id)


def _still_in(tournament: StoredTournament) -> list[str]:
    withdrawn = {withdrawal.bot for withdrawal in tournament.withdrawn}
    return [each.name for each in tournament.plan.entrants if each.name not in withdrawn]


class _LadderEntry:
    """Passes on the deals that are new to the ladder, with bots as version ids."""

    def __init__(self, session: Session, tournament: StoredTournament) -> None:
        self._session, self._tournament = session, tournament
        rules, plan = tournament.rules, tournament.plan
        self._id = boards.enter_ladder(session, rules)
        self._versions = {
            tournament.entrant_ids[name]: tournament.version_ids[name]
            for name in _still_in(tournament)
        }
        board = boards.ladder_board(session, self._id, set(self._versions.values()))
        self._scorer = Scorer(board, rules.players, Parameters(**tournament.trueskill))
        self._counted = boards.counted_deals(session, self._id, tournament.seed_hash)
        self._keys = [self._key(table) for table in plan.tables]
        self._first_new = [self._counted.get(key, 0) if key else plan.deals for key in self._keys]
        self._played: set[int] = set()

    def add(self, deal: list[Outcome]) -> None:
        number, table, _ = self._tournament.plan.locate(deal[0].position)
        if number >= self._first_new[table]:
            self._played.add(table)
            versions = self._versions
            self._scorer.add(
                [
                    Outcome(position, tuple([versions[bot] for bot in bots]), ranks, faults)
                    for position, bots, ranks, faults in deal
                ]
            )

    def save(self, own: Board) -> None:
        tournament, board = self._tournament, self._scorer.close()
        for entrant, version in self._versions.items():
            if version in board.scores:
                board.scores[version].moves += own.scores[entrant].moves
                board.scores[version].seconds += own.scores[entrant].seconds
        self._counted.update((self._keys[table], tournament.plan.deals) for table in self._played)
        boards.save_ladder_board(self._session, self._id, board)
        boards.save_counted_deals(self._session, self._id, tournament.seed_hash, self._counted)

    def _key(self, table: tuple[int, ...]) -> str:
        """What makes a table's deals the same games again; empty if a bot meets itself there."""
        names = [self._tournament.plan.entrants[bot].name for bot in table]
        versions = [self._tournament.version_ids[name] for name in names]
        if len(set(versions)) < len(versions):
            return ""
        return sha256(json.dumps([names, versions]).encode()).hexdigest()[:32]
