"""What the games can and cannot tell apart, at 95%.

The unit is the deal, since the rotations of one deal share their cards.

A bot's score in a game is the share of opponents that it placed above, with ties as halves. By
wins all losers tie, so two bots' scores at a table differ in proportion to their wins. A bot's
true rank is its rank by mean score against these opponents, over endless games. The gap in score
between every two bots is divided by the standard error that it would have if they were equal:

    gap / sqrt(variance of the gap + gap^2 / deals + sweep^2 / deals^2)

The last term adds one imaginary, one-sided deal, so that a few deals that happened to end alike
are no proof. Its gap, `sweep`, is that of two more wins; by places, it is 1.

Where all pairs met, mean scores are compared against Tukey's threshold; with only some tables
played, they are first corrected for each bot's opponents. Otherwise two bots are
compared on their games together and against the same opponents, against Sidak's threshold, which
assumes that a better bot does better against everyone.

Each bot shown to be better or worse removes one rank from a range. Being better carries over from
one pair to the next, and bots that beat each other in a circle are not told apart.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from itertools import combinations
from statistics import NormalDist, fmean
from typing import NamedTuple

from arena.model import Board, RankedBy, Tally
from arena_sdk._win_rate import win_interval

_CONFIDENCE = 0.95
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf((1 + _CONFIDENCE) / 2)

Table = tuple[int, ...]


class Contrast(Enum):
    """Over which games two bots are compared."""

    MEAN_SCORE = "all their games, provided that every two bots have met"
    SHARED_OPPONENTS = "their games together, and against the same opponents"


@dataclass(frozen=True)
class Evidence:
    """`leads` has, for each two bots that can be compared, by how many standard errors the first
    outscored the second. Above `bar`, it is no luck. `worse` has the bots that each is shown to
    be better than."""

    leads: Mapping[tuple[int, int], float]
    bar: float
    worse: Mapping[int, set[int]]


class _Showing(NamedTuple):
    """One bot's mean score at one table, and its covariance with that of each bot there."""

    deals: int
    mean: float
    covariance: Mapping[int, float]


_Showings = Mapping[Table, _Showing]  # one bot's, by its opponents


def rank_ranges(
    board: Board, order: Sequence[int], contrast: Contrast
) -> dict[int, tuple[int, int]]:
    """For the bots in `order` of rating, ranks that hold all their true ranks at once."""
    worse = weigh(board, order, contrast).worse
    above = Counter(bot for beaten in worse.values() for bot in beaten)
    return {
        bot: (min(rank, 1 + above[bot]), max(rank, len(order) - len(worse[bot])))
        for rank, bot in enumerate(order, 1)
    }


def weigh(board: Board, bots: Sequence[int], contrast: Contrast) -> Evidence:
    """Compare every two of `bots`, so that all that is shown is true together at 95%."""
    showings = _showings(board)
    met = {pair for table in board.tallies for pair in combinations(table, 2)}
    players = len(next(iter(board.tallies), (0, 1)))
    sweep = 1 / (players - 1) if board.ranked_by is RankedBy.WINS else 1.0
    if showings and _is_round_robin(board, showings, met, contrast):
        leads, bar = _by_mean_score(showings, bots, sweep), _tukey(len(bots))
    else:
        leads = _by_shared_opponents(showings, bots, sweep)
        bar = _sidak(len(leads))
    leads |= {(second, first): -lead for (first, second), lead in leads.items()}
    return Evidence(leads, bar, _chained(bots, [pair for pair in leads if leads[pair] > bar]))


def win_intervals(board: Board) -> dict[int, tuple[float, float]]:
    """Wilson's interval for each win rate, on as many independent games as its deals are worth."""
    deals: Counter[int] = Counter()
    spread: dict[int, float] = defaultdict(float)
    for table, tally in board.tallies.items():
        for bot, wins, squares in zip(table, tally.wins, tally.win_squares, strict=True):
            deals[bot] += tally.deals
            spread[bot] += tally.deals * _covariance(tally, wins, wins, squares, 1 / len(table))
    intervals = dict.fromkeys(board.scores, (0.0, 1.0))
    for bot, count in deals.items():
        rate = board.scores[bot].wins / board.scores[bot].games
        intervals[bot] = win_interval(rate, count, spread[bot])
    return intervals


def _showings(board: Board) -> dict[int, _Showings]:
    showings: dict[int, dict[Table, _Showing]] = defaultdict(dict)
    for table, tally in board.tallies.items():
        for bot, points, products in zip(table, tally.points, tally.products, strict=True):
            covariance = {
                other: _covariance(tally, points, theirs, product, 0.5) / tally.deals
                for other, theirs, product in zip(table, tally.points, products, strict=True)
            }
            opponents = tuple(other for other in table if other != bot)
            showings[bot][opponents] = _Showing(tally.deals, points / tally.deals, covariance)
    return dict(showings)


def _covariance(tally: Tally, first: float, second: float, products: float, even: float) -> float:
    """In one deal, from sums over all. A lone deal has none, so it is measured from `even`."""
    if tally.deals == 1:
        return (first - even) * (second - even)
    return (products - first * second / tally.deals) / (tally.deals - 1)


def _is_round_robin(
    board: Board, showings: Mapping[int, _Showings], met: set[tuple[int, int]], contrast: Contrast
) -> bool:
    """Whether the bots faced fields so alike that their mean scores can be compared."""
    if contrast is Contrast.MEAN_SCORE:
        return len(met) == math.comb(len(showings), 2)
    players = len(next(iter(board.tallies)))
    complete = len(board.tallies) == math.comb(len(showings), players)
    return complete and len({tally.deals for tally in board.tallies.values()}) == 1


def _by_mean_score(
    showings: Mapping[int, _Showings], bots: Sequence[int], sweep: float
) -> dict[tuple[int, int], float]:
    means, unplayed = _means_over_every_table(showings)
    covariance: dict[tuple[int, int], float] = defaultdict(float)
    deals = {}
    for bot, own in showings.items():
        deals[bot] = sum(showing.deals for showing in own.values())
        covariance[bot, bot] = unplayed[bot]
        for showing in own.values():
            for other, value in showing.covariance.items():
                covariance[bot, other] += value / len(own) / len(showings[other])
    return {
        (first, second): _lead(
            means[first] - means[second],
            covariance[first, first] + covariance[second, second] - 2 * covariance[first, second],
            min(deals[first], deals[second]),
            sweep,
        )
        for first, second in combinations([bot for bot in bots if bot in showings], 2)
    }


def _means_over_every_table(
    showings: Mapping[int, _Showings],
) -> tuple[dict[int, float], dict[int, float]]:
    """Each bot's mean score had every table been played, and the variance that this guess adds.

    A score is credited with the strength of the opponents. Whatever then still differs from table
    to table, beyond the luck of the deals, would differ at the unplayed tables too.
    """
    plain = {bot: fmean([each.mean for each in own.values()]) for bot, own in showings.items()}
    total, others = sum(plain.values()), len(plain) - 1
    means, shares, misfit, freedom = {}, {}, 0.0, 0
    for bot, own in showings.items():
        credited = [
            showing.mean + sum(map(plain.__getitem__, opponents)) / len(opponents)
            for opponents, showing in own.items()
        ]
        centre = fmean(credited)
        means[bot] = centre - (total - plain[bot]) / others
        luck = fmean([showing.covariance[bot] for showing in own.values()])
        misfit += sum((score - centre) ** 2 for score in credited) - luck * (len(own) - 1)
        freedom += len(own) - 1
        shares[bot] = 1 / len(own) - 1 / math.comb(others, len(next(iter(own))))
    variance = max(0.0, misfit) / max(1, freedom)
    return means, {bot: variance * share for bot, share in shares.items()}


def _by_shared_opponents(
    showings: Mapping[int, _Showings], bots: Sequence[int], sweep: float
) -> dict[tuple[int, int], float]:
    """Like is set against like, and weighs as much as the deals behind it."""
    leads = {}
    for first, second in combinations([bot for bot in bots if bot in showings], 2):
        deals = gap = variance = 0.0
        for opponents, mine in showings[first].items():
            if second in opponents:
                opponents = tuple(sorted(first if bot == second else bot for bot in opponents))
            if theirs := showings[second].get(opponents):
                weight = 2 / (1 / mine.deals + 1 / theirs.deals)
                apart = mine.covariance[first] + theirs.covariance[second]
                deals += weight
                gap += weight * (mine.mean - theirs.mean)
                variance += weight**2 * (apart - 2 * mine.covariance.get(second, 0.0))
        if deals:
            leads[first, second] = _lead(gap / deals, variance / deals**2, deals, sweep)
    return leads


def _lead(gap: float, variance: float, deals: float, sweep: float) -> float:
    """`gap` in standard errors, as those would be if the bots were equal.

    Then the gap itself would be noise, so it counts towards the variance. So does one imagined
    deal whose gap is `sweep`, which keeps a few alike from looking certain.
    """
    return gap / math.sqrt(max(0.0, variance) + gap**2 / deals + sweep**2 / deals**2)


def _chained(bots: Sequence[int], shown: Iterable[tuple[int, int]]) -> dict[int, set[int]]:
    """A bot is better than all that its inferiors are better than. In a circle, none is."""
    worse: dict[int, set[int]] = {bot: set() for bot in bots}
    for better, bot in shown:
        worse[better].add(bot)
    for middle in bots:
        for beaten in worse.values():
            if middle in beaten:
                beaten |= worse[middle]
    return {bot: {other for other in worse[bot] if bot not in worse[other]} for bot in bots}


@cache
def _tukey(bots: int) -> float:
    """The bar that the widest gap among so many equal bots stays under, 95% of the time."""
    if bots < 3:
        return _Z
    tops = [step / 10 for step in range(-60, 80)]

    def within(thousandths: int) -> float:
        span, cdf = thousandths / 1000 * math.sqrt(2), _NORMAL.cdf
        heights = (_NORMAL.pdf(top) * (cdf(top) - cdf(top - span)) ** (bots - 1) for top in tops)
        return bots * sum(heights) / 10

    return bisect(range(8000), _CONFIDENCE, key=within) / 1000


def _sidak(pairs: int) -> float:
    """The same for so many gaps, however they are correlated."""
    return _NORMAL.inv_cdf((1 + _CONFIDENCE ** (1 / max(1, pairs))) / 2)
