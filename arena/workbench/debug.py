"""Runs a Python bot in this process, through the views that one seat had in a stored game."""

from __future__ import annotations

from dataclasses import dataclass
from time import monotonic

from arena.errors import BadInput
from arena.model.games import Fault
from arena.model.transcript import Replay
from arena.store.games import StoredGame
from arena.workbench.loading import from_the_bot
from arena_sdk import Bot, Move, View
from arena_sdk._runtime import failures
from arena_sdk.bot import seated
from arena_sdk.rules import GameResult, RoundResult
from arena_sdk.rules.moves import why_illegal


@dataclass(frozen=True)
class Turn:
    """The game's `number`th decision. `played` is None if the seat forfeited there."""

    number: int
    rounds_ended: tuple[RoundResult, ...]
    view: View
    played: Move | None


@dataclass(frozen=True)
class Script:
    """All that a seat was told, as far as it is to be run. `result` is None short of the end."""

    turns: tuple[Turn, ...]
    fault: Fault | None
    last_rounds: tuple[RoundResult, ...] = ()
    result: GameResult | None = None


class Stumble(Exception):
    """The bot failed. The message follows its name, and `trace` starts at its own code."""

    def __init__(self, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.trace = trace


def script_of(game: StoredGame, seat: int, until: int | None = None) -> Script:
    """A seat's part in `game`: to its fault or the end, or only `until` one of its moves."""
    replay = Replay(game.rules, game.transcript)
    state, told = replay.game, 0

    def untold() -> tuple[RoundResult, ...]:
        return tuple(state.round_result(number, seat) for number in range(told, len(state.ended)))

    turns = []
    for number, move in enumerate(replay, 1):
        if state.round.turn == seat:
            turns.append(Turn(number, untold(), state.round.view(seat), move))
            told = len(state.ended)
    fault = next((fault for fault in game.faults if fault.seat == seat), None)
    if until is None:
        return Script(tuple(turns), fault, *(() if fault else (untold(), state.result(seat))))
    if until not in (numbers := [turn.number for turn in turns]):
        nearest = sorted(sorted(numbers, key=lambda number: abs(number - until))[:3])
        cure = f"Its nearest are {', '.join(map(str, nearest))}." if nearest else "It had none."
        raise BadInput(f"Move {until} of game {game.id} was not {game.seats[seat]}'s. {cure}")
    kept = tuple(turn for turn in turns if turn.number <= until)
    return Script(kept, fault if fault and fault.move == until else None)


class Rehearsal:
    """One instance of a bot, called in the order that the SDK calls it under the referee.

    `time_left` counts down from `seconds` on each turn, but nothing interrupts the bot.
    """

    def __init__(self, bot_class: type[Bot], seed: int, seconds: float) -> None:
        self._bot_class, self._seed, self._seconds = bot_class, seed, seconds
        self._bot: Bot | None = None

    def play(self, turn: Turn) -> Move:
        """Raises `Stumble`."""
        view = turn.view
        try:
            move = self._wake(turn.rounds_ended).play(view)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            raise _stumble(error) from error
        try:
            return view.legal_moves[view.legal_moves.index(move)]
        except Exception:  # not among them, or something that cannot even be compared
            raise Stumble(why_illegal(move, view.hand, view.legal_moves)) from None

    def finish(self, rounds_ended: tuple[RoundResult, ...], result: GameResult) -> None:
        try:
            self._wake(rounds_ended).game_over(result)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            raise _stumble(error) from error

    def _wake(self, rounds_ended: tuple[RoundResult, ...]) -> Bot:
        deadline = monotonic() + self._seconds
        if self._bot is None:
            self._bot = seated(self._bot_class, self._seed)
        self._bot._deadline = deadline
        for result in rounds_ended:
            self._bot.round_over(result)
        return self._bot


def _stumble(error: BaseException) -> Stumble:
    error = from_the_bot(error)
    if isinstance(error, KeyboardInterrupt):
        return Stumble("was interrupted", failures.trace(error))
    return Stumble(failures.raised(error).message, failures.trace(error))
