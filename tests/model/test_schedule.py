from collections import Counter
from itertools import combinations

import pytest

from arena.model import Entrant, Settings
from arena.model.schedule import choose_tables, draw_up, units
from arena_sdk.rules import Rules


@pytest.mark.parametrize(("bots", "players", "games"), [(2, 2, 1), (4, 2, 201), (5, 3, 1000)])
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
