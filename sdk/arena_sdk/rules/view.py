"""What one seat is told: its view of a round, and how rounds and games ended."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

from arena_sdk.rules.cards import Card, Rules
from arena_sdk.rules.events import Event
from arena_sdk.rules.moves import Move


@dataclass(frozen=True, slots=True)
class Player:
    """One seat, as seen from the viewer's.

    `known_card` is a card that the viewer has seen and that this opponent surely still holds.
    It is never a guess from counting, and it is `None` for the viewer's own seat.

    >>> make_view("guard baron", known={1: "king"}).players[1].known_card
    Card.KING
    """

    seat: int
    discards: tuple[Card, ...] = ()
    protected: bool = False
    out: bool = False
    tokens: int = 0
    known_card: Card | None = None


@dataclass(frozen=True, eq=False)
class View:
    """All that `seat` could know at a real table.

    >>> view = make_view("countess king")
    >>> view.legal_moves, view.unseen[Card.KING]
    ((Move(Card.COUNTESS),), 0)
    """

    seat: int
    rules: Rules
    hand: tuple[Card, ...]
    """The card held, then those just drawn."""
    legal_moves: tuple[Move, ...]
    """Empty unless it is this seat's turn."""
    players: tuple[Player, ...]
    """Every seat, this one included, so that `players[move.target]` works."""
    face_up: tuple[Card, ...]
    """The three cards laid out of a two-player round."""
    deck_size: int
    """The cards left to draw, not counting the one set aside face down."""
    events: tuple[Event, ...]
    """This round so far, oldest first."""
    unseen: Mapping[Card, int]
    """The cards that this seat cannot place. They are face down, in the pile, or in a hand."""

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, field.name) for field in fields(View))

    # Written out so that a view decoded lazily from the wire, a subclass, equals a plain one.
    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values())

    def __reduce__(self) -> tuple[type[View], tuple[object, ...]]:
        return View, self._values()


@dataclass(frozen=True, slots=True)
class RoundResult:
    """How a round ended, for `seat`. `tokens` includes those just won.

    >>> result = RoundResult(seat=0, winners=(0,), spy_bonus=None, tokens=(3, 1), events=())
    >>> result.seat in result.winners
    True
    """

    seat: int
    winners: tuple[int, ...]
    spy_bonus: int | None
    tokens: tuple[int, ...]
    events: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class GameResult:
    """How a game ended, for `seat`. Rank 1 is first, and seats may share a rank.

    >>> GameResult(seat=1, ranks=(2, 1), tokens=(4, 7)).won
    True
    """

    seat: int
    ranks: tuple[int, ...]
    tokens: tuple[int, ...]

    @property
    def won(self) -> bool:
        return self.ranks[self.seat] == 1
