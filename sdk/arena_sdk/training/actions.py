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


def action_count(players: int) -> int:
    return _FIRST_AIMED + len(_AIMED) * (players - 1)


def to_action(view: View, move: Move) -> int:
    """The number of one of `view.legal_moves`.

    >>> to_action(make_view("guard baron"), Move(Card.BARON, target=1))
    26
    """
    if move not in view.legal_moves:
        raise IllegalMove(f"{move!r:.80} is not one of view.legal_moves")
    return _number(move, view.seat, view.rules.players)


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
    return tuple(_number(move, seat, players) for move in moves)


def _number(move: Move, seat: int, players: int) -> int:
    if move.keep is not None:
        weaker = sum(card < move.keep for card in move.bottom)
        return _FIRST_KEEP + 2 * weaker + (move.bottom[0] > move.bottom[-1])
    if move.target is None or move.target == seat:
        return int(move.card)
    between = (move.target - seat) % players - 1
    return _FIRST_AIMED + len(_AIMED) * between + _AIMED.index((move.card, move.guess))
