"""What the two environments share: their game and spaces, what an action does, and the reward."""

import warnings
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from arena_sdk.rules import Rules
from arena_sdk.rules.engine import FORFEIT, Dealer, Game
from arena_sdk.training.actions import action_count, legal_actions
from arena_sdk.training.observations import observation_size

RENDER_MODES = ["ansi", "human"]


class SeededGame(Game):
    """A game that can be copied and pickled, by playing its `choices` again from its seed."""

    def __init__(self, rules: Rules, seed: str, deal: int = 0, choices: bytes = b"") -> None:
        super().__init__(rules, Dealer(seed, rules, ()).decks(deal))
        self._origin = (rules, seed, deal)
        for choice in choices:
            if choice == FORFEIT:
                self.forfeit()
            else:
                self.choose(choice)

    def __reduce__(self) -> tuple[Any, ...]:
        return SeededGame, (*self._origin, bytes(self.choices))


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"there is no render_mode {mode!r}; choose 'ansi', 'human' or None")
    return mode


def render(game: Game | None, mode: str | None) -> str | None:
    """The round so far, with nothing hidden. It is printed for a human, and otherwise returned."""
    text = "\n".join(map(repr, started(game).round.events))
    if mode != "human":
        return text
    print(text, end="\n\n")
    return None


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
