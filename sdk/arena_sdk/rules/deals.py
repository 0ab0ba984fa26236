"""Where a tournament's chance comes from: keyed hashes of its secret seed.

Exports are verified against these functions, so their results may never change. They avoid the
`random` module, whose shuffles Python does not promise to keep.
"""

import json
import struct
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256, shake_256
from itertools import count
from typing import TypeVar

from arena_sdk.rules.cards import Rules

T = TypeVar("T")


def seed_hash(seed: str) -> str:
    """The SHA-256 of `seed`, which commits to it without giving it away."""
    return sha256(seed.encode()).hexdigest()


class Dealer:
    """The decks, seatings and bot seeds of one table, known by the names of its bots.

    Each is read from SHAKE-256 of the table's key and a label, so none tells of another.
    """

    def __init__(self, seed: str, rules: Rules, names: Iterable[str]) -> None:
        self._cards = bytes(rules.deck)
        self._key = sha256(json.dumps([seed, rules.edition, sorted(names)]).encode()).digest()

    def decks(self, deal: int) -> Iterator[bytes]:
        """The deck of each round of a deal, with a byte for each `Card`."""
        for number in count():
            yield self._shuffled(self._cards, b"deck %d %d" % (deal, number))

    def seating(self, bots: Sequence[T], deal: int, rotation: int) -> list[T]:
        """Who sits where, given the table's `bots` in order of name."""
        order = bytes(range(len(bots)))
        if len(bots) > 2:
            order = self._shuffled(order, b"order %d" % deal)
        return [bots[place] for place in order[rotation:] + order[:rotation]]

    def bot_seed(self, deal: int, seat: int) -> int:
        """64 bits for the `rng` of whoever plays a deal from `seat`."""
        return int.from_bytes(shake_256(self._key + b"rng %d %d" % (deal, seat)).digest(8))

    def _shuffled(self, items: bytes, label: bytes) -> bytes:
        # Each item draws a 32-bit lot, in turn. Two are equal less than once in 20 million decks.
        lots = _LOTS[len(items)](shake_256(self._key + label).digest(4 * len(items)))
        places = sorted(range(len(items)), key=lots.__getitem__)
        return bytes(places).translate(items.ljust(256))


_LOTS = [struct.Struct(f">{size}I").unpack for size in range(22)]
