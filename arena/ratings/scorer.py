"""Turns tallies into a board: each bot's rating, and its totals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from arena.model import Board, Finish, Outcome, Score, Tallies
from arena.ratings.order import spread
from arena.ratings.skill import Parameters, Rater
from arena.ratings.tallies import finishes

_HISTORY_STEP = 0.15


def rated(
    tallies: Tallies,
    names: Mapping[int, str],
    parameters: Parameters,
    in_order: Iterable[Outcome] | None = None,
) -> Board:
    """A score for each bot in `names`, which must all differ.

    It depends on the tallies alone, unless their games are given `in_order`.
    """
    if in_order is None:
        counts = frozenset(
            each
            for table, tally in tallies.items()
            for each in finishes([names[bot] for bot in table], tally)
        )
        skills = _spread_skills(counts, parameters)
    else:
        games = (Finish.of([names[bot] for bot in each.bots], each.ranks) for each in in_order)
        skills = _skills(games, parameters)
    unrated = Score(parameters.mu, parameters.sigma)
    board = Board({}, tallies)
    for bot, name in names.items():
        own = [(tally, table.index(bot)) for table, tally in board.tallies_of(bot).items()]
        board.scores[bot] = replace(
            skills.get(name, unrated),
            seat_games=_totals(tally.seat_games[place] for tally, place in own),
            seat_wins=_totals(tally.seat_wins[place] for tally, place in own),
            faults=dict(sum((Counter(tally.faults[place]) for tally, place in own), Counter())),
            moves=round(sum(tally.moves[place] for tally, place in own)),
            seconds=sum(tally.seconds[place] for tally, place in own),
        )
    return board


# A first tournament is the whole of its ladder, which is rated straight after it.
@lru_cache(maxsize=1)
def _spread_skills(
    counts: frozenset[tuple[Finish, int]], parameters: Parameters
) -> Mapping[str, Score]:
    return _skills(spread(dict(counts)), parameters)


def _skills(games: Iterable[Finish], parameters: Parameters) -> Mapping[str, Score]:
    scores: dict[str, Score] = defaultdict(lambda: Score(parameters.mu, parameters.sigma))
    played: Counter[str] = Counter()
    rate, games, done = Rater(parameters).rate, iter(games), 0
    while batch := list(islice(games, 2 + int(done * _HISTORY_STEP))):
        counts = Counter(batch)
        seated = {finish: [scores[bot] for bot in finish.bots] for finish in counts}
        for finish in batch:
            rate(seated[finish], finish.ranks)
        done += len(batch)
        for finish, count in counts.items():
            for bot in finish.bots:
                played[bot] += count
        for bot in {bot for finish in counts for bot in finish.bots}:
            scores[bot].history.append((played[bot], scores[bot].mu, scores[bot].sigma))
    return scores


def _totals(rows: Iterable[list[int]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]
