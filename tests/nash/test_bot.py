import contextlib

import pytest

from arena.builtins.bots import built_in, is_built_in
from arena.intake.find import find_bot, find_field
from arena.model import Snapshot
from arena_sdk import Card, Move
from arena_sdk.rules import Rules
from arena_sdk.testing import make_view, play_games
from example_bots.greedy_bot import Greedy
from example_bots.nash.bot import STRATEGY, Nash
from tests.support import random_play, write_bot


def test_it_has_a_whole_policy_wherever_play_goes():
    for seed in range(300):
        for current in random_play(Rules(), seed):
            if not current.over:
                assert sum(STRATEGY.chances(current.view(current.turn)).values()) == 1


def test_it_names_a_card_that_it_has_seen():
    view = make_view("guard handmaid", known={1: "king"})
    assert Nash().play(view) == Move(Card.GUARD, 1, Card.KING)


def test_it_beats_greedy():
    games = play_games({"nash": Nash, "greedy": Greedy}, 100, seed="nash")
    assert sum(game["nash"].won for game in games) > 60


def test_its_files_are_under_3_mb():
    assert sum(map(len, built_in("nash").files.values())) < 3_000_000


def test_as_a_class_it_says_what_plays_other_tables():
    with pytest.raises(ValueError, match="master"):
        Nash().play(make_view("guard baron", players=3))


@pytest.mark.parametrize(
    "words",
    [
        "tournament run nash greedy random --players 3",
        "tournament run nash greedy --edition 2019",
        "compare greedy nash --players 4",
        "play nash greedy random",
        "bot check nash --edition 2019",
    ],
)
def test_at_other_tables_it_is_refused_and_master_is_named(arena, words):
    assert "name master" in arena(*words.split(), code=2).stderr
    assert not (arena.folder / "arena.db").exists()


def test_a_users_own_path_or_stored_bot_keeps_the_word(tmp_path):
    own = Snapshot("nash", {"nash.py": b"mine"})
    with contextlib.chdir(tmp_path):
        assert is_built_in(find_bot("nash", {}), "nash")
        assert find_bot("nash", {"nash": lambda: own}) == own
        write_bot(tmp_path / "nash" / "bot.py")
        assert list(find_bot("nash", {}).files) == ["bot.py"]


def test_an_older_copy_in_the_database_does_not_hide_it(tmp_path):
    older = Snapshot("nash", dict.fromkeys(built_in("nash").files, b"older"))
    with contextlib.chdir(tmp_path):
        assert find_bot("nash", {"nash": lambda: older}) == built_in("nash")


def test_it_stays_out_of_the_default_field_whose_games_a_seed_fixes():
    assert "nash" not in find_field([], {}).bots
