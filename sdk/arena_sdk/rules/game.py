"""A whole game: rounds until somebody has enough tokens, and the places that result."""

from collections.abc import Iterator, Sequence

from arena_sdk.rules.cards import Rules
from arena_sdk.rules.round import Round
from arena_sdk.rules.sight import round_result, tokens_won
from arena_sdk.rules.state import apply, deal
from arena_sdk.rules.view import GameResult, RoundResult

FORFEIT = 255
"""Stands in `Game.choices` where the seat to move forfeited."""


class Game:
    """Plays rounds from `decks`, which are trusted to be shuffles of the edition's cards.

    The `decks` used, with a byte for each `Card`, and the `choices` made, each an index into the
    legal moves, are all that it takes to play the game again. Without `keep_rounds`, `ended`
    stays empty.
    """

    def __init__(
        self, rules: Rules, decks: Iterator[Sequence[int]], *, keep_rounds: bool = True
    ) -> None:
        self.rules = rules
        self.tokens = (0,) * rules.players
        self.forfeited: tuple[int, ...] = ()
        self.over = False
        self.starter = 0
        self.decks: list[bytes] = []
        self.choices = bytearray()
        self.ended: list[Round] = []
        self._decks, self._keep_rounds = decks, keep_rounds
        self._deal()

    def choose(self, index: int) -> None:
        """Make the legal move at `index`, for the seat whose turn it is."""
        current = self.round
        apply(current, current.legal_moves[index])
        self.choices.append(index)
        if current.over:
            self._end_round()

    def forfeit(self) -> None:
        """Take the seat whose turn it is out of the game."""
        self.forfeited += (self.round.turn,)
        self.choices.append(FORFEIT)
        self.round.forfeit(self.round.turn)
        if self.round.over:
            self._end_round()

    @property
    def ranks(self) -> tuple[int, ...]:
        """Each seat's place: winners share first, then by tokens, and forfeits share last."""
        target = self.rules.tokens
        scores = [tokens if tokens < target else target for tokens in self.tokens]
        for seat in self.forfeited:
            scores[seat] = -1
        best_first = sorted(scores, reverse=True)
        return tuple([best_first.index(score) + 1 for score in scores])

    def round_result(self, number: int, seat: int) -> RoundResult:
        return round_result(self.ended[number], seat)

    def result(self, seat: int) -> GameResult:
        return GameResult(seat, self.ranks, self.tokens)

    def _deal(self) -> None:
        deck = bytes(next(self._decks))
        self.decks.append(deck)
        self.round = deal(
            Round.__new__(Round), self.rules, deck, self.starter, self.tokens, self.forfeited
        )

    def _end_round(self) -> None:
        players, winners = self.rules.players, self.round.winners
        if self._keep_rounds:
            self.ended.append(self.round)
        self.tokens = tokens_won(self.round)
        if max(self.tokens) >= self.rules.tokens or len(self.forfeited) == players - 1:
            self.over = True
            return
        if len(winners) == 1:
            self.starter = winners[0]
        else:
            self.starter = min(winners, key=lambda seat: (seat - self.starter - 1) % players)
        self._deal()
