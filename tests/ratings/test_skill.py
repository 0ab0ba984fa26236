"""Our arithmetic gives the figures of the `trueskill` package."""

import random

import pytest

from arena.model import RankedBy, Score
from arena.ratings.skill import Parameters, Rater, trueskill


@pytest.mark.parametrize(
    ("players", "games", "tau"), [(2, 1000, 0), (3, 300, 0.1), (4, 500, 0), (6, 200, 0)]
)
def test_a_long_run_with_ties_and_upsets_agrees_with_the_package(players, games, tau):
    rng = random.Random(players)
    parameters = Parameters(
        Parameters.for_table(players, RankedBy.PLACES).draw_probability, tau=tau
    )
    env, rater = trueskill.TrueSkill(**vars(parameters)), Rater(parameters)
    theirs = [env.create_rating() for _ in range(8)]
    ours = [Score(parameters.mu, parameters.sigma, [], []) for _ in theirs]
    for _ in range(games):
        bots = rng.sample(range(8), players)
        ranks = [round(rng.gauss(bot / 2, 1.5)) for bot in bots]
        rater.rate([ours[bot] for bot in bots], ranks)
        rated = env.rate([(theirs[bot],) for bot in bots], ranks)
        for bot, (rating,) in zip(bots, rated, strict=True):
            theirs[bot] = rating
            assert abs(ours[bot].mu - rating.mu) + abs(ours[bot].sigma - rating.sigma) < 1e-8
