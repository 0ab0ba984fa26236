"""A bot that plays in this process, with no referee."""

from collections.abc import Callable

from arena_sdk.bot import Bot, seated
from arena_sdk.rules import GameResult, IllegalMove
from arena_sdk.rules.engine import Game, why_illegal

Factory = Callable[[], Bot]
"""A bot's class, or anything else that makes a new bot when it is called."""


def is_factory(value: object) -> bool:
    return issubclass(value, Bot) if isinstance(value, type) else callable(value)


class LocalSeat:
    """Calls a bot's methods in the order that it would hear from the referee."""

    def __init__(self, name: str, number: int, factory: Factory, seed: int) -> None:
        self.name, self._number, self._bot = name, number, seated(factory, seed)
        self._rounds_told = 0

    def move(self, game: Game) -> None:
        self._tell_rounds(game)
        view = game.round.view(self._number)
        move = self._bot.play(view)
        try:
            index = view.legal_moves.index(move)
        except ValueError:
            why = why_illegal(move, view.hand, view.legal_moves)
            raise IllegalMove(f"{self.name} {why}") from None
        game.choose(index)

    def leave(self, game: Game) -> GameResult:
        self._tell_rounds(game)
        result = game.result(self._number)
        self._bot.game_over(result)
        return result

    def _tell_rounds(self, game: Game) -> None:
        if type(self._bot).round_over is not Bot.round_over:
            for number in range(self._rounds_told, len(game.ended)):
                self._bot.round_over(game.round_result(number, self._number))
            self._rounds_told = len(game.ended)
