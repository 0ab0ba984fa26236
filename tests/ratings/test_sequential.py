"""The sequential test keeps its error rate, however often it looks."""

import random
from collections import Counter

import pytest

from arena.ratings.sequential import Verdict, interval, judge, win_rate
from tests.simulation import compared


def verdicts(runs, *truth, **limits):
    rng = random.Random(0)
    return Counter(compared(rng, *truth, **limits)[0] for _ in range(runs))


@pytest.mark.parametrize("split", [0, 0.55, 0.98])
def test_equal_bots_are_seldom_told_apart(split):
    found = verdicts(100, 0.5, split, margin=0, games=3000)
    assert found[Verdict.BETTER] + found[Verdict.WORSE] <= 5


def test_an_edge_of_55_to_45_is_found_whichever_bot_has_it():
    assert verdicts(50, 0.55, 0.5)[Verdict.BETTER] >= 45
    assert verdicts(50, 0.45, 0.5)[Verdict.WORSE] >= 45


def test_a_rare_large_edge_is_not_taken_for_equality():
    assert verdicts(100, 0.521, 1 - 0.042)[Verdict.EQUAL] <= 5


def test_bots_that_always_tie_are_equal_only_once_a_rare_difference_is_ruled_out():
    assert judge({0.5: 50}, 0.02) is Verdict.UNDECIDED
    assert judge({0.5: 200}, 0.02) is Verdict.EQUAL
    assert judge({0.5: 10**6}, 0) is Verdict.UNDECIDED


@pytest.mark.parametrize(
    "scores",
    [{}, {1.0: 3}, {1.0: 30}, {0.0: 10**6}, {0.5: 9}, {0.0: 20, 0.5: 50, 1.0: 45}],
    ids=str,
)
def test_the_interval_holds_the_win_rate_and_agrees_with_the_verdict(scores):
    low, high = interval(scores)
    assert 0 <= low <= win_rate(scores) <= high <= 1
    assert (low > 0.5, high < 0.5) == tuple(judge(scores, 0) == v for v in ("better", "worse"))
