"""Finds pairs whose result is far from what their games against others predict.

Each pair's share of wins becomes a gap in skill, through the inverse of the normal distribution.
The gap between A and B is predicted from each opponent C that both met, as (A - C) - (B - C),
weighted by precision. A pair is flagged if it is 20 points or more from the prediction, and passes
Bonferroni's threshold for 5% false alarms among all pairs. The error covers both the result and
the prediction, and counts a deal as one game.

Above two seats, a pair's games are those that one of the two won, and two of them count as a deal.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from operator import add
from statistics import NormalDist
from typing import NamedTuple

from arena.model import Tallies

_NORMAL = NormalDist()
_LEAST_GAP = 0.2
_FALSE_ALARMS = 0.05
# With one opponent in common, any of the three pairs could be the odd one.
_FEWEST_OPPONENTS = 2
_ROUT = _NORMAL.inv_cdf(0.95)


class Lopsided(NamedTuple):
    """`bot` scored `share` against `other`, which is more than was `predicted`."""

    bot: int
    other: int
    games: int
    share: float
    predicted: float


class _Duel(NamedTuple):
    """Two bots' results together. The first `won` so many `games`, and has `points` in `deals`."""

    games: float = 0.0
    won: float = 0.0
    deals: float = 0.0
    points: float = 0.0


class _Lead(NamedTuple):
    """A share of games as a gap in skill, which adds up from one opponent to the next."""

    gap: float
    variance: float


def lopsided_pairs(tallies: Tallies) -> list[Lopsided]:
    """The least likely first. `tallies` are by wins."""
    pairs = _duels(tallies)
    leads: dict[int, dict[int, _Lead]] = defaultdict(dict)
    for (bot, other), duel in pairs.items():
        share = (duel.points + 0.5) / (duel.deals + 1)
        gap = _NORMAL.inv_cdf(share)
        variance = share * (1 - share) / duel.deals / _NORMAL.pdf(gap) ** 2
        leads[bot][other], leads[other][bot] = _Lead(gap, variance), _Lead(-gap, variance)
    bar = _NORMAL.inv_cdf(1 - _FALSE_ALARMS / 2 / max(1, len(pairs)))

    def surprise(bot: int, other: int) -> tuple[float, Lopsided] | None:
        if (prediction := _predicted(leads[bot], leads[other])) is None:
            return None
        duel, expected = pairs[bot, other], _NORMAL.cdf(prediction.gap)
        share = duel.won / duel.games
        # At the edge of a wide prediction, a result is still far likelier than at its centre.
        reach = math.copysign(math.sqrt(prediction.variance), share - expected)
        edge = _NORMAL.cdf(prediction.gap + reach * bar)
        luck = max(each * (1 - each) for each in (share, expected, edge)) / duel.deals
        error = math.sqrt(luck + ((edge - expected) / bar) ** 2)
        if abs(share - expected) < max(_LEAST_GAP, bar * error):
            return None
        pair = Lopsided(bot, other, round(duel.games), share, expected)
        if share < expected:
            pair = Lopsided(other, bot, pair.games, 1 - share, 1 - expected)
        return abs(share - expected) / error, pair

    found, suspects = [], list(pairs)
    while odd := {table: each for table in suspects if (each := surprise(*table))}:
        # One odd pair spoils the predictions for others, so they are made again without it.
        _, worst = max(odd.values())
        found.append(worst)
        del leads[worst.bot][worst.other], leads[worst.other][worst.bot]
        suspects = [table for table, (_, pair) in odd.items() if pair is not worst]
    return found


def _duels(tallies: Tallies) -> dict[tuple[int, int], _Duel]:
    duels: dict[tuple[int, int], _Duel] = defaultdict(_Duel)
    for table, tally in tallies.items():
        for (i, bot), (j, other) in combinations(enumerate(table), 2):
            won, games = tally.ahead[i][j], tally.ahead[i][j] + tally.ahead[j][i]
            here = (tally.deals, tally.points[0]) if len(table) == 2 else (games / 2, won / 2)
            if games:
                duels[bot, other] = _Duel(*map(add, duels[bot, other], (games, won, *here)))
    return dict(duels)


def _predicted(mine: Mapping[int, _Lead], theirs: Mapping[int, _Lead]) -> _Lead | None:
    weights, total = [], 0.0
    for opponent in sorted(mine.keys() & theirs.keys()):
        one, other = mine[opponent], theirs[opponent]
        # An opponent that both rout, or that routs both, cannot tell them apart.
        if min(one.gap, other.gap) < _ROUT and max(one.gap, other.gap) > -_ROUT:
            weights.append(1 / (one.variance + other.variance))
            total += weights[-1] * (one.gap - other.gap)
    if len(weights) < _FEWEST_OPPONENTS:
        return None
    return _Lead(total / sum(weights), 1 / sum(weights))
