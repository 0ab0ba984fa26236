"""The PettingZoo and Gymnasium environments."""

import copy
import pickle
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from arena_sdk.training import action_mask, encode, env, gym_env, to_action
from example_bots.greedy_bot import Greedy
from example_bots.random_bot import Random

every_table = pytest.mark.parametrize(
    ("players", "edition"), list(product(range(2, 7), ["classic", "2019"]))
)


def any_legal(view, rng):
    return to_action(view, rng.choice(view.legal_moves))


def any_illegal(view):
    return action_mask(view).argmin()


@every_table
@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")
def test_pettingzoo_accepts_the_environment(players, edition):
    api_test(env(players, edition))
    seed_test(lambda: env(players, edition))


@every_table
@pytest.mark.filterwarnings("error", "ignore:.*forfeits the game", "ignore:.*not having a spec")
def test_gymnasium_accepts_the_environment(players, edition):
    check_env(gym_env([Random] * (players - 1), edition))


@every_table
def test_an_episode_is_a_game_and_rewards_only_its_result(players, edition):
    table, rng, rewards = env(players, edition, tokens=2), random.Random(0), {}
    table.reset(seed=players)
    for agent in table.agent_iter():
        observation, reward, terminated, _, info = table.last()
        view = table.view(agent)
        np.testing.assert_equal(observation["observation"], encode(view))
        assert info["tokens"] == tuple(player.tokens for player in view.players)
        if terminated:
            rewards[view.seat] = reward
        else:
            assert reward == 0
        table.step(None if terminated else any_legal(view, rng))
    assert rewards == {seat: 1 if won >= 2 else -1 for seat, won in enumerate(info["tokens"])}
    assert 1 in rewards.values()


def test_one_seed_gives_a_run_of_different_games():
    def first_views(seed):
        table, views = env(), []
        for each in seed, None, None:
            table.reset(seed=each)
            views.append(table.render())
        return views

    assert first_views(0) == first_views(0)
    assert len(set(first_views(0) + first_views(1))) == 6


def test_an_illegal_action_forfeits_and_the_others_play_on():
    table, rng = env(players=3), random.Random(0)
    table.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits"):
        table.step(any_illegal(table.view("player_0")))
    turns = []
    for agent in table.agent_iter():
        _, reward, terminated, _, _ = table.last()
        turns.append((agent, reward, terminated))
        table.step(None if terminated else any_legal(table.view(agent), rng))
    assert turns[:2] == [("player_0", -1, True), ("player_1", 0, False)]
    assert sorted(reward for _, reward, ended in turns if ended) == [-1, -1, 1]


def test_an_illegal_action_loses_against_bots():
    table = gym_env([Random, Random])
    table.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits"):
        assert table.step(any_illegal(table.view()))[1:3] == (-1, True)
    with pytest.raises(ResetNeeded):
        table.step(0)


@pytest.mark.parametrize("make", [env, lambda: gym_env([Random])])
def test_a_step_needs_a_game_and_a_number_in_range(make):
    table = make()
    with pytest.raises(ResetNeeded, match=r"call reset\(\) first"):
        table.step(0)
    table.reset()
    for action in -1, 29:
        with pytest.raises(ValueError, match="they run from 0 to 28"):
            table.step(action)


@pytest.mark.parametrize("make", [env, lambda **mode: gym_env([Random], **mode)])
def test_a_round_is_returned_as_text_or_printed_for_a_human(make, capsys):
    table = make(render_mode="ansi")
    table.reset(seed=0)
    text = table.render()
    assert text.startswith("Dealt(seat=0, card=Card.") and not capsys.readouterr().out
    make(render_mode="human").reset(seed=0)
    assert capsys.readouterr().out.strip() == text
    assert make(render_mode=None).render_mode is None
    with pytest.raises(ValueError, match="choose 'ansi', 'human' or None"):
        make(render_mode="rgb_array")


@pytest.mark.filterwarnings("ignore:.*forfeits the game")
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_of_a_started_environment_plays_on_as_the_original_would(clone):
    def agents_play(table, steps):
        rng, seen = random.Random(0), []
        for agent in table.agent_iter(steps):
            seen.append(view := table.view(agent))
            table.step(None if table.terminations[agent] else any_legal(view, rng))
        return seen

    def agent_plays(table, steps):
        rng, seen = random.Random(0), []
        for _ in range(steps):
            seen.append(table.view())
            if table.step(any_legal(table.view(), rng))[2]:
                table.reset()
        return seen

    for table, play in (env(3), agents_play), (gym_env([Random, Greedy]), agent_plays):
        table.reset(seed=1)
        if play is agents_play:
            table.step(any_illegal(table.view("player_0")))
        play(table, 10)
        twin = clone(table)
        assert play(twin, 60) == play(table, 60)
        twin.reset(), table.reset()
        assert play(twin, 5) == play(table, 5)


def test_the_agent_meets_its_opponents_from_every_seat_and_always_has_a_move():
    heard = []

    class Listener(Greedy):
        def game_over(self, result):
            heard.append(result)

    table, rng, seats = gym_env([Listener, lambda: Greedy()], tokens=1), random.Random(0), set()
    table.reset(seed=0)
    for _ in range(60):
        _, info = table.reset()
        seats.add(seat := info["seat"])
        terminated = False
        while not terminated:
            assert info["action_mask"].any()
            np.testing.assert_equal(info["action_mask"], table.action_masks())
            _, reward, terminated, _, info = table.step(any_legal(table.view(), rng))
        assert info["tokens"] == heard[-1].tokens
        assert reward == (1 if heard[-1].ranks[seat] == 1 else -1)
    assert seats == {0, 1, 2}
    assert len(heard) > 60  # some games ended before the agent's turn


@pytest.mark.parametrize("opponents", [Greedy, [Greedy()], "greedy"])
def test_opponents_must_be_a_list_of_classes_or_factories(opponents):
    with pytest.raises(TypeError, match=r"\[Greedy\]"):
        gym_env(opponents)


def test_a_bot_needs_only_the_libraries_of_what_it_uses():
    script = """
import sys
sys.modules.update(numpy=None, gymnasium=None, pettingzoo=None, joblib=None)
import arena_sdk._runtime.loader, arena_sdk.testing
assert "arena_sdk.training" not in sys.modules
from arena_sdk.training import information_key, read_export, to_action, to_move
del sys.modules["numpy"]
from arena_sdk.training import action_mask, encode
from arena_sdk.training import env
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "env needs gymnasium. To train, install the arena or the SDK with" in done.stderr
