"""What happens in a round: one record for each kind of thing.

A card that a seat did not see is `None` in that seat's copy of the event.

>>> Round(Rules(), Rules().deck).view(0).events[:2]
(Dealt(seat=0, card=Card.GUARD), Dealt(seat=1, card=None))
"""

from dataclasses import dataclass

from arena_sdk.rules.cards import Card


@dataclass(frozen=True, slots=True)
class Dealt:
    """`seat` was dealt its first card."""

    seat: int
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Drew:
    """`seat` drew a card: to start its turn, after a Prince, or for its Chancellor."""

    seat: int
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Played:
    """`seat` played `card` face up."""

    seat: int
    card: Card
    target: int | None = None
    guess: Card | None = None


@dataclass(frozen=True, slots=True)
class Saw:
    """`seat`'s Priest showed it `target`'s card."""

    seat: int
    target: int
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Compared:
    """`seat`'s Baron compared its `card` with `target_card`. On a tie, no `Eliminated` follows."""

    seat: int
    target: int
    card: Card | None = None
    target_card: Card | None = None


@dataclass(frozen=True, slots=True)
class Discarded:
    """A Prince made `seat` discard `card`."""

    seat: int
    card: Card


@dataclass(frozen=True, slots=True)
class Swapped:
    """`seat`'s King gave `card` to `target`, and took `target_card`."""

    seat: int
    target: int
    card: Card | None = None
    target_card: Card | None = None


@dataclass(frozen=True, slots=True)
class Returned:
    """`seat`'s Chancellor put `count` cards under the pile: `bottom`, in drawing order."""

    seat: int
    count: int
    bottom: tuple[Card, ...] = ()


@dataclass(frozen=True, slots=True)
class Eliminated:
    """`seat` is out by a Guard, Baron, Prince or its own Princess, and turns `card` face up.

    After a Prince, `card` is `None`: the Princess is already discarded.
    """

    seat: int
    by: Card
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Forfeited:
    """`seat` left the game by a fault, and turns its `cards` face up."""

    seat: int
    cards: tuple[Card, ...] = ()


@dataclass(frozen=True, slots=True)
class Showed:
    """The pile ran out, and `seat` showed `card`."""

    seat: int
    card: Card


Event = (
    Dealt
    | Drew
    | Played
    | Saw
    | Compared
    | Discarded
    | Swapped
    | Returned
    | Eliminated
    | Forfeited
    | Showed
)
