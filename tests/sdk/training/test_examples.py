"""The trained bot, and the examples in the training functions' docstrings."""

import doctest

import pytest

import arena_sdk
from arena_sdk import training
from arena_sdk.testing import make_view, play_games, win_rate
from example_bots.greedy_bot import Greedy
from example_bots.trained.bot import Trained


def test_the_trained_example_beats_greedy():
    games = play_games({"trained": Trained, "greedy": Greedy}, 100, seed="trained")
    assert win_rate(games, "trained").low > 0.5


@pytest.mark.parametrize("name", training.__all__)
def test_each_public_names_example_runs(name):
    names = {**vars(arena_sdk), name: getattr(training, name), "make_view": make_view}
    example = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, None)
    assert not doctest.DocTestRunner().run(example).failed
