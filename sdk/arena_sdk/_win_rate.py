"""A win rate's 95% interval, for `testing.win_rate` and for the arena's standings."""

import math
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class WinRate(NamedTuple):
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.low:.1%} to {self.high:.1%})"


def win_interval(rate: float, deals: int, spread: float) -> tuple[float, float]:
    """Wilson's interval, on as many independent games as the deals are worth.

    `spread` is the variance of the share won of one deal's games, summed over the deals.
    """
    # Two imagined deals, one won and one lost, keep a few alike from looking certain.
    games = (rate * (1 - rate) * deals + 0.5) / (spread + 0.5) * deals
    centre = (rate + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
    half = _Z * math.sqrt(rate * (1 - rate) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
