"""Chooses the seats' cards for a sample by an author's odds, rather than by blind chance."""

import math
from collections.abc import Mapping
from random import Random

from arena_sdk.rules.cards import CARDS, Card
from arena_sdk.rules.sampling import Limits, Sampler

Beliefs = Mapping[int, Mapping[Card, float]]


def chosen_cards(sampler: Sampler, odds: Beliefs, rng: Random) -> Limits:
    """Limits that leave one card for each seat in `odds`.

    The seats choose in a random order. The first gets its odds exactly. A later one's are scaled
    by how much rarer or commoner the earlier choices have made each card.
    """
    believed = limits = _believed(sampler, odds)
    if not sampler.count(believed):
        raise ValueError("no round behind this view gives each seat a card that `odds` allows")
    for seat in sorted(sorted(odds), key=lambda _: rng.random()):
        options, weights = [], []
        for card in CARDS:
            if believed[seat] >> card & 1 and (ways := sampler.count(_with(limits, seat, card))):
                options.append(card)
                weights.append(
                    odds[seat][card] * (ways / sampler.count(_with(believed, seat, card)))
                )
        limits = _with(limits, seat, rng.choices(options, weights)[0])
    return limits


def _believed(sampler: Sampler, odds: Beliefs) -> Limits:
    if not isinstance(odds, Mapping) or not all(isinstance(o, Mapping) for o in odds.values()):
        raise TypeError(
            "give odds by seat and then by card: {1: {Card.KING: 0.7, Card.BARON: 0.3}}"
        )
    players, limits = sampler.view.players, list(sampler.no_limits)
    for seat, chances in odds.items():
        if seat not in range(len(players)) or players[seat].out:
            raise ValueError(f"`odds` names seat {seat!r}, which holds no card")
        for card, chance in chances.items():
            if card not in CARDS or not 0 <= chance < math.inf:
                raise ValueError(
                    f"`odds` must give each Card a number from 0 up, not {card!r}: {chance!r}"
                )
        limits[seat] = sum(1 << int(card) for card, chance in chances.items() if chance)
    return tuple(limits)


def _with(limits: Limits, seat: int, card: Card) -> Limits:
    return (*limits[:seat], 1 << card, *limits[seat + 1 :])
