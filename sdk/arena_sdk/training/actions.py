"""A number for each move, which means the same in every seat, edition and size of table.

Trained policies depend on these numbers, so they may never change.
"""

from functools import cache
from operator import index
from typing import SupportsIndex

from arena_sdk.rules import Card, IllegalMove, Move, View

_FIRST_KEEP = len(Card)
_FIRST_AIMED = _FIRST_KEEP + 6
_AIMED: list[tuple[Card, Card | None]] = [
    *((Card.GUARD, guess) for guess in Card if guess is not Card.GUARD),
    *((card, None) for card in (Card.PRIEST, Card.BARON, Card.PRINCE, Card.KING)),
]
_PER_TARGET = len(_AIMED)
_GUESS_PLACE = [0 if card is Card.GUARD else _AIMED.index((Card.GUARD, card)) for card in Card]
_CARD_PLACE = [_AIMED.index((card, None)) if (card, None) in _AIMED else 0 for card in Card]


def action_count(players: int) -> int:
    return _FIRST_AIMED + _PER_TARGET * (players - 1)


def to_action(view: View, move: Move) -> int:
    """The number of one of `view.legal_moves`.

    >>> to_action(make_view("guard baron"), Move(Card.BARON, target=1))
    26
    """
    if move not in view.legal_moves:
        raise IllegalMove(f"{move!r:.80} is not one of view.legal_moves")
    return action_number(move, view.seat, view.rules.players)


def to_move(view: View, action: SupportsIndex) -> Move:
    """The legal move with this number. Raises `IllegalMove` if there is none.

    >>> to_move(make_view("guard baron"), 26)
    Move(Card.BARON, target=1)
    """
    legal = legal_actions(view.legal_moves, view.seat, view.rules.players)
    if (number := index(action)) not in legal:
        raise IllegalMove(f"action {number} is not legal here; action_mask allows {sorted(legal)}")
    return view.legal_moves[legal.index(number)]


@cache
def legal_actions(moves: tuple[Move, ...], seat: int, players: int) -> tuple[int, ...]:
    """The number of each of a seat's legal `moves`, in their order."""
    return tuple([action_number(move, seat, players) for move in moves])


def action_number(move: Move, seat: int, players: int) -> int:
    card, target, guess, keep, bottom = move[:]  # a plain tuple unpacks quickest
    if keep is not None:
        weaker = len([other for other in bottom if other < keep])
        return _FIRST_KEEP + 2 * weaker + (1 if bottom[0] > bottom[-1] else 0)
    aimed_at = seat if target is None else target
    if aimed_at == seat:
        return int(card)
    place = _CARD_PLACE[card] if guess is None else _GUESS_PLACE[guess]
    return _FIRST_AIMED + _PER_TARGET * ((aimed_at - seat) % players - 1) + place
