"""`vector_env` plays the engine's games, and shows each seat only its own view."""

import hashlib
import os
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from arena_sdk import Card, _core
from arena_sdk.opponents import read_opponents
from arena_sdk.rules import IllegalMove, Round, Rules
from arena_sdk.rules.engine import Game
from arena_sdk.training import action_mask, encode, encode_clues, to_move, vector, vector_env
from example_bots.greedy_bot import Greedy
from example_bots.random_bot import Random
from tests.support import ROOT

every_table = pytest.mark.parametrize(
    ("players", "edition"), list(product(range(2, 7), ["classic", "2019"]))
)


def any_legal(batch, rng):
    return ((1 + rng.random(batch.masks.shape)) * batch.masks).argmax(axis=1)


def assert_shows(batch, row, view):
    assert batch.seats[row] == view.seat
    assert np.array_equal(batch.observations[row], encode(view))
    assert np.array_equal(batch.masks[row], action_mask(view))
    assert np.array_equal(batch.clues[row], encode_clues(view))


@every_table
def test_its_games_are_the_engines_move_for_move(players, edition):
    rules, rng, ended = Rules(players, edition, 2), np.random.default_rng(0), 0
    games = vector_env(3, players, edition, tokens=2, clues=True)
    batch = games.reset(seed=players)
    decks = vector._decks(rules, np.random.default_rng(players))  # noqa: SLF001
    twins = [Game(rules, decks) for _ in range(3)]
    for _ in range(70):
        views = [twin.round.view(twin.round.turn) for twin in twins]
        for row, (twin, view) in enumerate(zip(twins, views, strict=True)):
            assert games.view(row) == view
            assert_shows(batch, row, view)
            held = [hand[0] if hand else -1 for hand in twin.round.hands]
            assert games.hidden_cards()[row].tolist() == held[view.seat :] + held[: view.seat]
        actions = any_legal(batch, rng)
        batch = games.step(actions)
        for row, (twin, view) in enumerate(zip(twins, views, strict=True)):
            before = twin.tokens
            twin.choose(view.legal_moves.index(to_move(view, actions[row])))
            assert np.array_equal(batch.tokens_won[row], np.subtract(twin.tokens, before))
            assert batch.done[row] == twin.over
            results = [1 if rank == 1 else -1 for rank in twin.ranks]
            assert batch.rewards[row].tolist() == (results if twin.over else [0] * players)
            if twin.over:
                twins[row], ended = Game(rules, decks), ended + 1
    assert ended


@every_table
def test_no_row_depends_on_a_hidden_card(players, edition, monkeypatch):
    """A row is set beside that of another game, whose hidden cards were drawn afresh."""
    rng, redraw, differed = np.random.default_rng(0), random.Random(0), 0
    games, other = (vector_env(1, players, edition, clues=True) for _ in range(2))
    batch = games.reset(seed=0)
    for _ in range(15):
        game = Game(games.rules, iter([games.rules.deck]))
        game.round = Round.sample(games.view(0), redraw)
        monkeypatch.setattr(vector, "Game", lambda *_, game=game, **__: game)
        twin = other.reset()
        monkeypatch.undo()
        for name in "observations", "masks", "clues":
            assert np.array_equal(getattr(batch, name), getattr(twin, name))
        differed += not np.array_equal(games.hidden_cards(), other.hidden_cards())
        batch = games.step(any_legal(batch, rng))
    assert differed > 5


@every_table
def test_the_clues_give_the_odds_that_a_bot_reads_and_never_rule_out_the_truth(players, edition):
    games, rng = vector_env(2, players, edition, clues=True), np.random.default_rng(1)
    batch = games.reset(seed=1)
    for _ in range(30):
        for row, hidden in enumerate(games.hidden_cards()):
            view, clues = games.view(row), batch.clues[row]
            assert all(clues[place, card] > 0 for place, card in enumerate(hidden) if card >= 0)
            for seat, odds in read_opponents(view).rivals.items():
                read = [odds.get(card, 0) for card in Card]
                assert np.allclose(clues[(seat - view.seat) % players, :10], read)
        batch = games.step(any_legal(batch, rng))


def test_opponents_take_seats_at_random_and_the_actions_play_the_rest():
    results, seats = [], set()

    class Listener(Greedy):
        def game_over(self, result):
            results.append(result)

    games = vector_env(1, 4, tokens=1, opponents=[Listener, Random], clues=True)
    batch, rng, agents = games.reset(seed=0), np.random.default_rng(0), set()
    for _ in range(150):
        assert_shows(batch, 0, games.view(0))
        agents.add(batch.seats[0])
        heard = len(results)
        batch = games.step(any_legal(batch, rng))
        if batch.done[0]:
            result = results[heard]
            assert batch.rewards[0].tolist() == [1 if rank == 1 else -1 for rank in result.ranks]
            assert batch.tokens_won[0].tolist() == list(result.tokens)
            assert len(agents) <= 2 and result.seat not in agents
            seats, agents = seats | {result.seat}, set()
    assert seats == {0, 1, 2, 3}


def digest(seed):
    games, rng = vector_env(4, 3, "2019", opponents=[Random], clues=True), np.random.default_rng(0)
    batch, seen = games.reset(seed), hashlib.sha256()
    for _ in range(80):
        batch = games.step(any_legal(batch, rng))
        seen.update(b"".join(array.tobytes() for array in batch))
    return seen.hexdigest()


def test_a_seed_fixes_the_games():
    assert digest(1) == digest(1) != digest(2)


@pytest.mark.skipif(not _core.MODULES, reason="the core is not compiled here")
def test_both_cores_give_the_same_arrays():
    code = "from tests.sdk.training.test_vector import digest; print(digest(1))"
    variables = {**os.environ, "ARENA_CORE": "interpreted"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=variables)
    assert printed.decode().strip() == digest(1)


def test_a_bad_action_is_refused_before_any_game_moves():
    games = vector_env(2)
    with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
        games.view(0)
    batch = games.reset(seed=0)
    before, legal = games.view(0), batch.masks.argmax(axis=1)
    for action in -1, 29, batch.masks[1].argmin():
        with pytest.raises(IllegalMove, match=f"action {action} is not legal in game 1"):
            games.step([legal[0], action])
    for actions in legal[:1], legal / 1:
        with pytest.raises(ValueError, match="a whole number for each of the 2 games"):
            games.step(actions)
    assert games.view(0) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "must be 1 or more"),
        ({"n": 1, "players": 2, "opponents": [Greedy] * 2}, "no seat for an agent"),
        ({"n": 1, "opponents": Greedy}, r"\[Greedy\]"),
    ],
)
def test_a_table_that_cannot_be_played_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        vector_env(**arguments)
