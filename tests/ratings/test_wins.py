"""Above two seats, only winning counts."""

import random
from collections import Counter
from itertools import chain

import pytest

from arena.model import FaultKind, Outcome
from arena.ratings.intervals import Contrast, weigh
from arena.standings.ranking import games_to_settle, verdict
from benchmarks.rank_ranges import floor, spaced
from benchmarks.warnings import false_alarms
from benchmarks.wins import gambles, inverted_runs, reseated
from tests.simulation import board_from, coverage, deals_of, every_table, table_of


def board_of(*results):
    """From (ranks, how many games ended so), with bot `n` in seat `n`."""
    return board_from(
        [Outcome(0, tuple(range(len(ranks))), ranks)]
        for ranks, count in results
        for _ in range(count)
    )


def skills(board):
    return {bot: (score.mu, score.sigma) for bot, score in board.scores.items()}


@pytest.mark.parametrize("players", [3, 4, 6])
def test_a_bot_that_wins_most_is_first_though_it_is_most_often_last(players):
    deals = gambles(random.Random(0), players, 900, swing=3)
    last = Counter(game.bots[game.ranks.index(players)] for game in chain(*deals))
    assert max(last, key=last.get) == 0
    standings = table_of(board_from(deals))
    assert verdict(standings, final=True).startswith("bot0 wins, and is better than every other")
    assert all(met.share > 0.55 for met in standings.head_to_head["bot0"].values())


def test_a_version_that_gambles_and_wins_more_is_better_against_the_same_opponents():
    design = {(0, 2, 3, 4): 200, (1, 2, 3, 4): 200}
    board = board_from(deals_of(random.Random(0), [0] * 5, design, swings={0: 3}))
    assert weigh(board, [0, 1], Contrast.SHARED_OPPONENTS).worse == {0: {1}, 1: set()}


def test_close_bots_stand_in_the_order_of_their_wins():
    assert inverted_runs(15, 4, 4, 200, shared=0.03) == {"in_pairs": 0}


def test_neither_seats_nor_the_order_of_games_nor_the_losers_places_change_a_rating():
    rng = random.Random(0)
    deals = list(deals_of(rng, spaced(5, 0.55), every_table(5, 4, 5)))

    def altered(game):
        ranks = tuple(rank if rank == 1 else 6 - rank for rank in game.ranks)
        return reseated(rng, game._replace(ranks=ranks))

    others = [[altered(game) for game in deal] for deal in reversed(deals)]
    assert skills(board_from(others)) == skills(board_from(deals))


@pytest.mark.parametrize(
    ("ranks", "seats"), [((1, 2, 3, 4), [3]), ((1, 4, 2, 3), [1]), ((1, 2, 2, 2), [1, 2, 3])]
)
def test_a_forfeit_is_rated_for_everyone_as_any_other_loss(ranks, seats):
    earlier = list(deals_of(random.Random(0), [0] * 4, every_table(4, 4, 5)))
    faults = tuple((seat, FaultKind.CRASH) for seat in seats)
    forfeited = table_of(board_from([*earlier, [Outcome(0, (0, 1, 2, 3), ranks, faults)]]))
    lost = table_of(board_from([*earlier, [Outcome(0, (0, 1, 2, 3), (1, 3, 4, 2))]]))
    assert skills(forfeited.board) == skills(lost.board)
    assert (forfeited.evidence, forfeited.head_to_head) == (lost.evidence, lost.head_to_head)


def test_head_to_head_is_over_the_games_that_either_won_and_a_shared_win_is_half():
    board = board_of(((1, 2, 3, 4), 5), ((1, 1, 3, 4), 2), ((3, 1, 2, 4), 1))
    assert board.meetings(0) == {1: (8, 0.75), 2: (8, 1), 3: (8, 1)}
    assert board.meetings(2)[3] == (8, 0.5)


def test_a_game_that_all_won_is_a_win_for_each_and_moves_no_rating():
    board = board_of(((1, 1, 1), 1))
    assert {(each.wins, each.mu) for each in board.scores.values()} == {(1, 25)}
    assert "treat them as tied" in verdict(table_of(board), final=True)


def test_a_ratings_history_counts_games_and_not_pairs():
    for score in board_of(((1, 2, 3, 4), 30), ((2, 1, 3, 4), 10)).scores.values():
        games = [step[0] for step in score.history]
        assert games == sorted(set(games))
        assert score.history[-1] == (40, score.mu, score.sigma)


@pytest.mark.parametrize("players", [3, 6])
def test_the_ranges_hold_every_true_rank(players):
    assert coverage(60, [0] * players, every_table(players, players, 5))[0] >= floor(60)


def test_a_bot_that_never_wins_beside_one_other_is_pointed_out():
    rng, design = random.Random(0), every_table(6, 4, 25)
    together = {table: design.pop(table) for table in [*design] if table[:2] == (0, 1)}
    deals = [*deals_of(rng, [0] * 6, design), *deals_of(rng, [0, -3, 0, 0, 0, 0], together)]
    (warning,) = table_of(board_from(deals)).warnings
    assert warning.bots == ["bot0", "bot1"]
    assert "games against bot1 that one of the two won, where" in warning.message


def test_honest_fields_are_not_flagged():
    assert false_alarms(8, spaced(5, 0.7), every_table(5, 4, 15)) == 0


def test_advice_states_its_whole_cost_or_calls_a_tie():
    standings = table_of(board_of(((1, 2, 3), 60), ((2, 1, 3), 50), ((2, 3, 1), 10)))
    more = games_to_settle(standings)
    assert f"about {more:,} more games should settle" in verdict(standings, final=True)
    standings.tables = 10
    assert f"{more:,} more games a table ({10 * more:,} in all)" in verdict(standings, final=True)
    standings.tables = 210
    assert games_to_settle(standings) is None
    assert verdict(standings, final=True).endswith(
        f"would take about {210 * more:,} more games, so treat them as tied."
    )
