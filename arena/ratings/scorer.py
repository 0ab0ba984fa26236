"""Turns tallies into a board: each bot's rating, and its totals.

Above two seats, TrueSkill is fed each winner against each loser, as games of two. Feeding it one
ranking with the losers tied would not treat them alike, since it chains tied players in a row.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from arena.model import Board, Finish, Outcome, RankedBy, Score, Tallies
from arena.ratings.order import spread
from arena.ratings.skill import Parameters, Rater
from arena.ratings.tallies import finishes

_HISTORY_STEP = 0.15
_History = list[tuple[int, float, float]]


def rated(
    tallies: Tallies,
    names: Mapping[int, str],
    parameters: Parameters,
    in_order: Iterable[Outcome] | None = None,
    ranked_by: RankedBy = RankedBy.WINS,
) -> Board:
    """A score for each bot in `names`, which must all differ.

    It depends on the tallies alone, unless their games are given `in_order`. `ranked_by` is how
    they were tallied.
    """
    if in_order is None:
        counts: Counter[Finish] = Counter()
        for table, tally in tallies.items():
            counts.update(dict(finishes([names[bot] for bot in table], tally)))
        skills = _spread_skills(frozenset(counts.items()), parameters)
    else:
        games = (Finish.of([names[bot] for bot in each.bots], each.ranks) for each in in_order)
        skills = _skills(games, parameters)
    unrated = Score(parameters.mu, parameters.sigma)
    board = Board({}, tallies, ranked_by=ranked_by)
    for bot, name in names.items():
        own = [(tally, table.index(bot)) for table, tally in board.tallies_of(bot).items()]
        skill = skills.get(name, unrated)
        board.scores[bot] = replace(
            skill,
            history=_by_games(skill.history, sum(tally.games for tally, _ in own)),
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


def _by_games(history: _History, games: int) -> _History:
    """A game can be fed as several pairs, so the steps are scaled to end at the bot's `games`."""
    steps = {math.ceil(fed * games / history[-1][0]): (mu, sigma) for fed, mu, sigma in history}
    return [(played, *skill) for played, skill in steps.items()]


def _totals(rows: Iterable[list[int]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]
