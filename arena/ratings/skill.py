"""TrueSkill, as the `trueskill` package computes it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from typing import Self

from arena.model import RankedBy, Score

with warnings.catch_warnings():
    # Its docstrings hold escapes that Python 3.12 warns of.
    warnings.simplefilter("ignore", SyntaxWarning)
    import trueskill

# The share of pairs of seats that end on one rank, in 1,000 classic games (4,000 with two seats)
# between bots drawn at random from random, cautious, greedy and counting.
_DRAW_PROBABILITY = {2: 0.001, 3: 0.075, 4: 0.14, 5: 0.23, 6: 0.26}

# The package stops passing messages by these, so we must too, to get its figures.
_MOST_SWEEPS, _SETTLED = 10, trueskill.DELTA

# A normal distribution, as (mean, variance) or as (precision, precision × mean).
_Moments = tuple[float, float]
_Message = tuple[float, float]
_NO_NEWS: _Message = (0.0, 0.0)


@dataclass(frozen=True)
class Parameters:
    """The arguments of `trueskill.TrueSkill`. A version never changes, so `tau` is 0."""

    draw_probability: float
    mu: float = 25.0
    sigma: float = 25 / 3
    beta: float = 25 / 6
    tau: float = 0.0

    @classmethod
    def for_table(cls, players: int, ranked_by: RankedBy = RankedBy.WINS) -> Self:
        """By wins, TrueSkill sees two bots at a time, however many sat at the table."""
        return cls(_DRAW_PROBABILITY[2 if ranked_by is RankedBy.WINS else players])


class Rater:
    """The package's factor graph and schedule in plain floats, which is many times quicker."""

    def __init__(self, parameters: Parameters) -> None:
        self._env = trueskill.TrueSkill(**vars(parameters))
        self._margin: float = trueskill.calc_draw_margin(parameters.draw_probability, 2, self._env)
        self._noise = parameters.beta**2
        self._drift = parameters.tau**2

    def rate(self, scores: Sequence[Score], ranks: Sequence[int]) -> None:
        """Move each seat's `mu` and `sigma` by one game."""
        if len(scores) > 2:
            seats = sorted(range(len(scores)), key=ranks.__getitem__)
            drawn = [ranks[upper] == ranks[lower] for upper, lower in pairwise(seats)]
            self._rate_chain([scores[seat] for seat in seats], drawn)
        elif ranks[0] <= ranks[1]:
            self._rate_pair(scores[0], scores[1], ranks[0] == ranks[1])
        else:
            self._rate_pair(scores[1], scores[0], False)

    def _rate_pair(self, winner: Score, loser: Score, drawn: bool) -> None:
        first = winner.sigma * winner.sigma + self._drift
        second = loser.sigma * loser.sigma + self._drift
        pull, shrink = self._surprise(winner.mu - loser.mu, first + second + 2 * self._noise, drawn)
        winner.mu += first * pull
        loser.mu -= second * pull
        winner.sigma = sqrt(first * (1 - first * shrink))
        loser.sigma = sqrt(second * (1 - second * shrink))

    def _rate_chain(self, scores: Sequence[Score], drawn: Sequence[bool]) -> None:
        """`scores` are best first, and gap `n` lies between places `n` and `n + 1`."""
        skills = [score.sigma * score.sigma + self._drift for score in scores]
        priors = [
            (1 / (skill + self._noise), score.mu / (skill + self._noise))
            for score, skill in zip(scores, skills, strict=True)
        ]
        above, below, gaps = ([_NO_NEWS] * len(scores) for _ in range(3))
        last = len(scores) - 2
        sweep = [(gap, True) for gap in range(last)] + [(gap, False) for gap in range(last, 0, -1)]
        for _ in range(_MOST_SWEEPS):
            settled = True
            for gap, downwards in sweep:
                upper = _moments(priors[gap], above[gap])
                lower = _moments(priors[gap + 1], below[gap + 1])
                old, new = gaps[gap], self._gap(upper, lower, drawn[gap])
                gaps[gap] = new
                if abs(new[1] - old[1]) > _SETTLED or sqrt(abs(new[0] - old[0])) > _SETTLED:
                    settled = False
                if downwards:
                    above[gap + 1] = _across(new, upper, -1)
                else:
                    below[gap] = _across(new, lower, 1)
            if settled:
                break
        below[0] = _across(gaps[0], _moments(priors[1], below[1]), 1)
        above[-1] = _across(gaps[last], _moments(priors[last], above[last]), -1)
        for score, skill, one, other in zip(scores, skills, above, below, strict=True):
            news = _across((one[0] + other[0], one[1] + other[1]), (0.0, self._noise), 1)
            score.mu, variance = _moments((1 / skill, score.mu / skill), news)
            score.sigma = sqrt(variance)

    def _gap(self, upper: _Moments, lower: _Moments, drawn: bool) -> _Message:
        """What a win or a draw says of the gap between two performances."""
        lead, variance = upper[0] - lower[0], upper[1] + lower[1]
        pull, shrink = self._surprise(lead, variance, drawn)
        kept = 1 - variance * shrink
        return shrink / kept, (lead * shrink + pull) / kept

    def _surprise(self, lead: float, variance: float, drawn: bool) -> tuple[float, float]:
        """TrueSkill's v and w, scaled from standard deviations to skill."""
        spread = sqrt(variance)
        lead, margin = lead / spread, self._margin / spread
        if drawn:
            v, w = self._env.v_draw(lead, margin), self._env.w_draw(lead, margin)
        else:
            v = self._env.v_win(lead, margin)
            w = v * (v + lead - margin)
        return v / spread, w / variance


def _moments(one: _Message, other: _Message) -> _Moments:
    """What two messages about one quantity come to."""
    variance = 1 / (one[0] + other[0])
    return (one[1] + other[1]) * variance, variance


def _across(gap: _Message, start: _Moments, sign: int) -> _Message:
    """The message about `start` plus or minus `gap`."""
    damping = 1 + gap[0] * start[1]
    return gap[0] / damping, (gap[0] * start[0] + sign * gap[1]) / damping
