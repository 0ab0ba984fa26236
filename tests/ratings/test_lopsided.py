"""A pair that throws its games is pointed out, and honest fields are left alone."""

import random

import pytest

from arena.ratings.lopsided import lopsided_pairs
from arena.ratings.tallies import tallied
from arena.standings.ranking import verdict
from benchmarks.rank_ranges import spaced
from benchmarks.warnings import false_alarms
from tests.simulation import board_from, deals_of, every_table, table_of


def field(bots, deals, thrown):
    """Equal bots, but for 0's lead over 1."""
    rng, honest = random.Random(0), every_table(bots, 2, deals)
    del honest[0, 1]
    return [*deals_of(rng, [0] * bots, honest), *deals_of(rng, [thrown, 0], {(0, 1): deals})]


def test_the_pair_alone_is_named_with_its_result_and_the_prediction():
    table = table_of(board_from(field(6, 200, 3)))
    (warning,) = table.warnings
    assert (warning.kind, warning.bots) == ("lopsided", ["bot0", "bot1"])
    assert "% of 400 games against bot1, where their other games predict " in warning.message
    assert verdict(table, final=True).endswith("But that counts its odd result against bot1.")


@pytest.mark.parametrize(
    ("bots", "deals", "thrown"),
    [
        pytest.param(4, 1500, 0.5, id="sure, but under 20 points"),
        pytest.param(6, 3, 9, id="within chance"),
        pytest.param(3, 100, 9, id="any of three pairs could be the odd one"),
    ],
)
def test_a_result_is_left_alone(bots, deals, thrown):
    assert lopsided_pairs(tallied(field(bots, deals, thrown))) == []


@pytest.mark.parametrize("skills", [[0] * 6, spaced(6, 0.8)])
def test_honest_fields_are_seldom_flagged(skills):
    assert false_alarms(40, skills, every_table(6, 2, 15)) <= 0.05
