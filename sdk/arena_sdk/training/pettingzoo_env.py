"""Whole games for PettingZoo, with an agent in every seat."""

import secrets
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena_sdk.rules import Rules, View
from arena_sdk.rules.engine import Game
from arena_sdk.training import steps
from arena_sdk.training.actions import action_count
from arena_sdk.training.observations import Mask, Observation, action_mask, encode


class EverySeat(AECEnv):
    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        self.metadata = {"name": "love_letter_v0", "render_modes": steps.RENDER_MODES}
        self.render_mode = steps.checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: steps.action_space(rules) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=steps.observation_space(rules),
                action_mask=spaces.Box(0, 1, (action_count(rules.players),), np.int8),
            )
            for agent in self._seats
        }
        self._rules = rules
        self._seed = secrets.token_hex(16)
        self._deal = 0
        self._game: Game | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._deal += 1
        if seed is not None:
            self._seed, self._deal = str(seed), 0
        self._game = steps.SeededGame(self._rules, self._seed, self._deal)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self._game.round.turn]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"tokens": self._game.tokens} for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def view(self, agent: str) -> View:
        """What `agent` knows now, as `Bot.play` would be given it."""
        return steps.started(self._game).round.view(self._seats[agent])

    def observe(self, agent: str) -> dict[str, Observation | Mask]:
        view = self.view(agent)
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def step(self, action: SupportsIndex) -> None:
        game = steps.started(self._game if self._game and self.agents else None)
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        tokens, seat = game.tokens, game.round.turn
        steps.act(game, action)
        self.agent_selection = self.possible_agents[game.round.turn]
        if game.tokens != tokens:
            self.infos = {agent: {"tokens": game.tokens} for agent in self.agents}
        if game.over or seat in game.forfeited:
            for agent in self.agents if game.over else [self.possible_agents[seat]]:
                self.terminations[agent] = True
                self.rewards[agent] = steps.reward(game, self._seats[agent])
            self._accumulate_rewards()
            self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return steps.render(self._game, self.render_mode)

    def close(self) -> None:
        self._game = None


def env(
    players: int = 2,
    edition: str = "classic",
    tokens: int | None = None,
    render_mode: str | None = "ansi",
) -> EverySeat:
    """A PettingZoo AEC environment. An episode is a game, and `player_0` has seat 0.

    >>> table = env(players=3)
    >>> table.reset(seed=1)
    >>> table.agent_selection, list(table.observe("player_0"))
    ('player_0', ['observation', 'action_mask'])
    """
    return EverySeat(Rules(players, edition, tokens), render_mode)
