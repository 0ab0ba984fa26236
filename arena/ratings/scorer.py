"""Adds games to a board: each bot's score, and each table's tally."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from arena.model import Board, Outcome, Score, Tally
from arena.ratings.skill import Parameters, Rater

_HISTORY_STEP = 1.15
_MOST_PATTERNS = 10_000

# One deal at one table: for each of its games, the bots and their ranks, by seat.
_Pattern = tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]


def by_deal(outcomes: Iterable[Outcome], players: int) -> Iterator[list[Outcome]]:
    """Games in rating order, gathered into the rotations of one deal at one table."""
    for _, games in groupby(outcomes, key=lambda outcome: outcome.position // players):
        yield list(games)


class Scorer:
    """Call `add` for each deal in rating order, and then `close`."""

    def __init__(self, board: Board, players: int, parameters: Parameters) -> None:
        self._board, self._players, self._parameters = board, players, parameters
        self._rater = Rater(parameters)
        self._patterns: Counter[_Pattern] = Counter()  # they recur, so they are summed in bulk
        self._games: dict[int, int] = {}  # by bot, with those that are yet to be summed

    def score(self, bot: int) -> Score:
        if bot not in self._board.scores:
            mu, sigma = self._parameters.mu, self._parameters.sigma
            self._board.scores[bot] = Score(mu, sigma, [0] * self._players, [0] * self._players)
        return self._board.scores[bot]

    def add(self, deal: list[Outcome]) -> None:
        scores, played, table = self._board.scores, self._games, deal[0].bots
        for bot in table:
            if bot not in played:
                played[bot] = self.score(bot).games
        pattern = []
        for _, bots, ranks, faults in deal:
            seated = [scores[bot] for bot in bots]
            self._rater.rate(seated, ranks)
            pattern.append((bots, ranks))
            for seat, kind in faults:
                seated[seat].faults[kind] = seated[seat].faults.get(kind, 0) + 1
        for bot in table:
            score = scores[bot]
            games = played[bot] = played[bot] + len(deal)
            if not score.history or games > score.history[-1][0] * _HISTORY_STEP:
                score.history.append((games, score.mu, score.sigma))
        self._patterns[tuple(pattern)] += 1
        if len(self._patterns) > _MOST_PATTERNS:
            self._sum_patterns()

    def close(self) -> Board:
        self._sum_patterns()
        return self._board

    def _sum_patterns(self) -> None:
        for pattern, count in self._patterns.items():
            table = tuple(sorted(pattern[0][0]))
            if table not in self._board.tallies:
                self._board.tallies[table] = _empty_tally(len(table))
            rotations = [[ranks[bots.index(bot)] for bot in table] for bots, ranks in pattern]
            _add(self._board.tallies[table], rotations, count)
            for bots, ranks in pattern:
                for seat, bot in enumerate(bots):
                    score = self._board.scores[bot]
                    score.seat_games[seat] += count
                    score.seat_wins[seat] += count * (ranks[seat] == 1)
        self._patterns.clear()


def _empty_tally(size: int) -> Tally:
    products, ahead = ([[0.0] * size for _ in range(size)] for _ in range(2))
    return Tally(0, 0, [0.0] * size, products, [0.0] * size, [0.0] * size, ahead)


def _add(tally: Tally, rotations: list[list[int]], count: int) -> None:
    bots, games = range(len(tally.points)), len(rotations)
    points, wins = [0.0 for _ in bots], [0.0 for _ in bots]
    for ranks in rotations:
        for i in bots:
            wins[i] += (ranks[i] == 1) / games
            for j in bots:
                if i != j and ranks[i] <= ranks[j]:
                    share = 1 if ranks[i] < ranks[j] else 0.5
                    tally.ahead[i][j] += share * count
                    points[i] += share / (len(bots) - 1) / games
    tally.deals += count
    tally.games += count * games
    for i in bots:
        tally.points[i] += count * points[i]
        tally.wins[i] += count * wins[i]
        tally.win_squares[i] += count * wins[i] ** 2
        for j in bots:
            tally.products[i][j] += count * points[i] * points[j]
