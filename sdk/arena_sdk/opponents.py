"""Reads opponents: what each player's play says of the card that they kept.

It is compiled where it can be, with the types in `opponents.pxd`.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from arena_sdk.rules import Card, View
from arena_sdk.rules.cards import CARDS
from arena_sdk.rules.events import Compared, Discarded, Eliminated, Played, Returned, Saw, Swapped
from arena_sdk.rules.moves import plays

__all__ = ["URGES", "Odds", "Reading", "read_opponents"]

Odds = dict[Card, float]

URGES: Mapping[Card, float] = MappingProxyType(
    {
        Card.SPY: 4.0,
        Card.GUARD: 10.0,
        Card.PRIEST: 2.0,
        Card.BARON: 1.7,
        Card.HANDMAID: 2.0,
        Card.PRINCE: 1.7,
        Card.CHANCELLOR: 2.0,
        Card.KING: 0.8,
        Card.COUNTESS: 0.5,
        Card.PRINCESS: 0.001,
    }
)
"""How keen a typical player is to play each card, against the other in their hand."""

NO_CARD = -1


class Reading(NamedTuple):
    rivals: dict[int, Odds]
    """The odds of each card, for each rival who is still in."""
    fresh: Odds
    """The odds of the next card drawn."""
    shown: Card | None
    """The card that the viewer held before its draw, if play has given it away to somebody."""


def read_opponents(view: View, urges: Mapping[Card, float] = URGES) -> Reading:
    """What each rival probably holds, by Bayes' rule over the round's events.

    A player with two cards is taken to play each in proportion to its urge. Cards that `urges`
    leaves out keep the usual one. The true card never has odds of 0.

    >>> read_opponents(make_view("guard baron", known={1: "king"})).rivals
    {1: {Card.KING: 1.0}}
    """
    clues = Clues(view.rules.players, urges)
    clues.follow(list(view.events))
    rivals: dict[int, Odds] = {}
    pile: Odds = dict(view.unseen)
    for player in view.players:
        if player.known_card:
            rivals[player.seat] = {player.known_card: 1.0}
        elif not player.out and player.seat != view.seat:
            hand = clues.hands[player.seat]
            odds = _normalised({card: n * hand.fit(card) for card, n in view.unseen.items()})
            rivals[player.seat] = odds
            pile = {card: max(n - odds.get(card, 0), 0.01) for card, n in pile.items()}
    mine = [card for card in CARDS if clues.hands[view.seat].fit(card)]
    return Reading(rivals, _normalised(pile), mine[0] if len(mine) == 1 else None)


def _normalised(weights: Odds) -> Odds:
    total = sum(weights.values())
    return {card: weight / total for card, weight in weights.items() if weight}


class Trail:
    """The clues to one hidden card. They go with it when a King moves it."""

    def __init__(self) -> None:
        self.fits = [1.0] * 10  # how well its being each card would explain the round
        self.known_by = [0.0] * 6  # roughly the chance that each seat knows it
        self.clear()

    def fit(self, card: int) -> float:
        return self.fits[card]

    def clear(self) -> None:
        for card in range(10):
            self.fits[card] = 1.0
        for seat in range(6):
            self.known_by[seat] = 0.0
        self.seen = NO_CARD  # the card, if the viewer saw it shown
        self.latest: Played | None = None  # the plays that were made rather than play it
        self.earlier: Played | None = None

    def narrow(self, lowest: int, highest: int) -> None:
        for card in range(10):
            if card < lowest or card > highest:
                self.fits[card] = 0.0

    def show(self, witness: int, card: Card | None) -> None:
        self.known_by[witness] = 1.0
        if card is not None:
            self.seen = card
            self.narrow(self.seen, self.seen)


class Clues:
    """Follows one seat's events, and keeps a `Trail` for each of the `hands`."""

    def __init__(self, players: int, urges: Mapping[Card, float] = URGES) -> None:
        self.hands = [Trail() for _ in range(players)]
        chances = _chances(() if urges is URGES else tuple(urges.items()))
        self._chances = chances

    def follow(self, events: list[Any]) -> None:
        """Start afresh, from a round's deal."""
        for hand in self.hands:
            hand.clear()
        for place in range(len(events)):
            event = events[place]
            kind = type(event)
            if kind is Played:
                self._play(event)
            elif kind is Saw:
                hand = self.hands[event.target]
                hand.show(event.seat, event.card)
            elif kind is Compared:
                self._compare(event, events[place + 1] if place + 1 < len(events) else None)
            elif kind is Swapped:
                self._swap(event)
            elif kind is Discarded or kind is Returned:
                hand = self.hands[event.seat]
                latest = hand.latest
                hand.clear()
                if kind is Returned:
                    hand.latest = latest

    def _play(self, event: Played) -> None:
        hand, played = self.hands[event.seat], event.card
        # Before their draw, they held either the card played or the card kept.
        held_it = hand.fits[played]
        for kept in range(10):
            hand.fits[kept] = (held_it + hand.fits[kept]) * self._chances[10 * played + kept]
        # Whoever saw the card still knows it, unless it is the one that was played.
        stays = 0.5 if hand.seen == NO_CARD else 0.0 if hand.seen == played else 1.0
        for seat in range(6):
            hand.known_by[seat] *= stays
        if hand.seen == played:
            hand.seen = NO_CARD
        hand.latest, hand.earlier = event, hand.latest
        if event.guess is not None and event.target is not None:
            # If the guess was right, the target is out, and nobody reads its trail.
            hand = self.hands[event.target]
            hand.fits[event.guess] = 0.0

    def _compare(self, event: Compared, sequel: object) -> None:
        one, other = self.hands[event.seat], self.hands[event.target]
        if isinstance(sequel, Eliminated) and sequel.card is not None:
            winner = other if sequel.seat == event.seat else one
            winner.narrow(sequel.card + 1, 9)
        else:
            one.show(event.target, event.card)
            other.show(event.seat, event.target_card)

    def _swap(self, event: Swapped) -> None:
        given, taken = self.hands[event.seat], self.hands[event.target]
        self.hands[event.seat], self.hands[event.target] = taken, given
        given.show(event.seat, event.card)
        taken.show(event.target, event.target_card)
        given.known_by[event.target] = taken.known_by[event.seat] = 0.0


@lru_cache(maxsize=64)
def _chances(urges: Sequence[tuple[Card, float]]) -> list[float]:
    """The chance of playing each card while holding each other, at `10 * played + kept`."""
    for card, urge in urges:
        if card not in CARDS or not (isinstance(urge, int | float) and 0 < urge < math.inf):
            raise ValueError(f"urges must give each Card a number above 0, not {card!r}: {urge!r}")
    keenness = {**URGES, **dict(urges)}
    chances = []
    for played in CARDS:
        for kept in CARDS:
            allowed = {move.card for move in plays("2019", 0, played, kept, 0)}
            free = allowed == {played, kept}
            share = keenness[played] / (keenness[played] + keenness[kept])
            chances.append(share if free else float(played in allowed))
    return chances
