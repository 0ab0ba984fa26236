"""The small integers that the engine keeps a round in, and the values that they stand for.

They also travel to bots as they are, so a change here needs a new `_wire.packed.FORMAT`.

- A card's *number* is one more than its `Card`, so that 0 is no card.
- A *row* of cards has four bits for each number, with the last card lowest.
- A *tally* counts cards, with four bits for each kind. See `cards.TALLY`.
- An *event* has, from the lowest bit, four bits each for its kind, its seat and one more than its
  target; twelve for a row that every seat sees; and eight for a row that only those two seats see.
- A *choice* is all that the legal moves depend on: a bit for the 2019 edition, three for the seat,
  six for the seats that may be targeted, one for a Chancellor's return, and then the hand's row.
"""

from arena_sdk.rules import events
from arena_sdk.rules.cards import CARDS, Card, CardCounts, tallied
from arena_sdk.rules.memo import memo
from arena_sdk.rules.moves import Move, chancellor_choices, plays
from arena_sdk.rules.view import Player

DEALT, DREW, SAW, COMPARED, DISCARDED, SWAPPED, ELIMINATED, SHOWED = range(8)
PLAYED, RETURNED, FORFEITED = range(8, 11)
# These have a seat, then any target, and then their cards.
_PLAIN_EVENTS = (
    *(events.Dealt, events.Drew, events.Saw, events.Compared),
    *(events.Discarded, events.Swapped, events.Eliminated, events.Showed),
)

CompactPlayer = tuple[int, int, int, int, int, int]
"""The fields of a `Player`, with a row for its discards and a number for its known card."""


@memo
def cards_of(row: int) -> tuple[Card, ...]:
    return (*cards_of(row >> 4), CARDS[(row & 15) - 1]) if row else ()


@memo
def counts_of(tally: int) -> CardCounts:
    return CardCounts(tallied(tally))


@memo
def event_of(code: int) -> events.Event:
    kind, seat, target = code & 15, code >> 4 & 15, (code >> 8 & 15) - 1
    shown, secret = code >> 12 & 0xFFF, code >> 24
    if kind == RETURNED:  # what every seat sees is how many cards there were
        return events.Returned(seat, shown, cards_of(secret))
    cards = cards_of(shown) + cards_of(secret)
    if kind == FORFEITED:
        return events.Forfeited(seat, cards)
    if kind == PLAYED:
        return events.Played(seat, cards[0], None if target < 0 else target, *cards[1:])
    fields = (seat, *cards) if target < 0 else (seat, target, *cards)
    return _PLAIN_EVENTS[kind](*fields)  # type: ignore[arg-type]


@memo
def moves_of(choice: int) -> tuple[Move, ...]:
    seat, hand = mover_of(choice)
    if choice >> 10 & 1:
        return chancellor_choices(hand)
    held, drawn = hand
    return plays("2019" if choice & 1 else "classic", seat, held, drawn, choice >> 4 & 63)


def mover_of(choice: int) -> tuple[int, tuple[Card, ...]]:
    """The seat that has a `choice`, and its hand."""
    return choice >> 1 & 7, cards_of(choice >> 11)


@memo
def player_of(compact: CompactPlayer) -> Player:
    seat, discards, protected, out, tokens, known = compact
    card = CARDS[known - 1] if known else None
    return Player(seat, cards_of(discards), bool(protected), bool(out), tokens, card)
