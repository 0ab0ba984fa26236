"""TrueSkill, as the `trueskill` package computes it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from arena.records import Score

with warnings.catch_warnings():
    # Its docstrings hold escapes that Python 3.12 warns of.
    warnings.simplefilter("ignore", SyntaxWarning)
    import trueskill

# The share of pairs of seats that end on one rank; docs/ratings.md has the method.
_DRAW_PROBABILITY = {2: 0.001, 3: 0.075, 4: 0.14, 5: 0.23, 6: 0.26}


@dataclass(frozen=True)
class Parameters:
    """The arguments of `trueskill.TrueSkill`. A version never changes, so `tau` is 0."""

    draw_probability: float
    mu: float = 25.0
    sigma: float = 25 / 3
    beta: float = 25 / 6
    tau: float = 0.0

    @classmethod
    def for_table(cls, players: int) -> Parameters:
        return cls(_DRAW_PROBABILITY[players])


def rating(score: Score) -> float:
    return score.mu - 3 * score.sigma


class Rater:
    def __init__(self, parameters: Parameters) -> None:
        self._env = trueskill.TrueSkill(**vars(parameters))
        self._margin: float = trueskill.calc_draw_margin(parameters.draw_probability, 2, self._env)
        self._noise = 2 * parameters.beta**2
        self._drift = parameters.tau**2

    def rate(self, scores: Sequence[Score], ranks: Sequence[int]) -> None:
        """Move each seat's `mu` and `sigma` by one game."""
        if len(scores) == 2:
            winner, loser = scores if ranks[0] <= ranks[1] else reversed(scores)
            self._rate_pair(winner, loser, ranks[0] == ranks[1])
            return
        teams = [(trueskill.Rating(score.mu, score.sigma),) for score in scores]
        for score, (rated,) in zip(scores, self._env.rate(teams, ranks), strict=True):
            score.mu, score.sigma = rated.mu, rated.sigma

    def _rate_pair(self, winner: Score, loser: Score, drawn: bool) -> None:
        # With two players the factor graph has a closed form, which is many times quicker.
        env = self._env
        first, second = winner.sigma**2 + self._drift, loser.sigma**2 + self._drift
        total = self._noise + first + second
        spread = math.sqrt(total)
        lead, margin = (winner.mu - loser.mu) / spread, self._margin / spread
        if drawn:
            v, w = env.v_draw(lead, margin), env.w_draw(lead, margin)
        else:
            v = env.v_win(lead, margin)
            w = v * (v + lead - margin)
        winner.mu += first / spread * v
        loser.mu -= second / spread * v
        winner.sigma = math.sqrt(first * (1 - first / total * w))
        loser.sigma = math.sqrt(second * (1 - second / total * w))
