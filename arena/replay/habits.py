"""How a bot wins and loses its rounds, and the sure mistakes it makes, from replaying games."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from pydantic import Field

from arena.model import StoredGame
from arena.replay.mistakes import MistakeKind, sure_mistake
from arena.standings.documents import Document
from arena_sdk.rules import Round, events

_ENOUGH_ROUNDS = 3000  # reached only by games to far more tokens than the rulebook's


class Ending(StrEnum):
    """What put a player out, or settled the round."""

    GUARD = "guard"
    BARON = "baron"
    PRINCE = "prince"
    PRINCESS = "princess"
    SHOWDOWN = "showdown"
    FORFEIT = "forfeit"


class Habits(Document):
    """From replaying the version's latest rated games."""

    games: int
    moves: int
    rounds_won: dict[Ending, int]
    rounds_lost: dict[Ending, int]
    mistakes: dict[MistakeKind, int]
    examples: dict[MistakeKind, tuple[int, int]] = Field(default={}, exclude=True)
    """A game and a move for each kind of mistake, from the first game given."""

    @property
    def rounds(self) -> int:
        return sum(self.rounds_won.values()) + sum(self.rounds_lost.values())


def study(seated: Iterable[tuple[StoredGame, int]]) -> Habits:
    """The habits of whoever had the given seat in each game."""
    none = dict.fromkeys(Ending, 0)
    flawless = dict.fromkeys(MistakeKind, 0)
    habits = Habits(games=0, moves=0, rounds_won=none, rounds_lost=none, mistakes=flawless)
    for game, seat in seated:
        replay = game.replay()
        for number, move in enumerate(replay, 1):
            current = replay.game.round
            if move and current.turn == seat:
                habits.moves += 1
                if mistake := sure_mistake(current.view(seat), move, game.seats):
                    habits.mistakes[mistake.kind] += 1
                    habits.examples.setdefault(mistake.kind, (game.id, number))
        for ended in replay.game.ended:
            if ending := ending_for(ended, seat):
                (habits.rounds_won if seat in ended.winners else habits.rounds_lost)[ending] += 1
        habits.games += 1
        if habits.rounds >= _ENOUGH_ROUNDS:
            break
    return habits


def ending_for(ended: Round, seat: int) -> Ending | None:
    """How `seat` went out; or, if it won, how its last opponent did. `None` if it sat out."""
    told: Sequence[events.Event] = ended.events
    for event in reversed(told):
        if event.seat == seat or seat in ended.winners:
            match event:
                case events.Showed():
                    return Ending.SHOWDOWN
                case events.Forfeited():
                    return Ending.FORFEIT
                case events.Eliminated(by=card):
                    return Ending[card.name]
    return None
