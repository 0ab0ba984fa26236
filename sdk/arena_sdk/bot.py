"""The class that a bot's author extends."""

import math
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from typing import ClassVar, TypeVar

from arena_sdk.rules import GameResult, Move, RoundResult, View

_SEED_IN_FACTORY = ContextVar[int]("seed")


class Bot(ABC):
    """A player of Love Letter. Write `play`; the rest is optional.

    The arena makes one instance for each game, with no arguments, so keep what you learn during
    a game on `self`, and load anything big, such as a model, at module level. One process plays
    many games, but runs only one method at a time.

    >>> class Lowest(Bot):
    ...     def play(self, view):
    ...         return min(view.legal_moves, key=lambda move: move.card)
    >>> Lowest().play(make_view("handmaid princess"))
    Move(Card.HANDMAID)
    """

    concurrency: ClassVar[int] = 512
    """The most games that one process has open at once. Lower it if an instance is large."""

    _seed = 0
    _deadline = math.inf  # when `time_left` reaches 0, on the monotonic clock

    @abstractmethod
    def play(self, view: View) -> Move:
        """Choose one of `view.legal_moves`."""

    def round_over(self, result: RoundResult) -> None:  # noqa: B027
        """Called for each round that has ended, before the next `play` and on its clock."""

    def game_over(self, result: GameResult) -> None:  # noqa: B027
        """Called last of all, unless this bot forfeited the game."""

    @cached_property
    def rng(self) -> random.Random:
        """This game's random numbers. Use no others, and your games can be played again."""
        return random.Random(_SEED_IN_FACTORY.get(self._seed))

    @property
    def time_left(self) -> float:
        """The seconds left for this move, with the game's time bank. Infinite with no clock."""
        return max(0.0, self._deadline - time.monotonic())


B = TypeVar("B", bound=Bot)


def seated(factory: Callable[[], B], seed: int) -> B:
    """An instance for one game, whose `rng` already works in its `__init__`."""
    if isinstance(factory, type):
        bot: B = factory.__new__(factory)  # type: ignore[call-overload]
        bot._seed = seed
        bot.__init__()  # type: ignore[misc]
        return bot
    earlier = _SEED_IN_FACTORY.set(seed)
    try:
        bot = factory()
    finally:
        _SEED_IN_FACTORY.reset(earlier)
    if not isinstance(bot, Bot):
        raise TypeError(f"a factory must return an instance of Bot, not {bot!r:.80}")
    bot._seed = seed
    return bot
