"""Draws the hidden cards behind a view: every deck that agrees with it is equally likely.

A hidden card is a slot: its place in the deck, and the kinds that it may still be. An event
narrows slots, and sometimes forks the position, as when a player may have played either the card
they held or the one they drew. Forks that meet again are merged and counted, so that a draw is a
walk back through the counts. Nothing is drawn and then rejected, however unlikely the view.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations, zip_longest
from operator import itemgetter
from random import Random
from typing import NamedTuple, TypeVar

from arena_sdk.rules import events
from arena_sdk.rules.cards import (
    CARDS,
    CHANCELLOR,
    COUNTESS,
    FULL_TALLY,
    KING,
    PRINCE,
    TALLY,
    Card,
    tallied,
)
from arena_sdk.rules.moves import Move
from arena_sdk.rules.view import View

T = TypeVar("T")
Limits = tuple[int, ...]
"""By seat, the kinds that its card may be: bit n allows `Card(n)`."""

_ANY = (1 << len(CARDS)) - 1
_total = itemgetter(0)
_cards = lru_cache(maxsize=1 << 12)(tallied)


class _Slot(NamedTuple):
    place: int
    kinds: int  # bit n says that it may be Card(n)


_Slots = tuple[_Slot, ...]


class _Position(NamedTuple):
    hands: tuple[_Slots, ...]
    pile: _Slots  # top first, and last of all the card set aside, which a Prince may reach

    @property
    def slots(self) -> _Slots:
        return sum(self.hands, ()) + self.pile

    def holding(self, seat: int, *slots: _Slot) -> _Position:
        return _Position((*self.hands[:seat], slots, *self.hands[seat + 1 :]), self.pile)

    def narrowed(self, seat: int, kinds: int) -> _Position:
        (slot,) = self.hands[seat]
        return self.holding(seat, _Slot(slot.place, slot.kinds & kinds))

    def within(self, limits: Limits) -> _Position:
        """Of a seat that has drawn, it is the card held before that is limited."""
        hands = [
            hand and (_Slot(hand[0].place, hand[0].kinds & kinds), *hand[1:])
            for hand, kinds in zip(self.hands, limits, strict=True)
        ]
        return _Position(tuple(hands), self.pile)


class _Step(NamedTuple):
    """What an event settled: the cards `shown`, by place, and a Chancellor's `order` of places.

    Where it led to a position like another but for its places, `renamed` pairs them: its own,
    and the other's.
    """

    shown: tuple[tuple[int, Card], ...] = ()
    order: tuple[int, ...] = ()
    renamed: tuple[tuple[int, int], ...] = ()


_NOTHING = _Step()


class _Past(NamedTuple):
    """How many `histories` lead to one position, and their last steps, with running totals."""

    histories: int
    ways: Sequence[tuple[int, tuple[_Past, _Step]]] = ()


# A position's past, its narrowed places, their kinds, and the places that may hold any card.
_Ending = tuple[_Past, list[int], tuple[int, ...], list[int]]


class Sampler:
    """All the rounds behind one view. Making it is the work; each `draw` is quick."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.tokens = tuple(player.tokens for player in view.players)
        dealt = [event.seat for event in view.events if isinstance(event, events.Dealt)]
        self.absent = [seat for seat in range(view.rules.players) if seat not in dealt]
        self.starter = view.events[len(dealt)].seat
        self._script = list(_script(view))
        discards = [card for player in view.players for card in player.discards]
        self._hidden = FULL_TALLY[view.rules.edition] - sum(
            TALLY[card] for card in [*view.face_up, *discards]
        )
        self._positions = _histories(view)
        self._endings_within: dict[Limits, list[tuple[int, _Ending]]] = {}
        self.no_limits: Limits = (_ANY,) * view.rules.players
        if not self.count(self.no_limits):
            raise ValueError("no deck agrees with these events")

    def count(self, limits: Limits) -> int:
        """How many ways there are for the view to have come about, within `limits`."""
        endings = self._endings(limits)
        return endings[-1][0] if endings else 0

    def _endings(self, limits: Limits) -> list[tuple[int, _Ending]]:
        if limits in self._endings_within:
            return self._endings_within[limits]
        present, total, endings = _kinds(self._hidden), 0, []
        for position, past in self._positions:
            slots = position.within(limits).slots
            free = [slot.place for slot in slots if slot.kinds & present == present]
            bound = sorted(
                (_Slot(place, kinds & present) for place, kinds in slots if place not in free),
                key=lambda slot: (slot.kinds.bit_count(), slot.kinds),
            )
            kinds = tuple(slot.kinds for slot in bound)
            total += past.histories * _fillings(kinds, self._hidden) * math.factorial(len(free))
            endings.append((total, (past, [slot.place for slot in bound], kinds, free)))
        self._endings_within[limits] = endings
        return endings

    def draw(self, rng: Random, limits: Limits) -> tuple[list[Card], list[Move | int]]:
        """A deck, and what was done with it: moves, and the seats that forfeited."""
        face_up = self.view.face_up
        deck = list(self.view.rules.deck)
        deck[1 : 1 + len(face_up)] = face_up
        past, bound, kinds, free = _pick(self._endings(limits), rng)
        left = self._hidden
        for index, place in enumerate(bound):
            deck[place] = card = _pick(_first_cards(kinds[index:], left), rng)
            left -= TALLY[card]
        for place, card in zip(free, sorted(_cards(left), key=lambda _: rng.random()), strict=True):
            deck[place] = card
        choices = []
        while past.ways:
            past, (shown, order, renamed) = _pick(past.ways, rng)
            for place, card in (*[(own, deck[other]) for own, other in renamed], *shown):
                deck[place] = card
            if order:
                keep, *bottom = [deck[place] for place in order]
                choices.append(Move(CHANCELLOR, keep=keep, bottom=bottom))
        return deck, [choices.pop() if action is None else action for action in self._script]


def _script(view: View) -> Iterator[Move | int | None]:
    """The moves and forfeits so far, with `None` for what a Chancellor kept and returned."""
    for event in view.events:
        if isinstance(event, events.Played):
            yield Move(event.card, event.target, event.guess)
        elif isinstance(event, events.Forfeited):
            yield event.seat
        elif isinstance(event, events.Returned):
            yield None


def _histories(view: View) -> list[tuple[_Position, _Past]]:
    """Each position that the view's events may have led to."""
    places = [*range(1 + len(view.face_up), len(view.rules.deck)), 0]
    start = _Position(((),) * view.rules.players, tuple(_Slot(place, _ANY) for place in places))
    positions = [(start, _Past(1))]
    hidden = FULL_TALLY[view.rules.edition] - sum(TALLY[card] for card in view.face_up)
    for event, sequel in zip_longest(view.events, view.events[1:]):
        loss = sequel if isinstance(sequel, events.Eliminated) else None
        hidden -= sum(TALLY[card] for card in _discarded(event))
        present = _kinds(hidden)
        alike: dict[tuple[int, ...], list[tuple[_Position, _Past, _Step]]] = {}
        for position, past in positions:
            for after, step in _outcomes(position, event, loss, hidden):
                kinds = tuple([slot.kinds & present for slot in after.slots])
                if all(kinds):
                    alike.setdefault(kinds, []).append((after, past, step))
        positions = [_merged(arrivals) for arrivals in alike.values()]
    return positions


def _merged(arrivals: list[tuple[_Position, _Past, _Step]]) -> tuple[_Position, _Past]:
    position, past, step = arrivals[0]
    if len(arrivals) == 1 and step is _NOTHING:
        return position, past  # a draw need not walk through this event
    total, ways = past.histories, [(past.histories, (past, step))]
    for twin, past, step in arrivals[1:]:
        pairs = zip(twin.slots, position.slots, strict=True)
        renamed = tuple([(own, other) for (own, _), (other, _) in pairs if own != other])
        total += past.histories
        ways.append((total, (past, _Step(step.shown, step.order, renamed))))
    return position, _Past(total, ways)


def _discarded(event: events.Event) -> tuple[Card, ...]:
    if isinstance(event, events.Played | events.Discarded | events.Eliminated):
        return () if event.card is None else (event.card,)
    return event.cards if isinstance(event, events.Forfeited) else ()


def _outcomes(
    now: _Position, event: events.Event, loss: events.Eliminated | None, hidden: int
) -> Iterator[tuple[_Position, _Step]]:
    """The ways, none overlapping, that `event` could have happened. `loss` is its sequel."""
    seat = event.seat
    hand = now.hands[seat]
    match event:
        case events.Dealt() | events.Drew():
            place, kinds = now.pile[0]
            drawn = _Slot(place, kinds & _only(event.card))
            yield _Position(now.hands, now.pile[1:]).holding(seat, *hand, drawn), _NOTHING
        case events.Played():
            yield from _plays(now, event, loss)
        case events.Saw():
            yield now.narrowed(event.target, _only(event.card)), _NOTHING
        case events.Showed():
            yield now.narrowed(seat, _only(event.card)), _NOTHING
        case events.Compared():
            yield from ((after, _NOTHING) for after in _comparisons(now, event, loss, hidden))
        case events.Swapped():
            after = now.holding(seat, *now.hands[event.target]).holding(event.target, *hand)
            after = after.narrowed(seat, _only(event.target_card))
            yield after.narrowed(event.target, _only(event.card)), _NOTHING
        case events.Returned():
            for kept, *bottom in permutations(hand):
                seen = zip(bottom, event.bottom, strict=False)
                if all(slot.kinds >> card & 1 for slot, card in seen):
                    pile = (*now.pile[:-1], *bottom, now.pile[-1])
                    order = tuple(slot.place for slot in (kept, *bottom))
                    yield _Position(now.hands, pile).holding(seat, kept), _Step(order=order)
        case events.Discarded() | events.Eliminated() | events.Forfeited():
            shown = list(zip(hand, _discarded(event), strict=True))
            if all(slot.kinds >> card & 1 for slot, card in shown):
                yield now.holding(seat), _Step(tuple((slot.place, card) for slot, card in shown))


def _plays(
    now: _Position, event: events.Played, loss: events.Eliminated | None
) -> Iterator[tuple[_Position, _Step]]:
    held, drawn = now.hands[event.seat]
    played = _only(event.card)
    keepable = ~_only(COUNTESS) if event.card in (KING, PRINCE) else _ANY
    if event.target is not None and event.guess is not None and loss is None:
        now = now.narrowed(event.target, ~_only(event.guess))
    # Of two like cards it is the held one that is played, or that deck would count twice.
    for gone, kept, kinds in (held, drawn, keepable), (drawn, held, keepable & ~played):
        if gone.kinds & played:
            after = now.holding(event.seat, _Slot(kept.place, kept.kinds & kinds))
            yield after, _Step(((gone.place, event.card),))


def _comparisons(
    now: _Position, event: events.Compared, loss: events.Eliminated | None, hidden: int
) -> Iterator[_Position]:
    seat, target = event.seat, event.target
    if event.card is not None:
        yield now.narrowed(seat, _only(event.card)).narrowed(target, _only(event.target_card))
    elif loss is not None and loss.card is not None:
        yield now.narrowed(target if loss.seat == seat else seat, _ANY << loss.card + 1)
    else:
        for card in CARDS:
            if _cards(hidden).count(card) > 1:
                yield now.narrowed(seat, _only(card)).narrowed(target, _only(card))


@lru_cache(maxsize=1 << 12)
def _kinds(tally: int) -> int:
    return sum(1 << card for card in set(_cards(tally)))


def _only(card: Card | None) -> int:
    return _ANY if card is None else 1 << card


def _fillings(slots: tuple[int, ...], tally: int) -> int:
    """The ways to fill slots of these kinds from a tally, telling its copies apart."""
    if not slots:
        return 1
    choices = _first_cards(slots, tally)
    return choices[-1][0] if choices else 0


@lru_cache(maxsize=1 << 14)
def _first_cards(slots: tuple[int, ...], tally: int) -> list[tuple[int, Card]]:
    """What the first slot may be, with running totals of the fillings that start so."""
    total, choices = 0, []
    for card in CARDS:
        copies = tally >> 4 * card & 15
        if copies and slots[0] >> card & 1:
            total += copies * _fillings(slots[1:], tally - TALLY[card])
            choices.append((total, card))
    return choices


def _pick(choices: Sequence[tuple[int, T]], rng: Random) -> T:
    """One of `choices`, each of which comes with the running total of their weights."""
    if len(choices) == 1:
        return choices[0][1]
    return choices[bisect(choices, rng.random() * choices[-1][0], key=_total)][1]
