"""A whole game in about 140 bytes, and that game again, move by move.

The format: the number of rounds, in two bytes, high first; every round's deck, four bits a card,
padded to a whole byte at the end; then a byte for each decision, which is an index into the legal
moves, or 255 for a forfeit.
"""

from collections.abc import Iterator
from itertools import islice

from arena_sdk.rules import Move, Rules, View
from arena_sdk.rules.engine import FORFEIT, Game

_DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")
_CARDS = bytes.maketrans(b"0123456789", bytes(range(10)))


def pack(game: Game) -> bytes:
    digits = b"".join(game.decks).translate(_DIGITS).decode()
    decks = bytes.fromhex(digits + "0" * (len(digits) % 2))
    return len(game.decks).to_bytes(2) + decks + game.choices


class Replay:
    """Iterates over a game's moves, with `game` as it stood just before each.

    A forfeit is `None`. Afterwards, `game` is over.
    """

    def __init__(self, rules: Rules, transcript: bytes) -> None:
        size = len(rules.deck)
        count = int.from_bytes(transcript[:2]) * size
        end = 2 + (count + 1) // 2
        cards = transcript[2:end].hex().encode().translate(_CARDS)
        self.game = Game(rules, (cards[start : start + size] for start in range(0, count, size)))
        self._choices = transcript[end:]

    def __iter__(self) -> Iterator[Move | None]:
        for choice in self._choices:
            if choice == FORFEIT:
                yield None
                self.game.forfeit()
            else:
                yield self.game.round.legal_moves[choice]
                self.game.choose(choice)

    def view_at(self, move: int) -> View:
        """What the seat to move saw at the game's `move`th decision, counting from 1."""
        next(islice(self, move - 1, None))
        return self.game.round.view(self.game.round.turn)
