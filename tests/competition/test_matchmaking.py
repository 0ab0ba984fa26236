from dataclasses import replace

from arena.competition.hosting import Hosting
from arena.competition.matchmaking import Candidate, next_lineup
from arena.model import Entrant, Settings

HOSTING = Hosting(settings=Settings())


def bot(name, remote=False, **facts):
    known = {"games": 1000, "placed": True, "hosted": 1}
    return Candidate(Entrant(name, name, remote), **known | facts)


def hosts(*field, number=0):
    chosen = next_lineup(field, HOSTING, number)
    return chosen and [each.name for each in chosen.hosts]


def test_a_new_version_is_timed_at_once_and_then_meets_the_whole_field():
    field = [bot(f"old {number}", placed=False, pace=0.001 * number) for number in range(20)]
    first = next_lineup([*field, bot("new", games=0, hosted=0)], HOSTING, 0)
    assert ([each.name for each in first.field], first.settings.games) == (["new", "old 0"], 2)
    second = next_lineup([*field, bot("new", games=2, placed=False)], HOSTING, 1)
    assert (second.hosts[0].name, len(second.field)) == ("new", 21)


def test_bots_that_use_all_their_time_get_rounds_of_a_few_games():
    field = [bot(f"slow {number}", placed=False, pace=25.0) for number in range(30)]
    rounds = [next_lineup(field, HOSTING, number) for number in range(5)]
    assert {(len(each.field), each.settings.games) for each in rounds} == {(2, 2)}
    assert len({each.field for each in rounds}) > 1


def test_the_ladder_idles_when_ranks_are_clear_or_have_had_all_their_games():
    assert hosts(bot("a"), bot("b")) is None
    assert hosts(bot("a"), bot("b", placed=False)) == ["b"]
    assert hosts(bot("a"), bot("b", placed=False, games=HOSTING.ladder_games)) is None


def test_a_bot_catches_up_alone_with_rivals_that_have_more_games_and_does_not_overshoot():
    field = [bot(name, placed=False, games=14_000) for name in "abc"]
    chosen = next_lineup([*field, bot("late", placed=False, games=13_420)], HOSTING, 0)
    assert ([each.name for each in chosen.hosts], chosen.settings.games) == (["late"], 100)
    assert hosts(*field, bot("late", placed=False, games=13_800)) is None


def test_room_is_left_for_the_games_of_owners_who_have_yet_to_submit():
    field = [bot(name, placed=False, games=HOSTING.ladder_games // 2) for name in "abc"]
    assert next_lineup(field, HOSTING, 0, absent=2) is None
    assert next_lineup(field, HOSTING, 0, absent=1)


def test_a_version_plays_on_until_it_can_take_its_row():
    small = HOSTING.but(ladder_games=4)
    assert next_lineup([bot("a"), bot("new", games=50, lacking=150)], small, 0)


def test_a_remote_bot_gets_a_round_each_time_it_returns():
    away = bot("far", remote=True, games=HOSTING.ladder_games)
    assert hosts(bot("a"), away) is None
    assert hosts(bot("a"), replace(away, arrived=True)) == ["far"]


def test_a_version_that_never_gets_a_game_does_not_starve_the_others():
    assert "b" in hosts(bot("a", games=0, hosted=3), bot("b", placed=False))


def test_a_slow_bot_shortens_its_rounds_and_sits_out_every_other():
    field = [bot("a", placed=False), bot("b"), bot("slow", pace=1.0)]
    with_it, without = (next_lineup(field, HOSTING, number) for number in (0, 1))
    assert (len(with_it.field), with_it.settings.games) == (3, 44)
    assert (len(without.field), without.settings.games) == (2, HOSTING.settings.games)


def test_too_few_bots_for_a_table_play_nothing():
    assert hosts(bot("alone", games=0, hosted=0)) is None
