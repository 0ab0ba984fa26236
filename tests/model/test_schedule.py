from collections import Counter
from itertools import combinations, groupby, pairwise

import pytest

from arena.model import Entrant, Settings
from arena.model.schedule import choose_tables, draw_up, units
from arena_sdk.rules import Rules


@pytest.mark.parametrize(
    ("bots", "players", "games"), [(2, 2, 1), (4, 2, 201), (5, 3, 1000), (30, 2, 4)]
)
def test_the_units_cover_each_game_once_and_games_round_up_to_whole_rotations(bots, players, games):
    settings = Settings(rules=Rules(players), games=games)
    plan = draw_up([Entrant(str(bot), "") for bot in range(bots)], settings)
    positions = [
        plan.position(deal, unit.table, unit.rotation)
        for unit in units(plan, settings, "seed")
        for deal in unit.deals
    ]
    assert sorted(positions) == list(range(plan.games))
    assert games <= plan.deals * players < games + players
    assert set(plan.tables) == set(combinations(range(bots), players))


def shifts_of(bots, **settings):
    settings = Settings(**settings)
    plan = draw_up([Entrant(f"{bot:03}", "") for bot in range(bots)], settings)
    return [(k, list(v)) for k, v in groupby(units(plan, settings, ""), lambda unit: unit.shift)]


@pytest.mark.parametrize(("bots", "at_once"), [(12, 12), (15, 10), (24, 16), (30, 16), (100, 39)])
def test_a_large_field_plays_in_shifts_which_each_keep_a_group_of_the_bots_before(bots, at_once):
    shifts = shifts_of(bots)
    assert len(shifts) == len(dict(shifts))
    assert max(len(shift.bots) for shift, _ in shifts) == at_once
    for shift, its_units in shifts:
        assert {bot.name for unit in its_units for bot in unit.entrants} == shift.bots
    for (before, _), (after, _) in pairwise(shifts):
        assert len(before.bots & after.bots) >= 0.4 * at_once


def test_a_shift_has_two_rotations_and_a_small_field_has_no_shifts():
    shifts = shifts_of(9, rules=Rules(5), games=5)
    assert [{unit.rotation for unit in each} for _, each in shifts] == [{0, 1}, {2, 3}, {4}]
    assert [shift for shift, _ in shifts_of(8, rules=Rules(5))] == [None]


@pytest.mark.parametrize(("bots", "players", "most"), [(30, 4, 500), (12, 6, 100), (40, 2, 500)])
def test_past_the_most_tables_all_pairs_meet_about_equally_often(bots, players, most):
    tables = choose_tables(bots, players, most)
    assert len(set(tables)) == most
    pairs = Counter(pair for table in tables for pair in combinations(table, 2))
    meetings = [pairs[pair] for pair in combinations(range(bots), 2)]
    assert max(meetings) - min(meetings) <= 3
    played = Counter(bot for table in tables for bot in table).values()
    assert max(played) - min(played) <= 3


@pytest.mark.parametrize(("bots", "players", "most"), [(10, 2, 9), (13, 4, 4)])
def test_the_fewest_tables_still_connect_the_field(bots, players, most):
    tables, reached = choose_tables(bots, players, most), {0}
    for _ in tables:
        reached.update(*(table for table in tables if reached.intersection(table)))
    assert len(reached) == bots


def test_with_newcomers_only_their_tables_are_played():
    assert choose_tables(4, 2, 500, [1]) == ((0, 1), (1, 2), (1, 3))
    assert all(5 in table for table in choose_tables(20, 4, 30, [5]))
