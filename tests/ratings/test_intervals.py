"""Rank ranges, win intervals and the closing sentence claim no more than the games show."""

import random

import pytest

from arena.model import Outcome
from arena.ratings.intervals import Contrast, weigh, win_intervals
from arena.standings.ranking import verdict
from benchmarks.rank_ranges import floor, some_tables, spaced, uneven, win_coverage
from tests.simulation import board_from, coverage, every_table, played, table_of

LADDER = Contrast.SHARED_OPPONENTS


def board_of(*meetings):
    """From (first, second, deals that the first swept, that were split, that the second swept)."""
    games = []
    results = [((1, 2), (2, 1)), ((1, 2), (1, 2)), ((2, 1), (1, 2))]
    for first, second, *counts in meetings:
        deals = [ranks for ranks, count in zip(results, counts, strict=True) for _ in range(count)]
        random.Random(0).shuffle(deals)
        for one, other in deals:
            games.append([Outcome(0, (first, second), one), Outcome(1, (second, first), other)])
    return board_from(games)


def ranges(board, contrast=Contrast.MEAN_SCORE):
    return {int(row.bot[3:]): row.rank_range for row in table_of(board, contrast).rows}


@pytest.mark.parametrize(
    ("runs", "field"),
    [
        pytest.param(100, ([0] * 8, every_table(8, 2, 6)), id="eight copies"),
        pytest.param(300, ([0] * 2, every_table(2, 2, 6)), id="few deals"),
        pytest.param(40, (spaced(5, 0.52), every_table(5, 2, 15)), id="near equal"),
        pytest.param(5, (spaced(4, 0.7) * 2, some_tables(8, 2, 12, 100)), id="some tables"),
        pytest.param(10, (spaced(4, 0.65) * 2, uneven(8), LADDER), id="uneven ladder"),
    ],
)
def test_the_ranges_hold_every_true_rank(runs, field):
    assert coverage(runs, *field)[0] >= floor(runs)


@pytest.mark.parametrize("design", [every_table(5, 2, 100), every_table(5, 4, 30)])
def test_bots_that_are_far_apart_get_single_ranks(design):
    assert coverage(1, spaced(5, 0.7), design) == (1, 1)


def test_an_easy_draw_of_opponents_is_not_taken_for_skill():
    # 0 and 1 are equal, and all pairs meet, but 0 sits with the weak bots more often than 1 does.
    skills = [0, 0, -2, -2, 2, 2]
    tables = [(0, 2, 3), (1, 4, 5), (0, 1, 2), (0, 1, 3), (0, 4, 5), (2, 3, 4), (2, 3, 5)]
    board = played(random.Random(0), skills, dict.fromkeys(tables, 100))
    assert board.scores[0].wins / board.scores[0].games > 0.4
    found = ranges(board)
    assert found[0] == found[1] == (3, 4)


@pytest.mark.parametrize(("bots", "published"), [(2, 2.772), (3, 3.314), (8, 4.286), (20, 5.012)])
def test_the_bar_of_a_round_robin_is_tukeys(bots, published):
    board = played(random.Random(0), [0] * bots, every_table(bots, 2, 1))
    bar = weigh(board, range(bots), Contrast.MEAN_SCORE).bar
    assert bar * 2**0.5 == pytest.approx(published, abs=0.002)


def test_a_ladder_of_one_tournament_has_that_tournaments_ranges():
    board = played(random.Random(0), spaced(6, 0.55), every_table(6, 2, 30))
    assert ranges(board, LADDER) == ranges(board)


def test_a_short_meeting_does_not_drown_a_long_one():
    board = board_of((0, 1, 150, 200, 90), (0, 2, 0, 0, 1), (1, 2, 1, 0, 0))
    assert 1 in weigh(board, [0, 1], LADDER).worse[0]


def test_bots_that_never_met_are_ordered_through_those_between():
    board = board_of(*((bot, bot + 1, 40, 10, 0) for bot in range(3)))
    assert ranges(board) == {bot: (bot + 1, bot + 1) for bot in range(4)}


def test_bots_that_beat_each_other_in_a_circle_are_not_told_apart():
    board = board_of(*((bot, (bot + 1) % 5, 40, 10, 0) for bot in range(5)))
    assert set(ranges(board, LADDER).values()) == {(1, 5)}


@pytest.mark.parametrize("deals", [(0, 500, 0), (3, 0, 0)], ids=["always tied", "three sweeps"])
def test_deals_that_all_end_alike_are_not_taken_for_certainty(deals):
    board = board_of((0, 1, *deals))
    assert set(ranges(board).values()) == {(1, 2)}
    low, high = win_intervals(board)[0]
    assert low < 0.5 < high


def test_a_win_interval_holds_the_true_rate():
    assert win_coverage(300, 0.7, 10, 0.3) >= floor(300)


def test_a_win_interval_counts_a_deal_whose_games_agree_only_once():
    low, high = win_intervals(board_of((0, 1, 200, 0, 200)))[0]
    assert (high - low) / 2 == pytest.approx(1.96 * 0.5 / 400**0.5, rel=0.02)


def sentence(board, leader=0):
    board.scores[leader].mu += 100
    return verdict(table_of(board), final=True)


def test_a_clear_winner_is_named():
    assert sentence(board_of((0, 1, 30, 10, 2))) == (
        "bot0 wins, and is better than every other bot with 95% confidence."
    )


def test_a_winner_on_rating_that_scored_worse_is_not_said_to_be_level():
    board = board_of((0, 1, 30, 10, 2))
    assert sentence(board, leader=1) == (
        "bot1 wins on rating, but bot0 scored better, with 95% confidence."
    )
    assert set(ranges(board).values()) == {(1, 2)}


@pytest.mark.parametrize("leader", [0, 1])
def test_the_games_that_are_said_to_settle_the_top_do(leader):
    said = sentence(board_of((0, 1, 28, 50, 22)), leader)
    assert f"cannot tell it from bot{1 - leader}. If the gap is real, about " in said
    times = 1 + int(said.split("about ")[1].split()[0].replace(",", "")) // 200
    assert "better than every" in sentence(board_of((0, 1, 28 * times, 50 * times, 22 * times)))
    assert "cannot tell" in sentence(board_of((0, 1, 7 * times, 12 * times, 11 * times // 2)))


def test_no_number_of_games_is_promised_for_a_dead_heat_or_for_strangers():
    assert "Too little separates them" in sentence(board_of((0, 1, 5, 10, 5)))
    assert "play them in one" in sentence(board_of((0, 1, 30, 5, 0), (2, 3, 30, 5, 0)))
