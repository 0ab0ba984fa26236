"""The cards, and the two editions' decks."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from enum import IntEnum


class Card(IntEnum):
    """A kind of card. Cards compare by strength; `Rules.value` gives the printed number.

    >>> print(max(Card.BARON, Card.KING))
    King
    """

    SPY = 0
    GUARD = 1
    PRIEST = 2
    BARON = 3
    HANDMAID = 4
    PRINCE = 5
    CHANCELLOR = 6
    KING = 7
    COUNTESS = 8
    PRINCESS = 9

    def __bool__(self) -> bool:
        # `if player.known_card:` must hold for the Spy too.
        return True

    def __str__(self) -> str:
        return self.name.title()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Card.{self.name}"


CARDS = tuple(Card)
SPY, GUARD, PRIEST, BARON, HANDMAID, PRINCE, CHANCELLOR, KING, COUNTESS, PRINCESS = CARDS

_COPIES = {
    "classic": (0, 5, 2, 2, 2, 2, 0, 1, 1, 1),
    "2019": (2, 6, 2, 2, 2, 2, 2, 1, 1, 1),
}
_TOKENS_TO_WIN = {
    "classic": {2: 7, 3: 5, 4: 4, 5: 3, 6: 3},
    "2019": {2: 6, 3: 5, 4: 4, 5: 3, 6: 3},
}
DECKS = {
    edition: tuple(card for card in CARDS for _ in range(copies[card]))
    for edition, copies in _COPIES.items()
}


@dataclass(frozen=True, slots=True, init=False)
class Rules:
    """What a game is played by. `tokens` wins it, and defaults to the rulebook's number.

    >>> Rules(players=4).tokens, Rules(edition="2019").value(Card.KING)
    (4, 7)
    """

    players: int
    edition: str
    tokens: int

    def __init__(
        self, players: int = 2, edition: str = "classic", tokens: int | None = None
    ) -> None:
        if edition not in DECKS:
            raise ValueError(f"there is no edition {edition!r}; choose 'classic' or '2019'")
        if players not in _TOKENS_TO_WIN[edition]:
            raise ValueError(f"a table seats 2 to 6 players, not {players!r}")
        if tokens is not None and tokens < 1:
            raise ValueError(f"a game takes at least 1 token to win, not {tokens}")
        object.__setattr__(self, "players", players)
        object.__setattr__(self, "edition", edition)
        object.__setattr__(self, "tokens", tokens or _TOKENS_TO_WIN[edition][players])

    @property
    def deck(self) -> tuple[Card, ...]:
        """Every card of the edition, copies included, weakest first."""
        return DECKS[self.edition]

    def value(self, card: Card) -> int:
        """The number printed on `card` in this edition."""
        if card not in self.deck:
            raise ValueError(f"the {self.edition} edition has no {card}")
        return card - 1 if self.edition == "classic" and card > CHANCELLOR else int(card)


class CardCounts(Mapping[Card, int]):
    """How many there are of each card. As in a `Counter`, a card that is not in it counts 0."""

    __slots__ = ("_counts",)

    def __init__(self, cards: Iterable[Card] = ()) -> None:
        self._counts: dict[Card, int] = {}
        for card in sorted(cards):
            self._counts[card] = self._counts.get(card, 0) + 1

    def __getitem__(self, card: Card) -> int:
        return self._counts.get(card, 0)

    def __contains__(self, card: object) -> bool:
        return card in self._counts

    def __iter__(self) -> Iterator[Card]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    # Bots loop over these at every move, and a `Mapping`'s own are far slower.
    def items(self) -> ItemsView[Card, int]:
        return self._counts.items()

    def values(self) -> ValuesView[int]:
        return self._counts.values()

    def __hash__(self) -> int:
        return hash(tuple(self._counts.items()))

    def __repr__(self) -> str:
        return repr(self._counts)


# A tally is a multiset of cards in one integer, four bits a kind: adding or removing a card is
# one addition, and the result is a cheap key for caches.
TALLY = tuple(1 << 4 * card for card in CARDS)
FULL_TALLY = {edition: sum(TALLY[card] for card in deck) for edition, deck in DECKS.items()}


def tallied(tally: int) -> list[Card]:
    """The cards in a tally, weakest first."""
    return [card for card in CARDS for _ in range(tally >> 4 * card & 15)]
