"""A view as the arrays that a policy takes.

Trained policies depend on this layout, so it may never change. It is listed in
docs/authors/train.md.
"""

from array import array
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena_sdk.rules import Card, Move, Rules, View
from arena_sdk.rules.events import Compared, Played, Saw, Swapped
from arena_sdk.training.actions import action_count, legal_actions

Observation: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.int8]

HAND, HELD, UNSEEN, FACE_UP, PILE, FIRST_SEAT = 0, 10, 20, 30, 40, 41
# From the start of each seat's part.
DISCARDS, KNOWN, SHOWN, PLAYED, GUESSED = 0, 10, 20, 30, 40
PROTECTED, OUT, TOKENS, TARGET = 50, 51, 52, 53
_LOOKS = {Saw, Compared, Swapped}


def observation_size(players: int) -> int:
    return FIRST_SEAT + players * (TARGET + players)


def encode(view: View) -> Observation:
    """What `view` shows, as numbers from 0 to 1. Seats are counted from the viewer's.

    >>> encode(make_view("guard baron")).shape
    (151,)
    """
    seat, rules = view.seat, view.rules
    zeros, starts = _layout(rules.players, seat)
    shares, deck_size = _shares(rules.edition)
    values = zeros[:]
    for card in view.hand:
        values[HAND + card] += shares[card]
    if view.hand:
        values[HELD + view.hand[0]] = 1.0
    unseen = view.unseen
    for card in unseen:
        values[UNSEEN + card] = unseen[card] * shares[card]
    for card in view.face_up:
        values[FACE_UP + card] += shares[card]
    values[PILE] = view.deck_size / deck_size

    for player in view.players:
        start = starts[player.seat]
        for card in player.discards:
            values[start + DISCARDS + card] += shares[card]
        if player.known_card is not None:
            values[start + KNOWN + player.known_card] = 1.0
        if player.protected:
            values[start + PROTECTED] = 1.0
        if player.out:
            values[start + OUT] = 1.0
        if tokens := player.tokens:
            values[start + TOKENS] = tokens / rules.tokens if tokens < rules.tokens else 1.0

    played, shown = _latest(view)
    for other, last in played.items():
        start = starts[other]
        values[start + PLAYED + last.card] = 1.0
        if last.target is not None:
            values[start + TARGET + (last.target - seat) % rules.players] = 1.0
        if last.guess is not None:
            values[start + GUESSED + last.guess] = 1.0
    for other, card in shown.items():
        values[starts[other] + SHOWN + card] = 1.0
    return np.frombuffer(values, np.float32)


def _latest(view: View) -> tuple[dict[int, Played], dict[int, Card]]:
    """By seat: its latest play, and the card that it last saw in the viewer's hand or put there."""
    seat, played, shown = view.seat, {}, {}
    event: Any
    for event in view.events:
        kind = type(event)
        if kind is Played:
            played[event.seat] = event
        elif kind in _LOOKS:
            if event.target == seat:
                shown[event.seat] = event.target_card if kind is Compared else event.card
            elif event.seat == seat and kind is not Saw:
                shown[event.target] = event.card if kind is Compared else event.target_card
    return played, shown


def action_mask(view: View) -> Mask:
    """1 for each action that is legal, and 0 for the others.

    >>> action_mask(make_view("countess king")).nonzero()[0].tolist()
    [8]
    """
    return _mask(view.legal_moves, view.seat, view.rules.players).copy()


@cache
def _mask(moves: tuple[Move, ...], seat: int, players: int) -> Mask:
    mask = np.zeros(action_count(players), np.int8)
    mask[list(legal_actions(moves, seat, players))] = 1
    return mask


@cache
def _layout(players: int, seat: int) -> tuple["array[float]", list[int]]:
    """An observation of zeros, and where each seat's part starts."""
    places = [(other - seat) % players for other in range(players)]
    starts = [FIRST_SEAT + place * (TARGET + players) for place in places]
    return array("f", [0] * observation_size(players)), starts


@cache
def _shares(edition: str) -> tuple[list[float], int]:
    """What one card is of all its copies, and the size of the deck."""
    deck = Rules(edition=edition).deck
    return [1 / (deck.count(card) or 1) for card in Card], len(deck)
