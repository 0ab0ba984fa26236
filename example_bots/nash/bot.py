"""Plays close to an equilibrium of the two-player classic round, by looking its moves up.

`python -m example_bots.training.nash` makes the table, by counterfactual regret minimisation.
"""

import lzma
import struct
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, Self

from arena_sdk import Bot, Card, Move, View, run
from arena_sdk.rules import Rules, events

DECK = Rules(2, "classic").deck
CARDS = sorted(set(DECK))
RANK = {card: rank for rank, card in enumerate(CARDS, 1)}

# A move's number. From 2 to 8, it is a Guard, and the rank of her guess.
NO_GUESS = 1
LOOK, COMPARE, HIDE, DISCARD_THEIRS, DISCARD_MINE, SWAP, PASS, RESIGN = range(9, 17)
NUMBERS = dict(
    zip(CARDS[1:], (LOOK, COMPARE, HIDE, DISCARD_THEIRS, SWAP, PASS, RESIGN), strict=True)
)
PLAYED = {number: card for card, number in NUMBERS.items()} | {DISCARD_MINE: Card.PRINCE}
PLAYED |= dict.fromkeys(range(NO_GUESS, LOOK), Card.GUARD)


class Position(NamedTuple):
    """What both players know as a turn starts.

    With two players, whatever a Priest, Baron or King shows is known to both. So the only
    secrets are the two cards in hand, and the `recent` moves are the only clues to them.
    """

    hidden: tuple[int, ...]
    """The copies of each card that are not face up."""
    mover: Card | None = None
    """The card of the player to move, if it has been shown."""
    waiter: Card | None = None
    recent: tuple[int, ...] = ()
    """The numbers of the moves that are remembered, the latest first."""

    @property
    def protected(self) -> bool:
        return self.recent[:1] == (HIDE,)

    def number(self, move: Move | events.Played, seat: int) -> int:
        if move.card is Card.GUARD:
            rank = RANK[move.guess] if move.guess else NO_GUESS
            return rank if self.hidden[rank - 1] else NO_GUESS
        return DISCARD_MINE if move.target == seat else NUMBERS[move.card]

    def after(self, number: int, kept: Card | None, theirs: Card | None) -> Self:
        """If nobody goes out. The players' cards matter only where the move shows them."""
        gone = [PLAYED[number]]
        my_shown, their_shown = None if self.mover in gone else self.mover, self.waiter
        if number == DISCARD_MINE and kept:
            gone, my_shown = [*gone, kept], None
        elif number == DISCARD_THEIRS and theirs:
            gone, their_shown = [*gone, theirs], None
        elif number == LOOK and not self.protected:
            their_shown = theirs
        elif number in (COMPARE, SWAP) and not self.protected:
            my_shown, their_shown = theirs, kept
        hidden = list(self.hidden)
        for card in gone:
            hidden[RANK[card] - 1] -= 1
        return type(self)(tuple(hidden), their_shown, my_shown, (number, *self.recent[:6]))

    def key(self) -> int:
        key = sum(self.hidden)
        for copies in self.hidden:
            key = key << 3 | copies
        for card in self.mover, self.waiter:
            key = key << 4 | (RANK[card] if card else 0)
        for number in self.recent:
            key = key << 4 | number
        return key << 4 * (7 - len(self.recent))


class Strategy:
    """A number of positions, the steps between their keys, and then columns of a byte for each.

    A column is for one move and the card kept. Its bytes are chances, in 32nds.
    """

    def __init__(self, data: bytes) -> None:
        self.size = int.from_bytes(data[:8], "little")
        self.keys = array("Q", accumulate(struct.unpack_from(f"<{self.size}Q", data, 8)))
        self._columns = memoryview(data)[8 + 8 * self.size :]

    def find(self, position: Position) -> tuple[Position, int]:
        """The position without the moves that were not worth remembering, and its place."""
        for length in range(len(position.recent), -1, -1):
            position = Position(*position[:3], position.recent[:length])
            place = bisect_left(self.keys, key := position.key())
            if place < self.size and self.keys[place] == key:
                return position, place
        raise ValueError("no two-player classic round leads to this position")

    def chance(self, place: int, number: int, kept: Card) -> float:
        if number == RESIGN:
            return 0
        return self._columns[(8 * number + RANK[kept] - 9) * self.size + place] / 32

    def follow(self, view: View) -> Iterator[tuple[Position, int]]:
        """As `find`, for each turn of the round, up to this one."""
        hidden = tuple([DECK.count(card) - view.face_up.count(card) for card in CARDS])
        position, place = self.find(Position(hidden))
        for event, sequel in pairwise(view.events):
            if isinstance(event, events.Played):
                yield position, place
                number = position.number(event, event.seat)
                position, place = self.find(position.after(number, *cards_shown(sequel)))
        yield position, place

    def chances(self, view: View) -> dict[Move, float]:
        *_, (position, place) = self.follow(view)
        moves = {position.number(move, view.seat): move for move in view.legal_moves}
        return {move: self.chance(place, n, kept_by(move, view)) for n, move in moves.items()}


def cards_shown(event: events.Event) -> tuple[Card | None, Card | None]:
    """The mover's card and the waiter's, as far as `Position.after` needs them."""
    match event:
        case events.Compared(_, _, kept, theirs) | events.Swapped(_, _, kept, theirs):
            return kept, theirs
        case events.Saw(card=card) | events.Discarded(card=card):
            return card, card
    return None, None


def kept_by(move: Move, view: View) -> Card:
    return view.hand[1] if move.card is view.hand[0] else view.hand[0]


STRATEGY = Strategy(lzma.decompress(Path(__file__).with_name("weights.xz").read_bytes()))


class Nash(Bot):
    strategy = STRATEGY

    def play(self, view: View) -> Move:
        if (view.rules.players, view.rules.edition) != (2, "classic"):
            raise ValueError("nash plays only two-player classic games; master plays them all")
        chances = self.strategy.chances(view)
        return self.rng.choices(list(chances), list(chances.values()))[0]


if __name__ == "__main__":
    run(Nash)
