"""How a bot wins and loses its rounds, and the sure mistakes it makes, from replaying games."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from arena.model.transcript import Replay
from arena.results.replay.mistakes import MistakeKind, sure_mistake
from arena.store.games import StoredGame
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


@dataclass
class Habits:
    """`examples` holds a game and a move for each kind of mistake, from the first game given."""

    games: int = 0
    moves: int = 0
    won: Counter[Ending] = field(default_factory=Counter)
    lost: Counter[Ending] = field(default_factory=Counter)
    mistakes: Counter[MistakeKind] = field(default_factory=Counter)
    examples: dict[MistakeKind, tuple[int, int]] = field(default_factory=dict)

    @property
    def rounds(self) -> int:
        return self.won.total() + self.lost.total()


def study(seated: Iterable[tuple[StoredGame, int]]) -> Habits:
    """The habits of whoever had the given seat in each game."""
    habits = Habits()
    for game, seat in seated:
        replay = Replay(game.rules, game.transcript)
        for number, move in enumerate(replay, 1):
            current = replay.game.round
            if move and current.turn == seat:
                habits.moves += 1
                if mistake := sure_mistake(current.view(seat), move, game.seats):
                    habits.mistakes[mistake.kind] += 1
                    habits.examples.setdefault(mistake.kind, (game.id, number))
        for ended in replay.game.ended:
            if ending := ending_for(ended, seat):
                (habits.won if seat in ended.winners else habits.lost)[ending] += 1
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
