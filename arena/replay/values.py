"""What each move is worth in a two-player classic round, if both players go on as `nash` would.

A value is a share of the round: 1 for a win, and a half for a shared round. Importing this module
unpacks `nash`'s tables, which is slow.

A move's worth is the mean of the stored values over the opponent's possible cards. Their odds come
from Bayes' rule and `nash`'s own table, so only the mover's view is used.
"""

import lzma
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from arena.builtins.nash import (
    CARDS,
    COMPARE,
    DISCARD_MINE,
    DISCARD_THEIRS,
    HIDE,
    LOOK,
    NO_GUESS,
    PLAYED,
    RANK,
    RESIGN,
    STRATEGY,
    SWAP,
    Position,
    kept_by,
)
from arena_sdk.rules import Card, Move, View, events

# A column for each pair of cards, with a byte for each of `nash`'s positions, in 64ths.
_VALUES = lzma.decompress(Path(__file__).with_suffix(".xz").read_bytes())
_SHOWDOWN = 3  # hidden cards: the two in hand, and the one set aside
_NUMBERS = {card: [n for n in PLAYED if PLAYED[n] is card] for card in CARDS}

Odds = dict[Card, float]


def value(place: int, mover: Card, waiter: Card) -> float:
    """To the mover, before it draws."""
    return _VALUES[(8 * RANK[mover] + RANK[waiter] - 9) * STRATEGY.size + place] / 64


def worth(position: Position, number: int, kept: Card, theirs: Card) -> float:
    """To the mover, of the move with this `number`."""
    if number == RESIGN or (number == DISCARD_MINE and kept is Card.PRINCESS):
        return 0
    if number == DISCARD_THEIRS and theirs is Card.PRINCESS:
        return 1
    if number != NO_GUESS and number == RANK[theirs]:
        return 1
    if number == COMPARE and not position.protected and kept is not theirs:
        return kept > theirs
    # Most moves show no card, and so lead to one position whatever the cards are.
    shown = (None, None) if number < LOOK or number == HIDE else (kept, theirs)
    then, place = _after(position, number, *shown)

    def share(mine: Card, other: Card) -> float:
        if place is None:
            return (mine > other) + (mine is other) / 2
        return 1 - value(place, other, mine)

    if number == DISCARD_MINE:
        return sum([p * share(new, theirs) for new, p in _draws(then, theirs).items()])
    if number == DISCARD_THEIRS:
        return sum([p * share(kept, new) for new, p in _draws(then, kept).items()])
    swapped = number == SWAP and not position.protected
    return share(theirs, kept) if swapped else share(kept, theirs)


def drift(position: Position, place: int, held: Card, theirs: Card) -> float:
    """How far `value` falls short of the mean worth of `nash`'s move. It is 0 but for rounding."""
    total = 0.0
    for drawn, likely in _draws(position, held, theirs).items():
        for played, kept in {(held, drawn): 0, (drawn, held): 0}:
            for number in _NUMBERS[played]:
                if chance := STRATEGY.chance(place, number, kept):
                    total += likely * chance * worth(position, number, kept, theirs)
    return total - value(place, held, theirs)


class ValuedTurn:
    """A turn, judged from the mover's view alone.

    The opponent is taken to play as `nash` does, but to give `doubt` more weight to every move.
    With no doubt, it must really have been `nash`.
    """

    def __init__(self, view: View, doubt: float = 0) -> None:
        self.view = view
        followed = list(STRATEGY.follow(view))
        self.position, self._place = followed[-1]
        self.odds = _odds(view, followed, doubt)
        self.chances = STRATEGY.chances(view)
        self._worths: dict[Move, float] = {}
        self.par = sum([p * self.worth(move) for move, p in self.chances.items() if p])
        """What `nash` makes of this turn."""

    def worth(self, move: Move) -> float:
        if move not in self._worths:
            number, kept = self.position.number(move, self.view.seat), kept_by(move, self.view)
            self._worths[move] = sum(
                [p * worth(self.position, number, kept, card) for card, p in self.odds.items()]
            )
        return self._worths[move]

    def chance(self, move: Move) -> float:
        """That `nash` plays this move, or one with the same effect."""
        number = self.position.number(move, self.view.seat)
        return STRATEGY.chance(self._place, number, kept_by(move, self.view))

    def would_play(self, move: Move) -> bool:
        return self.chance(move) > 0

    @property
    def best(self) -> Move:
        """Of the moves that `nash` plays."""
        return max((move for move, p in self.chances.items() if p), key=self.worth)


def _odds(view: View, followed: list[tuple[Position, int]], doubt: float) -> Odds:
    """Of the opponent's card, by Bayes' rule."""
    if known := view.players[1 - view.seat].known_card:
        return {known: 1}
    fits = no_clue = dict.fromkeys(CARDS, 1.0)
    plays = [event for event in view.events if isinstance(event, events.Played)]
    for event, ((position, place), (then, _)) in zip(plays, pairwise(followed), strict=True):
        number, card = position.number(event, event.seat), event.card
        if shown := then.mover if event.seat == view.seat else then.waiter:
            fits = {each: float(each is shown) for each in CARDS}
        elif number == (DISCARD_THEIRS if event.seat == view.seat else DISCARD_MINE):
            fits = no_clue
        elif event.seat != view.seat:
            # Before their draw, they held either the card played or the card kept.
            fits = {
                kept: (fits[kept] + fits[card] * (kept is not card))
                * (STRATEGY.chance(place, number, kept) + doubt)
                * (kept is not Card.COUNTESS or card not in (Card.PRINCE, Card.KING))
                for kept in CARDS
            }
        elif event.guess:
            fits = fits | {event.guess: 0}
    weights = {card: copies * fits[card] for card, copies in view.unseen.items()}
    total = sum(weights.values())
    return {card: weight / total for card, weight in weights.items() if weight}


@lru_cache(maxsize=1 << 14)
def _after(
    position: Position, number: int, kept: Card | None, theirs: Card | None
) -> tuple[Position, int | None]:
    then = position.after(number, kept, theirs)
    return STRATEGY.find(then) if sum(then.hidden) > _SHOWDOWN else (then, None)


def _draws(position: Position, *held: Card) -> Odds:
    total = sum(position.hidden) - len(held)
    left = [copies - held.count(card) for card, copies in zip(CARDS, position.hidden, strict=True)]
    return {card: copies / total for card, copies in zip(CARDS, left, strict=True) if copies}
