"""Who sees what of each event: the one place that keeps an event's secrets.

There are few distinct facts, so each is made once and shared by every round that it occurs in.
"""

from __future__ import annotations

from functools import cache

from arena_sdk.rules import events
from arena_sdk.rules.cards import Card
from arena_sdk.rules.moves import Move


class Fact:
    """An event as it `happened`, and as it was `seen` from each seat."""

    __slots__ = ("happened", "seen")

    def __init__(
        self, happened: events.Event, public: events.Event | None = None, *witnesses: int
    ) -> None:
        self.happened = happened
        self.seen = tuple(
            happened if public is None or seat in witnesses else public for seat in range(6)
        )


@cache
def dealt(seat: int, card: Card) -> Fact:
    return Fact(events.Dealt(seat, card), events.Dealt(seat), seat)


@cache
def drew(seat: int, card: Card) -> Fact:
    return Fact(events.Drew(seat, card), events.Drew(seat), seat)


@cache
def played(seat: int, move: Move) -> Fact:
    return Fact(events.Played(seat, move.card, move.target, move.guess))


@cache
def saw(seat: int, target: int, card: Card) -> Fact:
    return Fact(events.Saw(seat, target, card), events.Saw(seat, target), seat, target)


@cache
def compared(seat: int, target: int, card: Card, target_card: Card) -> Fact:
    happened = events.Compared(seat, target, card, target_card)
    return Fact(happened, events.Compared(seat, target), seat, target)


@cache
def discarded(seat: int, card: Card) -> Fact:
    return Fact(events.Discarded(seat, card))


@cache
def swapped(seat: int, target: int, card: Card, target_card: Card) -> Fact:
    happened = events.Swapped(seat, target, card, target_card)
    return Fact(happened, events.Swapped(seat, target), seat, target)


@cache
def returned(seat: int, bottom: tuple[Card, ...]) -> Fact:
    count = len(bottom)
    return Fact(events.Returned(seat, count, bottom), events.Returned(seat, count), seat)


@cache
def eliminated(seat: int, by: Card, card: Card | None) -> Fact:
    return Fact(events.Eliminated(seat, by, card))


@cache
def forfeited(seat: int, cards: tuple[Card, ...]) -> Fact:
    return Fact(events.Forfeited(seat, cards))


@cache
def showed(seat: int, card: Card) -> Fact:
    return Fact(events.Showed(seat, card))
