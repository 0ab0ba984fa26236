"""What the two environments share: their spaces, what an action does, and the reward."""

import warnings
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Game
from arena_sdk.training.actions import action_count, legal_actions
from arena_sdk.training.observations import observation_size


def observation_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (observation_size(rules.players),), np.float32)


def action_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Discrete(action_count(rules.players))


def act(game: Game, action: SupportsIndex) -> None:
    """As in the arena, an illegal move forfeits. Gymnasium's checker makes some, so none raises."""
    current, number = game.round, index(action)
    legal = legal_actions(current.legal_moves, current.turn, game.rules.players)
    if number in legal:
        game.choose(legal.index(number))
    elif number in range(count := action_count(game.rules.players)):
        warnings.warn("an action that the mask rules out forfeits the game", stacklevel=3)
        game.forfeit()
    else:
        raise ValueError(f"there is no action {number}; they run from 0 to {count - 1}")


def reward(game: Game, seat: int) -> float:
    """For a seat whose game has ended."""
    return 1.0 if game.result(seat).won else -1.0


def started(game: Game | None) -> Game:
    if game is None:
        raise ResetNeeded("no game is being played; call reset() first")
    return game
