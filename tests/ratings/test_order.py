"""Ranks follow the results, and neither their order nor the bots' names."""

import random

from arena.model import FaultKind, Finish, Outcome
from arena.ratings.order import spread
from arena.ratings.tallies import pooled, tallied
from benchmarks.order import inversions, loser_leads, ranks_by_name
from benchmarks.rank_ranges import spaced
from tests.simulation import board_from, deals_of, every_table


def test_the_winner_of_a_match_is_never_ranked_below_its_loser():
    assert not any(loser_leads(wins, losses) for wins in range(25) for losses in range(wins))


def test_close_bots_are_ranked_by_their_wins():
    (spread_runs, _), (scheduled_runs, _) = inversions(15, spaced(4, 0.51), every_table(4, 2, 100))
    assert spread_runs == 0 < scheduled_runs


def test_a_name_does_not_predict_a_rank_at_four_seats():
    means, error = ranks_by_name(30, 6, every_table(6, 4, 2))
    assert all(abs(mean - 3.5) < 3 * error for mean in means)


def test_each_finish_is_spread_evenly():
    won, lost = Finish(("a", "b"), (1, 2)), Finish(("b", "a"), (1, 2))
    assert list(spread({won: 4, lost: 2})) == [won, lost, won, won, lost, won]


def test_the_order_of_the_deals_changes_no_rating():
    deals = list(deals_of(random.Random(0), [0, 0.1, 0.2, 0.3], every_table(4, 3, 10)))
    assert board_from(deals).scores == board_from(deals[::-1]).scores


def test_pooled_tallies_are_those_of_all_the_games_whatever_the_ids():
    def deals(a, b, c):
        fault = ((0, FaultKind.CRASH),)
        yield [Outcome(0, (a, b, c), (3, 1, 1), fault), Outcome(1, (b, c, a), (1, 2, 3))]

    (part,) = tallied(deals(1, 2, 3)).values()
    whole = tallied([*deals(9, 4, 7), *deals(4, 9, 7)])
    assert pooled([([9, 4, 7], part), ([4, 9, 7], part)]) == whole
