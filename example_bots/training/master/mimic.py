"""A network that plays much as `search` does, and quickly enough to practise against."""

from collections.abc import Iterable

import numpy as np

from arena_sdk.opponents import read_opponents
from arena_sdk.training import to_action, vector_env
from example_bots import search_bot
from example_bots.master import bot as master
from example_bots.master.bot import Array, Layers, Options, Situation
from example_bots.training.master.learning import Learner, new_layers

GAMES = 64  # at each table
RATE = 0.02


def trained_mimic(
    tables: Iterable[tuple[int, str]], steps: int, rng: np.random.Generator
) -> Layers:
    """It learns `search`'s estimate of each option, in games that follow those estimates."""
    layers = new_layers([master.MOVE_FEATURES, 96, 48, 1], rng)
    learner = Learner(layers, np.subtract, labels=1, repeats=20)
    envs = [vector_env(GAMES, players, edition, clues=True) for players, edition in tables]
    batches = [games.reset(seed=int(rng.integers(1 << 63))) for games in envs]
    for step in range(steps):
        for number, (games, batch) in enumerate(zip(envs, batches, strict=True)):
            worths, actions = np.zeros(batch.masks.shape), []
            for row, view in enumerate(map(games.view, range(GAMES))):
                estimates = search_bot.estimates(view, read_opponents(view))
                for move, worth in estimates.items():
                    worths[row, master.OPTION[to_action(view, move)]] = worth
                actions.append(to_action(view, max(estimates, key=estimates.__getitem__)))
            situation = Situation(games.rules, batch.observations, batch.clues)
            options = Options(situation, batch.masks)
            features = master.move_features(situation, options, situation.odds)
            learner.add(features.T, worths[options.game, options.action, None])
            batches[number] = games.step(actions)
        learner.study(RATE * (1 - step / steps), rng)
    return layers


def mimic_values(layers: Layers, situation: Situation, masks: Array) -> Array:
    """Of each action in each game. Like `search`, it guesses only a rival's likeliest card."""
    options = Options(situation, masks)
    features = master.move_features(situation, options, situation.odds)
    strongest_first = master.GUESSES[::-1]
    odds = situation.odds[strongest_first][:, options.rival, options.game]
    actions = options.action - (options.kind == master.GUESS) * odds.argmax(axis=0)
    values = np.full(masks.shape, -np.inf, np.float32)
    values[options.game, actions] = master.activations(layers, features)[-1][0]
    return np.where(masks, values, -np.inf)
