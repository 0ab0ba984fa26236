"""Where a tournament's chance comes from: keyed hashes of its secret seed.

Exports are verified against these functions, so their results may never change. They avoid the
`random` module, whose shuffles Python does not promise to keep.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b, sha256
from itertools import count
from typing import TypeVar

from arena_sdk.rules.cards import Card, Rules

T = TypeVar("T")


def seed_hash(seed: str) -> str:
    """The SHA-256 of `seed`, which commits to it without giving it away."""
    return sha256(seed.encode()).hexdigest()


class Dealer:
    """The decks, seatings and bot seeds of one table, known by the names of its bots."""

    def __init__(self, seed: str, rules: Rules, names: Iterable[str]) -> None:
        self._rules = rules
        self._table = blake2b(
            json.dumps([rules.edition, sorted(names)]).encode(),
            key=blake2b(seed.encode()).digest(),
            digest_size=16,
        )

    def decks(self, deal: int) -> Iterator[list[Card]]:
        """The deck of each round of a deal."""
        cards = self._rules.deck
        for number in count():
            yield _shuffled(cards, self._number(b"deck %d %d" % (deal, number)))

    def seating(self, bots: Sequence[T], deal: int, rotation: int) -> list[T]:
        """Who sits where, given the table's `bots` in order of name."""
        order = list(bots)
        if len(order) > 2:
            order = _shuffled(order, self._number(b"order %d" % deal))
        return order[rotation:] + order[:rotation]

    def bot_seed(self, deal: int, seat: int) -> int:
        """64 bits for the `rng` of whoever plays a deal from `seat`."""
        return self._number(b"rng %d %d" % (deal, seat)) >> 64

    def _number(self, label: bytes) -> int:
        digest = self._table.copy()
        digest.update(label)
        return int.from_bytes(digest.digest())


def _shuffled(items: Sequence[T], number: int) -> list[T]:
    # 128 bits against at most 21! < 2**66 orders: the bias is below 2**-62.
    rest = list(items)
    order = []
    for size in range(len(rest), 0, -1):
        order.append(rest.pop(number % size))
        number //= size
    return order
