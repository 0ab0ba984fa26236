"""Plays games with the networks, and turns them into examples for both.

The reading network learns the card that each rival really held. The valuing network learns by
Q-learning: a move is worth the seat's best move on its next turn or, if the round ends first, what
the round did for its chance of winning the game.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena_sdk import Bot
from arena_sdk.training import vector_env
from example_bots.master import bot as master
from example_bots.master.bot import Array, Judgement, Layers, Networks, Situation
from example_bots.training.master.learning import Learner, new_layers
from example_bots.training.master.mimic import mimic_values

# In each game, each seat has a temperature, and likes and dislikes among the kinds of move that
# are as large. So the networks meet careful, quirky and careless players, and try every move.
MIXED = (0.003,) * 11 + (0.012,) * 5 + (0.05,) * 3 + (0.25,)
CAREFUL = (0.003,) * 30 + (0.012,) * 6 + (0.05,) * 3 + (0.25,)
QUIRKS = 1.5


class Lesson(NamedTuple):
    games: int
    players: int
    edition: str
    mimics: float = 0
    """The share of seats in which the mimic of `search` chooses the moves."""
    opponents: Sequence[Callable[[], Bot]] = ()
    temperatures: Sequence[float] = MIXED


def new_networks(rng: np.random.Generator) -> Networks:
    return Networks(
        new_layers([master.RIVAL_FEATURES, 128, 10], rng),
        new_layers([master.MOVE_FEATURES, 192, 128, 13], rng),
    )


def reading_slope(outputs: Array, labels: Array) -> Array:
    """Of the cross-entropy. The labels are the SDK's odds, and then the true card."""
    slope: Array = master.corrected(labels[:10], outputs) - (labels[10] == master.CARDS)
    return slope


def valuing_slope(outputs: Array, labels: Array) -> Array:
    """Of the squared error. The labels are the outcome that came about, and what it was worth."""
    outcome, each = labels[0].astype(int), np.arange(outputs.shape[1])
    slope = np.zeros_like(outputs)
    slope[outcome, each] = slope[-1] = outputs[outcome, each] + outputs[-1] - labels[1]
    return slope


class Apprentice:
    def __init__(self, networks: Networks) -> None:
        self.networks = networks
        self.reading = Learner(networks.reading, reading_slope, labels=11, repeats=0.7)
        self.valuing = Learner(networks.valuing, valuing_slope, labels=2, repeats=2)

    def study(self, rate: float, rng: np.random.Generator) -> None:
        self.reading.study(rate, rng)
        self.valuing.study(rate, rng)


class Sparring:
    """The games at one kind of table."""

    def __init__(
        self, lesson: Lesson, apprentice: Apprentice, mimic: Layers, rng: np.random.Generator
    ) -> None:
        self.games = vector_env(*lesson[:3], opponents=lesson.opponents, clues=True)
        self.batch = self.games.reset(seed=int(rng.integers(1 << 63)))
        self.apprentice, self.rng = apprentice, rng
        self._lesson, self._mimic = lesson, mimic
        seats = lesson.games, lesson.players
        self._mimicking = np.zeros(seats, bool)
        self._temperatures, self._quirks = np.zeros(seats), np.zeros((*seats, 16))
        self._seat_new_players(np.arange(lesson.games))
        # Each seat's latest move waits here until its worth is known.
        self._waiting = np.zeros(seats, bool)
        self._features = np.zeros((*seats, master.MOVE_FEATURES), np.float32)
        self._outcomes, self._needs = np.zeros(seats, int), np.zeros((*seats, lesson.players), int)

    def step(self) -> None:
        self.play(self.choose(np.arange(self.games.n)))

    def choose(self, rows: Array) -> Array:
        """The apprentice's actions in these games, from which it also learns."""
        batch, seats = self.batch, self.batch.seats[rows]
        situation = Situation(self.games.rules, batch.observations[rows], batch.clues[rows])
        judged = self.apprentice.networks.judge(situation, batch.masks[rows])
        noise = gumbel(judged.values.shape, self.rng)
        noise += self._quirks[rows, seats][:, master.KIND[: noise.shape[1]]]
        noise *= self._temperatures[rows, seats, None]
        actions: Array = (judged.values + noise).argmax(axis=1)
        # Q-learning can learn from anybody's moves, so the mimic's are not wasted.
        mimics = self._mimicking[rows, seats]
        if mimics.any():
            theirs = rows[mimics]
            seen = Situation(self.games.rules, batch.observations[theirs], batch.clues[theirs])
            values = mimic_values(self._mimic, seen, batch.masks[theirs])
            actions[mimics] = (values + noise[mimics] / 4).argmax(axis=1)

        waited = self._waiting[rows, seats]
        self._learn(rows[waited], seats[waited], judged.values.max(axis=1)[waited])
        hidden = self.games.hidden_cards()[rows, 1:].T
        odds, cards = situation.odds[:, situation.live], hidden[situation.live]
        self.apprentice.reading.add(judged.rival_features.T, np.column_stack([odds.T, cards]))
        features, outcomes = what_came_of(actions, judged, hidden)
        self._features[rows, seats], self._outcomes[rows, seats] = features, outcomes
        self._waiting[rows, seats], self._needs[rows, seats] = True, situation.needs.T
        return actions

    def play(self, actions: Array) -> None:
        self.batch = self.games.step(actions)
        won, players = self.batch.tokens_won, self.games.rules.players
        rows, seats = np.nonzero(self._waiting & won.any(axis=1, keepdims=True))
        prizes = won[rows[:, None], (seats[:, None] + np.arange(players)) % players]
        results = np.hstack([self._needs[rows, seats], prizes]).tolist()
        self._learn(rows, seats, np.array([round_worth(*result) for result in results]))
        self._seat_new_players(np.flatnonzero(self.batch.done))

    def _learn(self, rows: Array, seats: Array, worths: Array) -> None:
        labels = np.column_stack([self._outcomes[rows, seats], worths])
        self.apprentice.valuing.add(self._features[rows, seats], labels)
        self._waiting[rows, seats] = False

    def _seat_new_players(self, rows: Array) -> None:
        seats = len(rows), self.games.rules.players
        self._temperatures[rows] = self.rng.choice(self._lesson.temperatures, seats)
        self._mimicking[rows] = self.rng.random(seats) < self._lesson.mimics
        self._quirks[rows] = self.rng.normal(0, QUIRKS, (*seats, 16))


def gumbel(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """The greatest of some values plus this noise is a draw from their softmax."""
    noise: Array = -np.log(1e-9 - np.log(rng.random(shape, np.float32) + 1e-30))
    return noise


def what_came_of(actions: Array, judged: Judgement, hidden: Array) -> tuple[Array, Array]:
    """The features of each game's action, and its outcome, given the rivals' `hidden` cards."""
    options, games = judged.options, np.arange(len(actions))
    places = np.zeros(judged.values.shape, int)
    places[options.game, options.action] = np.arange(len(options.game))
    chosen = places[games, master.OPTION[actions]]
    theirs = hidden[options.rival[chosen], games]
    outcomes = master.OUTCOME[theirs, options.kind[chosen], options.kept[chosen]]
    outcomes[master.GUESSED[actions] == theirs] = master.THEY_ARE_OUT
    return judged.move_features[:, chosen].T, outcomes


@lru_cache(maxsize=1 << 16)
def round_worth(*needs_then_prizes: int) -> float:
    """In stakes."""
    players = len(needs_then_prizes) // 2
    needs, prizes = needs_then_prizes[:players], needs_then_prizes[players:]
    floor, stake, *_ = master.stakes(*needs)
    left = [need - prize for need, prize in zip(needs, prizes, strict=True)]
    return (master.chance_of_game(*left) - floor) / stake
