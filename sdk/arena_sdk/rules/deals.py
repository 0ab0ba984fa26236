"""Where a tournament's chance comes from: keyed hashes of its secret seed.

Exports are verified against these functions, so their results may never change. They avoid the
`random` module, whose shuffles Python does not promise to keep.

It is compiled where it can be, with the types in `deals.pxd`.
"""

import json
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
        """Each item draws a 32-bit lot, in turn, and they line up by their lots.

        Two are equal less than once in 20 million decks, and then keep their order.
        """
        size = len(items)
        drawn = shake_256(self._key + label).digest(4 * size)
        lots, line = [0] * 32, bytearray(items)
        for item in range(size):
            lot, place = 0, item
            for byte in range(4 * item, 4 * item + 4):
                lot = lot << 8 | drawn[byte]
            while place and lots[place - 1] > lot:
                lots[place], line[place] = lots[place - 1], line[place - 1]
                place -= 1
            lots[place], line[place] = lot, items[item]
        return bytes(line)
