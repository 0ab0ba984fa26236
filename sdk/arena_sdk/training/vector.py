"""Many games at once, with arrays in and out."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena_sdk._seats import Factory, LocalSeat, is_factory
from arena_sdk.rules import IllegalMove, Rules, View
from arena_sdk.rules.engine import Game
from arena_sdk.training.actions import action_count
from arena_sdk.training.observations import Observation, observation_size
from arena_sdk.training.rows import CLUES_A_SEAT, LiveGame, Stepper

_DECKS_AT_ONCE = 256


class Batch(NamedTuple):
    """A row for each game: the decision that waits there, and what came of the last step."""

    observations: Observation
    masks: NDArray[np.bool_]
    seats: NDArray[np.intc]
    """Who is to move."""
    clues: Observation
    """Empty unless they were asked for."""
    rewards: NDArray[np.float32]
    """By seat: 1 for first place and -1 for any other if the game ended, and otherwise 0."""
    tokens_won: NDArray[np.intc]
    """By seat: the prizes of the round in which the last move was made, if it has ended."""
    done: NDArray[np.bool_]
    """Whether the game ended. If so, the decision is the first of a new game."""


class ManyGames:
    def __init__(self, n: int, rules: Rules, opponents: Sequence[Factory], clues: bool) -> None:
        self.n, self.rules = n, rules
        self._opponents, self._with_clues = opponents, clues
        self._rng = np.random.default_rng()
        self._stepper: Stepper | None = None

    def reset(self, seed: int | None = None) -> Batch:
        """Start every game afresh. With the same actions, a `seed` fixes all that follows."""
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        decks = _decks(self.rules, self._rng)
        new_table = partial(_new_table, self.rules, self._opponents, decks, self._rng)
        self._stepper = Stepper(self.rules, self.n, new_table)
        return self._batch(self._by_seat(np.float32), self._by_seat(np.intc))

    def step(self, actions: ArrayLike) -> Batch:
        """Make a move in each game. If any is illegal, none is made."""
        stepper, choices = self._started(), self._choices_of(np.asarray(actions))
        rewards, tokens_won = self._by_seat(np.float32), self._by_seat(np.intc)
        self._stepper = None  # an opponent that raises leaves only some of the games stepped
        stepper.step(_flat(choices), _flat(tokens_won), _flat(rewards))
        self._stepper = stepper
        return self._batch(rewards, tokens_won)

    def view(self, row: int) -> View:
        """What the seat to move in one game knows, as `Bot.play` would be given it."""
        current = self._started().tables[row].game.round
        return current.view(current.turn)

    def hidden_cards(self) -> NDArray[np.intc]:
        """Each seat's card, from the mover's on, or -1 if it is out. They are for labels only."""
        cards = self._by_seat(np.intc)
        self._started().held_cards(_flat(cards))
        return cards

    def _started(self) -> Stepper:
        if self._stepper is None:
            raise RuntimeError("no games are being played; call reset() first")
        return self._stepper

    def _by_seat(self, kind: type[np.generic]) -> NDArray[Any]:
        return np.zeros((self.n, self.rules.players), kind)

    def _choices_of(self, actions: NDArray[Any]) -> NDArray[np.int8]:
        if actions.shape != (self.n,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"give a whole number for each of the {self.n} games, "
                f"not an array of {actions.dtype} with shape {actions.shape}"
            )
        exists = (actions >= 0) & (actions < self._choices.shape[1])
        choices: NDArray[np.int8] = self._choices[np.arange(self.n), actions * exists] * exists
        if not choices.all():
            row = choices.argmin()
            raise IllegalMove(
                f"action {actions[row]} is not legal in game {row}, "
                f"whose mask allows {self._choices[row].nonzero()[0].tolist()}"
            )
        return choices - np.int8(1)

    def _batch(self, rewards: NDArray[np.float32], tokens_won: NDArray[np.intc]) -> Batch:
        n, players = self.n, self.rules.players
        observations = np.zeros((n, observation_size(players)), np.float32)
        self._choices = np.zeros((n, action_count(players)), np.int8)
        seats = np.zeros(n, np.intc)
        clues = np.zeros((n, players, CLUES_A_SEAT if self._with_clues else 0), np.float32)
        self._started().observe(
            _flat(observations),
            _flat(self._choices),
            _flat(seats),
            _flat(clues) if self._with_clues else None,
        )
        done = rewards[:, 0] != 0
        return Batch(observations, self._choices > 0, seats, clues, rewards, tokens_won, done)


def _flat(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).data


def _decks(rules: Rules, rng: np.random.Generator) -> Iterator[bytes]:
    unshuffled = np.array([rules.deck] * _DECKS_AT_ONCE, np.uint8)
    as_bytes = f"V{len(rules.deck)}"
    blocks = (rng.permuted(unshuffled, axis=1).view(as_bytes).ravel().tolist() for _ in count())
    return chain.from_iterable(blocks)


def _new_table(
    rules: Rules,
    opponents: Sequence[Factory],
    decks: Iterator[bytes],
    rng: np.random.Generator,
) -> LiveGame:
    if not opponents:
        return LiveGame(Game(rules, decks, keep_rounds=False), {})
    while True:  # a short game may be over before an agent's first turn
        bots = {
            seat: LocalSeat(f"the bot in seat {seat}", seat, factory, int(rng.integers(1 << 63)))
            for seat, factory in zip(
                rng.permutation(rules.players).tolist(), opponents, strict=False
            )
        }
        table = LiveGame(Game(rules, decks), bots)
        table.let_bots_play()
        if not table.game.over:
            return table


def vector_env(
    n: int,
    players: int | None = None,
    edition: str = "classic",
    tokens: int | None = None,
    *,
    opponents: Sequence[Factory] = (),
    clues: bool = False,
) -> ManyGames:
    """`n` games that step together. A game that ends gives way to a new one.

    `opponents` take seats at random, and the actions play all the others. `players` is one more
    than the opponents, or 2, unless it is given. With `clues`, a batch holds `encode_clues` too.

    >>> games = vector_env(100, players=4)
    >>> batch = games.reset(seed=1)
    >>> games.step(batch.masks.argmax(axis=1)).observations.shape
    (100, 269)
    """
    if not isinstance(opponents, Sequence) or not all(map(is_factory, opponents)):
        raise TypeError("give a list with a class or a factory for each opponent: [Greedy]")
    if not isinstance(n, int | np.integer) or n < 1:
        raise ValueError(f"n is the number of games, so it must be 1 or more, not {n!r}")
    rules = Rules(max(2, len(opponents) + 1) if players is None else players, edition, tokens)
    if len(opponents) >= rules.players:
        raise ValueError(
            f"{len(opponents)} opponents leave no seat for an agent at a table of {rules.players}"
        )
    return ManyGames(int(n), rules, tuple(opponents), clues)
