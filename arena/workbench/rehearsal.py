"""Loads a Python bot into this process, and runs it through its turns in a stored game."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from arena.errors import BadInput, Failure
from arena.intake.manifest import manifest_of
from arena.intake.scripts import is_script
from arena.launch.build.install import install
from arena.launch.scratch import scratch_folder
from arena.model.bots import Snapshot
from arena.model.games import Fault, StoredGame
from arena.model.reasons import CannotStart
from arena.model.settings import Limits
from arena_sdk import Bot, Move, View
from arena_sdk._runtime import failures, loader
from arena_sdk.bot import seated, set_deadline
from arena_sdk.rules import GameResult, RoundResult
from arena_sdk.rules.engine import why_illegal


@dataclass(frozen=True)
class StoredTurn:
    """The game's `number`th decision. `played` is None if the seat forfeited there."""

    number: int
    rounds_ended: tuple[RoundResult, ...]
    view: View
    played: Move | None


@dataclass(frozen=True)
class Script:
    """All that a seat was told, as far as it is to be run. `result` is None short of the end."""

    turns: tuple[StoredTurn, ...]
    fault: Fault | None
    last_rounds: tuple[RoundResult, ...] = ()
    result: GameResult | None = None


class BotFailed(Exception):
    """The bot failed. The message follows its name, and `trace` starts at its own code."""

    def __init__(self, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.trace = trace


def script_of(game: StoredGame, seat: int, until: int | None = None) -> Script:
    """A seat's part in `game`: to its fault or the end, or only `until` one of its moves."""
    replay = game.replay()
    state, told = replay.game, 0

    def untold() -> tuple[RoundResult, ...]:
        return tuple(state.round_result(number, seat) for number in range(told, len(state.ended)))

    turns = []
    for number, move in enumerate(replay, 1):
        if state.round.turn == seat:
            turns.append(StoredTurn(number, untold(), state.round.view(seat), move))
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

    def play(self, turn: StoredTurn) -> Move:
        """Raises `BotFailed`."""
        view = turn.view
        try:
            move = self._wake(turn.rounds_ended).play(view)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            raise _failure(error) from error
        try:
            return view.legal_moves[view.legal_moves.index(move)]
        except Exception:  # not among them, or something that cannot even be compared
            raise BotFailed(why_illegal(move, view.hand, view.legal_moves)) from None

    def finish(self, rounds_ended: tuple[RoundResult, ...], result: GameResult) -> None:
        try:
            self._wake(rounds_ended).game_over(result)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            raise _failure(error) from error

    def _wake(self, rounds_ended: tuple[RoundResult, ...]) -> Bot:
        deadline = monotonic() + self._seconds
        if self._bot is None:
            self._bot = seated(self._bot_class, self._seed)
        set_deadline(self._bot, deadline)
        for result in rounds_ended:
            self._bot.round_over(result)
        return self._bot


def _failure(error: BaseException) -> BotFailed:
    error = from_the_bot(error)
    if isinstance(error, KeyboardInterrupt):
        return BotFailed("was interrupted", failures.trace(error))
    return BotFailed(failures.raised(error).message, failures.trace(error))


def check_python(bot: Snapshot) -> None:
    manifest = manifest_of(bot.files)
    if not manifest.script and not any(map(is_script, manifest.command)):
        raise _not_python(bot)


@contextlib.contextmanager
def loaded(bot: Snapshot, source: Path | None = None) -> Iterator[type[Bot]]:
    """The bot's class. It runs from `source`, if given, where an IDE has its breakpoints."""
    with scratch_folder() as scratch:
        try:
            program = install(bot, scratch, Limits(sandbox=False))
        except CannotStart as error:
            raise Failure(f"{bot.name} {error.reason}\n{error.output}".rstrip()) from None
        if loader.__name__ not in program.command:
            raise _not_python(bot)
        argv = program.command[program.command.index(loader.__name__) + 1 :]
        folder, file = program.folder, program.folder / argv[0]
        if source is not None:
            own = source.absolute() / argv[0] if source.is_dir() else source.absolute()
            if own.is_file() and own.read_bytes() == file.read_bytes():
                folder, file = source.absolute() if source.is_dir() else own.parent, own
        packages = dict(program.environment).get("PYTHONPATH", "").split(os.pathsep)
        with _as_a_script(folder, argv, [path for path in packages if path]):
            yield _load(file)


def from_the_bot(error: BaseException) -> BaseException:
    """`error`, with the workbench's own calls left out of its traceback."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return error.with_traceback(frames)


def _load(file: Path) -> type[Bot]:
    try:
        return loader.load(file)
    except SystemExit as error:
        raise Failure(f"{file.name} exited as it was loaded: {error}") from None
    except Exception as error:
        trace = failures.trace(from_the_bot(error)).rstrip()
        raise Failure(f"{file.name} could not be loaded:\n{trace}") from None


@contextlib.contextmanager
def _as_a_script(folder: Path, argv: Sequence[str], packages: Sequence[str]) -> Iterator[None]:
    before, modules = (sys.modules["__main__"], sys.argv, sys.path[:]), set(sys.modules)
    sys.argv, sys.path[:0] = list(argv), packages
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.modules["__main__"], sys.argv, sys.path[:] = before
        for name in set(sys.modules) - modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]


def _not_python(bot: Snapshot) -> BadInput:
    return BadInput(
        f"Only a bot on the Python SDK can run in this process, and {bot.name} is not one. "
        "To see what any bot was given: arena replay GAME --seat N"
    )
