"""What a referee has to tell a bot, before it is put in any form.

It is compiled where it can be, with the types in `turns.pxd`.
"""

from collections.abc import Sequence

from arena_sdk.rules import Round


class Turn:
    """The seat to move in `round` must be shown its own view of it, and no more."""

    def __init__(
        self, game: int, seed: int, time_limit: float, round: Round, rounds_ended: Sequence[Round]
    ) -> None:
        self.game, self.seed, self.time_limit = game, seed, time_limit
        self.round, self.rounds_ended = round, rounds_ended

    def milliseconds(self) -> int:
        return int(1000 * self.time_limit + 0.5)


class GameOver:
    """`ranks` and `tokens` are by seat."""

    def __init__(
        self,
        game: int,
        seed: int,
        seat: int,
        ranks: tuple[int, ...],
        tokens: tuple[int, ...],
        rounds_ended: Sequence[Round],
    ) -> None:
        self.game, self.seed, self.seat = game, seed, seat
        self.ranks, self.tokens, self.rounds_ended = ranks, tokens, rounds_ended
