"""Takes a bot through the turns of a stored game, and says how it does this time.

It is in the SDK because `arena bot debug` also runs it in the sandbox, which has no arena.
"""

import bdb
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena_sdk._runtime import failures, loader, parameters
from arena_sdk.bot import Bot, seated
from arena_sdk.rules import GameResult, Move, RoundResult, View
from arena_sdk.rules.moves import why_illegal

FILE = ".arena-rerun"
"""In the sandbox, the bot's folder has the pickled `Rerun` under this name."""
_WHY_IT_PARTS = (
    "Either its code has changed, or it uses more than its view and self.rng: the random module, "
    "the clock, the order of a set, or what it kept from other games."
)
Say = Callable[[str], None]


class StoredTurn(NamedTuple):
    """`position` is the view in words, and `words` has each legal move's.

    `rounds` ended since the turn before. `played` is the move's index, or else the fault in words.
    """

    number: int
    rounds: Sequence[RoundResult]
    view: View
    position: str
    words: Sequence[str]
    played: int | str


class Rerun(NamedTuple):
    """With no `ending`, which is the last rounds and the result, it stops at the last turn."""

    seed: int
    seconds: float
    turns: Sequence[StoredTurn]
    ending: tuple[Sequence[RoundResult], GameResult] | None


def run(bot_class: type[Bot], rerun: Rerun, say: Say) -> None:
    try:
        _take_turns(seated(bot_class, rerun.seed), rerun, say)
    except bdb.BdbQuit:
        pass
    except KeyboardInterrupt as error:
        say(f"{failures.trace(error)}Now it was interrupted.")
        raise
    except (Exception, SystemExit) as error:
        say(f"{failures.trace(error)}Now it {failures.raised(error).message}.")


def _take_turns(bot: Bot, rerun: Rerun, say: Say) -> None:
    """Calls the bot as the SDK does under the referee, but nothing interrupts it."""
    parted: list[int] = []
    for moves, turn in enumerate(rerun.turns):
        view, played = turn.view, turn.played
        then = played if isinstance(played, str) else f"played {turn.words[played]}."
        if last := turn is rerun.turns[-1] and not rerun.ending:
            _say_how_alike(moves, parted, say)
            say(f"{turn.position}\nIn the game, it {then}")
        started = monotonic()
        move: Move | None = None
        try:
            bot._deadline = started + rerun.seconds  # noqa: SLF001
            for result in turn.rounds:
                bot.round_over(result)
            move = bot.play(view)
        finally:
            if not last and move not in view.legal_moves:
                say(turn.position)
        if move not in view.legal_moves:
            return say(f"Now it {why_illegal(move, view.hand, view.legal_moves)}.")
        index = view.legal_moves.index(move)
        if last:
            took = 1000 * (monotonic() - started)
            return say(f"Now it plays {turn.words[index]}, after {took:,.2f}ms.")
        if isinstance(played, int) and index != played:
            parted.append(turn.number)
            say(f"Move {turn.number}: now {turn.words[index]}; in the game, {turn.words[played]}.")
    assert rerun.ending
    _say_how_alike(len(rerun.turns), parted, say)
    for result in rerun.ending[0]:
        bot.round_over(result)
    bot.game_over(rerun.ending[1])
    return say("It reached the end of the game with no fault. To stop at a move, add --move N.")


def _say_how_alike(moves: int, parted: Sequence[int], say: Say) -> None:
    counted = f"{moves:,} move{'s' * (moves != 1)}"
    if parted:
        say(
            f"It parts from the stored game at move {parted[0]}, and in {len(parted)} of "
            f"{counted}. Each turn is still the stored one. {_WHY_IT_PARTS}"
        )
    elif moves:
        say(f"It made the same {counted} as in the game.")


def main() -> None:
    """The arguments are the loader's."""
    os.dup2(1, 2)
    rerun = pickle.loads(Path(FILE).read_bytes())

    def run_and_stop(bot_class: type[Bot]) -> None:
        parameters.apply(bot_class)
        run(bot_class, rerun, print)
        sys.stdout.flush()
        os._exit(0)  # the lines after the bot's call to `run` expect a tournament to be over

    del sys.argv[0]
    try:
        loader.run_file(Path(sys.argv[0]).absolute(), run_and_stop)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        sys.exit(failures.trace(error).rstrip())
