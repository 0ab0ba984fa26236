"""Is one bot better than another? A test that may be looked at as often as one likes.

To rule out a win rate, we bet on every deal that it is too low. If it is not, the bets are at
best fair, and by Ville's inequality the chance that a purse ever grows forty-fold is at most one
in forty. That asks nothing of the scores but that they lie from 0 to 1, so it holds for few deals
and for bots that always tie.
"""

import math
from collections.abc import Mapping
from enum import StrEnum

_ERROR = 0.05
# The purse is split among these stakes: small ones find small edges, large ones find large fast.
_STAKES = (0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
_GOAL = math.log(2 / _ERROR * len(_STAKES))
_HALVINGS = 20

Scores = Mapping[float, int]
"""How many deals ended on each score, from 0 (the old bot won every game) to 1."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    EQUAL = "equal"
    UNDECIDED = "undecided"


def win_rate(scores: Scores) -> float:
    deals = sum(scores.values())
    return sum(score * count for score, count in scores.items()) / deals if deals else 0.5


def interval(scores: Scores) -> tuple[float, float]:
    """95% of the time, this holds the true win rate at every look."""
    return _floor(scores), 1 - _floor(_mirrored(scores))


def judge(scores: Scores, margin: float) -> Verdict:
    """The bots are equal once the win rate is known to be within `margin` of a half."""
    mirrored = _mirrored(scores)
    if _exceeds(scores, 0.5):
        return Verdict.BETTER
    if _exceeds(mirrored, 0.5):
        return Verdict.WORSE
    if _exceeds(scores, 0.5 - margin) and _exceeds(mirrored, 0.5 - margin):
        return Verdict.EQUAL
    return Verdict.UNDECIDED


def _exceeds(scores: Scores, rate: float) -> bool:
    """Whether betting that the true rate is above `rate` has won enough to prove it."""
    purses = [
        sum(count * math.log1p(stake * (score / rate - 1)) for score, count in scores.items())
        for stake in _STAKES
    ]
    fullest = max(purses)
    return fullest + math.log(sum(math.exp(purse - fullest) for purse in purses)) >= _GOAL


def _floor(scores: Scores) -> float:
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if _exceeds(scores, middle) else (low, middle)
    return low


def _mirrored(scores: Scores) -> Scores:
    return {1 - score: count for score, count in scores.items()}
