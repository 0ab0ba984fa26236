"""What the games can and cannot tell apart, at 95%.

The unit is the deal, since the rotations of one deal share their cards.
"""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

from arena.records import Board, Tally

_CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + _CONFIDENCE) / 2)
_DRAWS = 10_000

Table = tuple[int, ...]


class Contrast(Enum):
    """Over which games two bots are compared."""

    MEAN_SCORE = "all their games"
    SHARED_OPPONENTS = "their games together, and against the same opponents"


class Difference(NamedTuple):
    """How far one bot's mean score is above another's, and the standard error of that."""

    mean: float
    error: float


def rank_ranges(
    board: Board, order: Sequence[int], contrast: Contrast
) -> dict[int, tuple[int, int]]:
    """For the bots in `order` of rating, ranks that hold all their true ranks at once."""
    above = dict.fromkeys(order, 0)
    below = dict.fromkeys(order, 0)
    critical = critical_value(len(order))
    for (first, second), (mean, error) in differences(board, order, contrast).items():
        if abs(mean) > critical * error:
            better, worse = (first, second) if mean > 0 else (second, first)
            below[better] += 1
            above[worse] += 1
    return {
        bot: (min(rank, 1 + above[bot]), max(rank, len(order) - below[bot]))
        for rank, bot in enumerate(order, 1)
    }


def differences(
    board: Board, bots: Sequence[int], contrast: Contrast
) -> dict[tuple[int, int], Difference]:
    """For each pair of `bots`, in the order given, that has games to be compared on."""
    tables: dict[int, dict[Table, Table]] = defaultdict(dict)  # by bot, then by its opponents
    for table in board.tallies:
        for bot in table:
            tables[bot][tuple(other for other in table if other != bot)] = table
    found = {}
    for first, second in combinations(bots, 2):
        mine, theirs = tables[first], tables[second]
        if contrast is Contrast.SHARED_OPPONENTS:
            mine, theirs = (
                {rest: table for rest, table in mine.items() if second in rest or rest in theirs},
                {rest: table for rest, table in theirs.items() if first in rest or rest in mine},
            )
        if mine and theirs:
            weights: dict[Table, dict[int, float]] = defaultdict(dict)
            for bot, own, sign in ((first, mine, 1), (second, theirs, -1)):
                for table in own.values():
                    weights[table][table.index(bot)] = sign / len(own)
            found[first, second] = _combine(board.tallies, weights)
    return found


@cache
def critical_value(bots: int) -> float:
    """How many standard errors keep all pairs' intervals true at once: Tukey's, by simulation."""
    if bots < 3:
        return _Z
    # From `random()` alone, whose sequence is the one thing that Python promises to keep.
    draw = random.Random(bots).random
    quantile = NormalDist().inv_cdf
    spans = []
    for _ in range(_DRAWS):
        top = (1 - draw()) ** (1 / bots)
        bottom = top * (1 - (1 - draw()) ** (1 / (bots - 1)))
        spans.append(quantile(top) - quantile(bottom))
    return sorted(spans)[int(_CONFIDENCE * _DRAWS)] / math.sqrt(2)


def win_intervals(board: Board) -> dict[int, tuple[float, float]]:
    """Wilson's interval for each win rate, on as many independent games as its deals are worth."""
    seats: dict[int, list[tuple[Tally, int]]] = defaultdict(list)
    for table, tally in board.tallies.items():
        for index, bot in enumerate(table):
            seats[bot].append((tally, index))
    intervals = {}
    for bot, score in board.scores.items():
        if not score.games:
            intervals[bot] = (0.0, 1.0)
            continue
        rate = score.wins / score.games
        deals = sum(tally.deals for tally, _ in seats[bot])
        spread = sum(_spread(t.deals, t.wins[i], t.win_squares[i]) for t, i in seats[bot])
        # One imagined even deal keeps a short, clean record from looking certain.
        worth = (rate * (1 - rate) * deals + 0.25) / (spread + 0.25) * deals
        intervals[bot] = _wilson(rate, worth)
    return intervals


def _combine(
    tallies: Mapping[Table, Tally], weights: Mapping[Table, Mapping[int, float]]
) -> Difference:
    mean = variance = doubt = 0.0
    for table, weight in weights.items():
        tally = tallies[table]
        total = sum(w * tally.points[i] for i, w in weight.items())
        squares = sum(w * v * tally.products[i][j] for i, w, j, v in _pairs(weight))
        mean += total / tally.deals
        variance += _spread(tally.deals, total, squares, sum(weight.values()) / 2) / tally.deals**2
        # One imagined deal, as lopsided as can be, keeps a few alike from looking certain.
        doubt = max(doubt, (sum(map(abs, weight.values())) / 2 / tally.deals) ** 2)
    return Difference(mean, math.sqrt(variance + 2 * doubt))


def _pairs(weight: Mapping[int, float]) -> Iterable[tuple[int, float, int, float]]:
    return [(i, w, j, v) for i, w in weight.items() for j, v in weight.items()]


def _spread(deals: int, total: float, squares: float, even: float = 0.5) -> float:
    """`deals` times the variance of one. A lone deal has none, so it is measured from `even`."""
    if deals == 1:
        return (total - even) ** 2
    return max(0.0, squares - total**2 / deals) * deals / (deals - 1)


def _wilson(rate: float, games: float) -> tuple[float, float]:
    centre = (rate + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
    half = _Z * math.sqrt(rate * (1 - rate) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
