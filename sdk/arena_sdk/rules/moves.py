"""Moves, and which of them are legal.

The order of the legal moves is part of the protocol and of the stored format: by card, weakest
first, then by target, then by guess.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple, Self

from arena_sdk.rules.cards import (
    BARON,
    CHANCELLOR,
    COUNTESS,
    DECKS,
    GUARD,
    KING,
    PRIEST,
    PRINCE,
    Card,
)


class IllegalMove(ValueError):
    """A move that the rules do not allow here. The message says which rule.

    >>> try:
    ...     Round(Rules(), Rules().deck).play(Move(Card.KING, 1))
    ... except IllegalMove as error:
    ...     print(error)
    seat 0 played the King while holding Guard and Priest
    """


class _MoveFields(NamedTuple):
    card: Card
    target: int | None
    guess: Card | None
    keep: Card | None
    bottom: tuple[Card, ...]


class Move(_MoveFields):
    """One decision: the `card` played, the seat it targets, and a Guard's `guess`.

    A Chancellor that draws is two decisions: `Move(Card.CHANCELLOR)`, then one with the card to
    `keep` and those for the `bottom` of the pile, in the order they will be drawn.

    >>> Move(Card.GUARD, target=1, guess=Card.KING) in make_view("guard baron").legal_moves
    True
    """

    __slots__ = ()

    def __new__(
        cls,
        card: Card,
        target: int | None = None,
        guess: Card | None = None,
        keep: Card | None = None,
        bottom: Iterable[Card] = (),
    ) -> Self:
        return tuple.__new__(cls, (card, target, guess, keep, tuple(bottom)))

    def __repr__(self) -> str:
        details = [
            f"{name}={value!r}"
            for name, value in zip(self._fields[1:], self[1:], strict=True)
            if value not in (None, ())
        ]
        return f"Move({', '.join([repr(self.card), *details])})"


@cache
def plays(edition: str, seat: int, held: Card, drawn: Card, exposed: int) -> tuple[Move, ...]:
    """The moves of `seat`, where bit n of `exposed` says that seat n is in and unprotected."""
    cards = sorted({held, drawn})
    if COUNTESS in cards and (KING in cards or PRINCE in cards):
        return (Move(COUNTESS),)
    opponents = [other for other in range(6) if exposed >> other & 1 and other != seat]
    moves: list[Move] = []
    for card in cards:
        if card is PRINCE:
            moves += [Move(card, target) for target in sorted([seat, *opponents])]
        elif card is GUARD and opponents:
            moves += [move for target in opponents for move in _guesses(edition, target)]
        elif card in (PRIEST, BARON, KING) and opponents:
            moves += [Move(card, target) for target in opponents]
        else:
            moves.append(Move(card))
    return tuple(moves)


@cache
def _guesses(edition: str, target: int) -> list[Move]:
    return [Move(GUARD, target, guess) for guess in sorted(set(DECKS[edition]) - {GUARD})]


@cache
def chancellor_choices(hand: tuple[Card, ...]) -> tuple[Move, ...]:
    """The ways to keep one card of `hand` and put the others under the pile."""
    orders = sorted(set(permutations(hand)))
    return tuple(Move(CHANCELLOR, keep=order[0], bottom=order[1:]) for order in orders)


def why_illegal(move: object, hand: Sequence[Card], legal: Sequence[Move]) -> str:
    """The rule that `move` breaks, as words that follow the player's name."""
    if isinstance(move, Card):
        return f"gave {move!r}, which is a card, not a move; choose one of view.legal_moves"
    if not isinstance(move, Move) or not isinstance(move.card, Card):
        return f"gave {move!r:.80}, which is not a move; choose one of view.legal_moves"
    if not legal:
        return f"played {move!r} when it was not their turn"
    if legal[0].keep is not None:
        cards = ", ".join(map(str, hand))
        return f"played {move!r}, but a Chancellor must keep one of {cards} and return the rest"
    if move.card not in hand:
        return f"played the {move.card} while holding {' and '.join(map(str, hand))}"
    same_card = [other for other in legal if other.card is move.card]
    if not same_card:
        return f"played the {move.card} while holding the Countess, who must be played"
    targets = sorted({other.target for other in same_card if other.target is not None})
    if not targets and move.target is not None:
        return f"aimed the {move.card} at seat {move.target!r}, but here it takes no target"
    if targets and move.target not in targets:
        aim = "nobody" if move.target is None else f"seat {move.target!r}"
        seats = " or ".join(map(str, targets))
        return f"aimed the {move.card} at {aim}, but it must target seat {seats}"
    if move.card is GUARD and targets and move.keep is None and not move.bottom:
        return f"guessed {move.guess!r}, but a Guard names a card of the edition other than Guard"
    return f"played {move!r}, but the legal form is {same_card[0]!r}"
