"""Whole games for Gymnasium, with the agent in one seat and bots in the others."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium

from arena_sdk._seats import Factory, LocalSeat, is_factory
from arena_sdk.rules import Rules, View
from arena_sdk.rules.engine import Dealer, Game
from arena_sdk.training import steps
from arena_sdk.training.observations import Mask, Observation, action_mask, encode


class OneSeat(gymnasium.Env[Observation, SupportsIndex]):
    def __init__(self, opponents: Sequence[Factory], rules: Rules, render_mode: str | None) -> None:
        self.metadata = {"render_modes": steps.RENDER_MODES, "render_fps": 1}
        self.render_mode = steps.checked_render_mode(render_mode)
        self.observation_space = steps.observation_space(rules)
        self.action_space = steps.action_space(rules)
        self._opponents, self._rules = opponents, rules
        self._game: Game | None = None
        self._seat = 0
        self._bots: dict[int, LocalSeat] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._deal()
        # An episode cannot start at its end, and a short game may be over before the agent's turn.
        while not self._playing:
            self._deal()
        return self._observed()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game = steps.started(self._game if self._playing else None)
        steps.act(game, action)
        self._let_bots_play(game)
        observation, info = self._observed()
        ended = not self._playing
        return observation, steps.reward(game, self._seat) if ended else 0.0, ended, False, info

    def view(self) -> View:
        """What the agent knows now, as `Bot.play` would be given it."""
        return steps.started(self._game).round.view(self._seat)

    def render(self) -> Any:
        return steps.render(self._game, self.render_mode) if self.render_mode else None

    def action_masks(self) -> Mask:
        """The mask, under the name that sb3-contrib looks for."""
        return action_mask(self.view())

    @property
    def _playing(self) -> bool:
        return self._game is not None and not self._game.over

    def _deal(self) -> None:
        seed = self.np_random.bytes(16).hex()
        dealer = Dealer(seed, self._rules, ())
        rotation = int(self.np_random.integers(self._rules.players))
        seating = dealer.seating([None, *self._opponents], 0, rotation)
        self._seat = seating.index(None)
        self._bots = {
            seat: LocalSeat(f"the bot in seat {seat}", seat, factory, dealer.bot_seed(0, seat))
            for seat, factory in enumerate(seating)
            if factory is not None
        }
        self._game = steps.SeededGame(self._rules, seed)
        self._let_bots_play(self._game)

    def _let_bots_play(self, game: Game) -> None:
        while not game.over and game.round.turn != self._seat:
            self._bots[game.round.turn].move(game)
        if game.over:
            for bot in self._bots.values():
                bot.leave(game)

    def _observed(self) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        view = self.view()
        tokens = tuple([player.tokens for player in view.players])
        return encode(view), {"action_mask": action_mask(view), "seat": view.seat, "tokens": tokens}


def gym_env(
    opponents: Sequence[Factory],
    edition: str = "classic",
    tokens: int | None = None,
    render_mode: str | None = None,
) -> OneSeat:
    """A Gymnasium environment. An episode is a game against `opponents`, from a random seat.

    >>> class First(Bot):
    ...     def play(self, view):
    ...         return view.legal_moves[0]
    >>> observation, info = gym_env([First]).reset(seed=1)
    >>> observation.shape, info["action_mask"].shape
    ((151,), (29,))
    """
    if not isinstance(opponents, Sequence) or not all(map(is_factory, opponents)):
        raise TypeError("give a list with a class or a factory for each opponent: [Greedy]")
    return OneSeat(tuple(opponents), Rules(len(opponents) + 1, edition, tokens), render_mode)
