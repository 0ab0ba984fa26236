"""Plays every table to win the game, with two small networks and no search.

One network reads each rival's card. The other values a move for each card that its target may
hold. `python -m example_bots.training.master` makes both, and calls this code on many games at
once. So the last axis of every array is the game or the move, even where there is only one.
"""

import math
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Bot, Card, Move, View, run
from arena_sdk.opponents import URGES
from arena_sdk.rules import Rules
from arena_sdk.training import action_mask, encode, encode_clues, to_action

Array = NDArray[Any]
CARDS = np.arange(len(Card))[:, None]

# 1. The score: what is this round worth? `needs` are the tokens that each seat lacks, ours first.

FURTHEST = 8  # a seat that needs more tokens is taken to need this many


@cache
def chance_of_game(mine: int, *rivals: int) -> float:
    """Ours, if every round is anybody's."""
    if min(mine, *rivals) <= 0:
        return float(mine <= 0)
    return (chance_of_game(mine - 1, *rivals) + sum(after_losing(mine, *rivals))) / (
        1 + len(rivals)
    )


def after_losing(mine: int, *rivals: int) -> list[float]:
    """Our chance of the game if each rival wins the round."""
    return [
        chance_of_game(mine, *sorted([*rivals[:seat], need - 1, *rivals[seat + 1 :]]))
        for seat, need in enumerate(rivals)
    ]


@lru_cache(maxsize=1 << 14)
def stakes(mine: int, *rivals: int) -> tuple[float, ...]:
    """Our chance of the game if we lose the round, and what a win adds to that.

    Values are counted in that stake, so that a round teaches as much at any score. The rest are
    such values: of a second token for us, and of a win by each rival.
    """
    losses = after_losing(mine, *rivals)
    floor, won = sum(losses) / len(losses), chance_of_game(mine - 1, *rivals)
    stake = won - floor
    bonus = chance_of_game(mine - 2, *rivals) - won
    return floor, stake, bonus / stake, *[(loss - floor) / stake for loss in losses]


# 2. The situation, from the arrays of `encode` and `encode_clues`.


class Situation:
    """Cards go down the first axis of an array, and rivals down the next, in the order of play."""

    def __init__(self, rules: Rules, observations: Array, clues: Array) -> None:
        self.rules, self.size, self.dtype = rules, len(observations), observations.dtype
        copies = np.bincount(rules.deck)[:, None].astype(self.dtype)
        table = observations[:, :41].T.copy()
        seats = observations[:, 41:].reshape(self.size, rules.players, -1).T
        clues, status = clues.T.copy(), seats[50:].copy()

        self.hand = np.rint(table[:10] * copies).astype(int)
        self.held = table[10:20].argmax(axis=0)
        self.unseen = table[20:30] * copies
        self.pile = np.rint(table[40] * len(rules.deck)).astype(int)
        self.protected, self.live = status[0, 1:], status[1, 1:] == 0
        self.aims = status[3:, 1:]
        self.spies = (seats[Card.SPY] > 0) & (status[1] == 0)
        self.my_odds, self.odds, self.plays = clues[:10, 0], clues[:10, 1:], clues[10:50, 1:]
        self.knows_me, self.watched = clues[51 : 50 + rules.players, 0], clues[51:, 1:].max(axis=0)

        needs = np.rint((1 - status[2]) * rules.tokens).astype(int)
        needs -= np.maximum(needs.min(axis=0) - FURTHEST + 1, 0)
        self.needs = np.minimum(needs, FURTHEST)
        worths = np.array([stakes(*each) for each in self.needs.T.tolist()]).T
        self.floor, self.stake = worths[:2]
        self.bonus, self.losses = worths[2], worths[3:].astype(self.dtype)

    def stacked(self, *features: Any) -> Array:
        return np.vstack(features, dtype=self.dtype, casting="unsafe")

    @cached_property
    def table_features(self) -> Array:
        return self.stacked(
            self.unseen / 2,
            self.pile / 8,
            1 / (1 + self.pile),
            self.live.sum(axis=0) == CARDS[1:6],
            np.full(self.size, self.rules.players == 2),
            np.full(self.size, self.rules.edition == "classic"),
        )

    def rival_features(self, rival: Array, game: Array) -> Array:
        """What the reading network is told of a rival."""
        aims = self.aims[:, rival, game]
        return self.stacked(
            self.table_features.take(game, -1),
            self.odds[:, rival, game],
            self.plays[:, rival, game],
            self.odds.sum(axis=1).take(game, -1),
            self.knows_me[rival, game],
            self.knows_me[rival, game] * self.held[game] / 9,
            self.protected[rival, game],
            aims[0],
            aims.sum(axis=0),
        )


# 3. The moves. A Guard's guesses at one rival count as one option, under the Princess's number.

# The kinds of move: 0 to 9 play that card with no target, or the Prince on ourselves.
KEEP, GUESS, LOOK, COMPARE, DISCARD, SWAP = range(10, 16)
KIND = np.array([*range(10), *[KEEP] * 6, *([GUESS] * 9 + [LOOK, COMPARE, DISCARD, SWAP]) * 5])
PLAYED = np.array([*range(10), 0, Card.GUARD, Card.PRIEST, Card.BARON, Card.PRINCE, Card.KING])
TARGET = np.array([-1] * 16 + [rival for rival in range(5) for _ in range(13)])
GUESSES = np.array([card for card in Card if card is not Card.GUARD])
GUESSED = np.array([-1] * 16 + [*GUESSES, -1, -1, -1, -1] * 5)
OPTION = np.arange(len(KIND)) + np.where(GUESSED < 0, 0, Card.PRINCESS - np.maximum(GUESSED, 1))

# What may come of a move: 0 to 9 are that its target held that card, and nobody went out.
THEY_ARE_OUT, WE_ARE_OUT = 10, 11


def outcome(kind: int, kept: Card, theirs: Card) -> int:
    """Of any move but a Guard that guesses right."""
    if kind == Card.PRINCESS or (kind == Card.PRINCE and kept is Card.PRINCESS):
        return WE_ARE_OUT
    if kind == COMPARE and kept is not theirs:
        return THEY_ARE_OUT if kept > theirs else WE_ARE_OUT
    return THEY_ARE_OUT if kind == DISCARD and theirs is Card.PRINCESS else theirs


OUTCOME = np.array([[[outcome(k, kept, c) for kept in Card] for k in range(16)] for c in Card])

URGE_TO_PLAY = np.array([[URGES[c] / (URGES[c] + URGES[kept]) for c in Card] for kept in Card], "f")
URGE_TO_PLAY[Card.COUNTESS, [Card.PRINCE, Card.KING]] = 0
URGE_TO_PLAY[[Card.PRINCE, Card.KING], Card.COUNTESS] = 1


class Options:
    """The legal moves of every game. One with no target is valued against the next rival."""

    def __init__(self, situation: Situation, masks: Array) -> None:
        action, game = np.nonzero(masks.T)
        distinct = OPTION[action] == action
        self.action, self.game = action, game = action[distinct], game[distinct]
        self.kind = KIND[action]
        self.rival = np.where(self.kind > KEEP, TARGET[action], situation.live.argmax(axis=0)[game])

        # The hand, weakest first, with 10 for no third card. `place` is that of the card kept.
        held = situation.hand.cumsum(axis=0)
        cards = np.array([(held < count).sum(axis=0) for count in (1, 2, 3)]).take(game, -1)
        choosing = self.kind == KEEP
        place = np.where(choosing, (action - 10) // 2, cards[0] == PLAYED[self.kind])
        self.kept = np.take_along_axis(cards, place[None], axis=0)[0]

        # A Chancellor returns the other one or two, the stronger first if its number is odd.
        weaker = np.where(place == 0, cards[1], cards[0])
        stronger = np.where(cards[2] == len(Card), weaker, np.where(place == 2, cards[1], cards[2]))
        self.returned = np.where(action % 2, [stronger, weaker], [weaker, stronger]) * choosing
        self.pile = situation.pile[game] + (held[-1, game] - 1) * choosing


def how_we_look(situation: Situation, options: Options) -> Array:
    """The odds that a rival who reads us as the SDK does would give our card, after each option."""
    played, each = PLAYED[options.kind], np.arange(len(options.game))
    copies = (situation.unseen + situation.hand).astype(situation.dtype)
    fits = (situation.my_odds / np.maximum(copies, 1)).take(options.game, axis=1)
    fits = (fits + fits[played, each]) * URGE_TO_PLAY.take(played, axis=1)
    left = copies.take(options.game, -1) - ((played == CARDS) & (options.kind != KEEP))
    return normalised(np.where(options.kind == KEEP, 1, fits) * left)


def move_features(situation: Situation, options: Options, odds: Array) -> Array:
    """What the valuing network is told of each option, given the `odds` of the rivals' cards."""
    game, rival, kept, pile = options.game, options.rival, options.kept, options.pile
    played, each = PLAYED[options.kind], np.arange(len(game))
    total = odds.sum(axis=1)
    fresh = normalised(np.maximum(situation.unseen - total, 1e-3))
    live = situation.live.take(game, -1)
    turns, last_draw = np.divmod(pile, live.sum(axis=0) + 1)

    looks = how_we_look(situation, options)
    guessable = looks[kept, each] * (kept != Card.GUARD)
    decoy = (looks * (kept != CARDS))[GUESSES].max(axis=0)

    # These have a row for each rival. `level` and `beaten` set its card against the one kept.
    rivals = np.arange(len(live))[:, None]
    level = odds[kept, rivals, game]
    beaten = running_total(odds)[kept, rivals, game] - level
    order = (running_total(situation.live.astype(np.int8)) - 1).take(game, -1)
    still_shown = (kept == situation.held[game]) & (kept != played) & (options.kind != KEEP)
    knows = situation.knows_me.take(game, -1) * still_shown * (order < pile) * live
    each_rival = np.array(
        [
            beaten,
            2 * odds[GUESSES].max(axis=0).take(game, -1),
            knows,
            knows * odds[Card.GUARD].take(game, -1),
            (1 - beaten - level) * odds[Card.BARON].take(game, -1),
            situation.protected.take(game, -1),
            situation.watched.take(game, -1),
            situation.spies[1:, game],
            order < pile,
            situation.losses.take(game, -1),
            -situation.losses.take(game, -1),  # its greatest is the worst loss
        ],
        situation.dtype,
    )
    others = live & (rivals != rival)
    ahead_of_others = np.where(others, beaten + level, 1).prod(axis=0)
    of_others, theirs = each_rival * others, odds[:, rival, game]

    return situation.stacked(
        # The table.
        situation.table_features.take(game, -1),
        2 * fresh.take(game, -1),
        pile == CARDS[:6],
        turns == CARDS[:3],
        last_draw == CARDS[:3],
        situation.spies[0, game],
        situation.bonus[game] * (situation.rules.edition != "classic"),
        # The move, and the card that it leaves us.
        options.kind == np.arange(16)[:, None],
        kept == CARDS,
        kept / 5,
        options.returned / 5,
        running_total(fresh)[kept, game],
        situation.unseen[kept, game],
        2 * looks,
        2 * guessable,
        2 * decoy,
        np.tanh(20 * (guessable - decoy)),
        ahead_of_others,
        ahead_of_others * (beaten + level)[rival, each],
        # Its target, and the other rivals.
        2 * theirs,
        level[rival, each],
        order[rival, each] == 0,
        order[rival, each] / 2,
        each_rival[:-1, rival, each],
        total.take(game, -1) - theirs,
        of_others[:-1].sum(axis=1) / 2,
        of_others[[0, 1, -2, -1]].max(axis=1),
    )


def normalised(weights: Array) -> Array:
    odds: Array = weights / (weights.sum(axis=0) + 1e-30)
    return odds


def running_total(values: Array) -> Array:
    """`cumsum` down the first axis, which numpy does slowly where that axis is short."""
    totals = values.copy()
    for place in range(1, len(totals)):
        totals[place] += totals[place - 1]
    return totals


# 4. The networks.

RIVAL_FEATURES, MOVE_FEATURES = 84, 136
Layers = list[Array]
"""Each has a row for each of its outputs, and the biases in its last column."""


def activations(layers: Layers, features: Array) -> list[Array]:
    """What goes into each layer, and last what comes out."""
    values = [features]
    for layer in layers:
        value = layer[:, :-1] @ values[-1]
        value += layer[:, -1:]
        values.append(value if layer is layers[-1] else np.maximum(value, 0, out=value))
    return values


def corrected(odds: Array, corrections: Array) -> Array:
    """The reading network only scales the SDK's odds, so what they rule out stays ruled out."""
    return normalised(odds * np.exp(np.clip(corrections, -20, 20)))


class Judgement(NamedTuple):
    values: Array
    """Of each action in each game, in stakes. An illegal one's is minus infinity."""
    odds: Array
    options: Options
    rival_features: Array
    move_features: Array


class Networks(NamedTuple):
    reading: Layers
    valuing: Layers

    @classmethod
    def load(cls, path: Path, prefix: str = "") -> Self:
        with np.load(path) as saved:
            reading = [saved[f"{prefix}reading{number}"].astype(float) for number in range(2)]
            valuing = [saved[f"{prefix}valuing{number}"].astype(float) for number in range(3)]
        return cls(reading, valuing)

    def judge(self, situation: Situation, masks: Array) -> Judgement:
        rival, game = np.nonzero(situation.live)
        of_rivals = situation.rival_features(rival, game)
        odds = situation.odds.copy()
        corrections = activations(self.reading, of_rivals)[-1]
        odds[:, rival, game] = corrected(odds[:, rival, game], corrections)

        options = Options(situation, masks)
        of_moves = move_features(situation, options, odds)
        outputs = activations(self.valuing, of_moves)[-1]
        worths = outputs[:-1] + outputs[-1]  # the last output is common to all the outcomes
        theirs = odds[:, options.rival, options.game]
        outcomes = OUTCOME[:, options.kind, options.kept]
        means = (theirs * np.take_along_axis(worths, outcomes, axis=0)).sum(axis=0)

        values = np.zeros(masks.shape, situation.dtype)
        values[options.game, options.action] = means
        (guards,) = np.nonzero(options.kind == GUESS)
        hits = theirs[:, guards] * (worths[THEY_ARE_OUT, guards] - worths[:10, guards])
        guesses = options.action[guards] + np.arange(1 - len(GUESSES), 1)[:, None]
        values[options.game[guards], guesses] = means[guards] + hits[GUESSES]
        return Judgement(np.where(masks, values, -np.inf), odds, options, of_rivals, of_moves)


WEIGHTS = Path(__file__).with_name("weights.npz")
TRAINED = Networks.load(WEIGHTS)
# By seats, the copies that were trained further at one classic table.
SPECIALISTS = {players: Networks.load(WEIGHTS, f"classic{players}_") for players in (2, 4, 6)}


def networks_for(rules: Rules) -> Networks:
    return SPECIALISTS.get(rules.players, TRAINED) if rules.edition == "classic" else TRAINED


# 5. The bot.

TEMPERATURE = 0.002  # a move that is worth this many stakes less is played e times more rarely


class Appraisal(NamedTuple):
    """What `master` makes of a view. These are a strong player's estimates, and no solution."""

    chances: dict[Move, float]
    """The chance of winning the game after each legal move."""
    stake: float
    """What winning this round adds to that chance, against losing it."""
    odds: dict[int, dict[Card, float]]
    """Of the card of each rival who is still in."""

    @property
    def best(self) -> Move:
        return max(self.chances, key=self.chances.__getitem__)


def appraise(view: View, networks: Networks | None = None) -> Appraisal:
    """Score every legal move from the view alone. The same view always gets the same scores."""
    if not view.legal_moves:
        raise ValueError(f"it is not seat {view.seat}'s turn, so it has no move to score")
    observations, clues = (each(view)[None].astype(float) for each in (encode, encode_clues))
    situation = Situation(view.rules, observations, clues)
    judged = (networks or networks_for(view.rules)).judge(situation, action_mask(view)[None] > 0)
    floor, stake = situation.floor.item(), situation.stake.item()
    # Rounded, so that a choice does not hang on how one machine adds up floats.
    estimates = (floor + stake * judged.values[0].round(7)).clip(0, 1).tolist()
    chances = {move: estimates[to_action(view, move)] for move in view.legal_moves}
    odds = {}
    for place, row in enumerate(judged.odds[:, :, 0].T.tolist(), view.seat + 1):
        if any(row):
            odds[place % view.rules.players] = {card: row[card] for card in Card if row[card]}
    return Appraisal(chances, stake, odds)


class Master(Bot):
    def play(self, view: View) -> Move:
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        chances, stake, _ = appraise(view)
        chances = {move: each for move, each in chances.items() if move.card is not Card.PRINCESS}
        # Between moves that are all but equal it varies its play, which makes it harder to read.
        best = max(chances.values())
        weights = [math.exp((chance - best) / stake / TEMPERATURE) for chance in chances.values()]
        return self.rng.choices(list(chances), weights)[0]


if __name__ == "__main__":
    run(Master)
