"""Finds the game, seat and code for `arena bot debug`, and tells how the bot does this time."""

import bdb
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from sqlmodel import Session

from arena.errors import BadInput, did_you_mean
from arena.intake.find import find_bot
from arena.intake.snapshot import BUILT_IN
from arena.model.bots import Snapshot
from arena.model.games import StoredGame
from arena.model.reasons import FaultKind
from arena.model.settings import Limits
from arena.quantities import duration
from arena.results.replay.narration import describe_move, describe_view
from arena.store import bots, games, tournaments
from arena.text import counted, listed, printable
from arena.workbench.rehearsal import (
    BotFailed,
    Rehearsal,
    Script,
    StoredTurn,
    check_python,
    loaded,
    script_of,
)
from arena_sdk import Move

_log = logging.getLogger(__name__)
_WHY_IT_PARTS = (
    "Either its code has changed, or it uses more than its view and self.rng: the random module, "
    "the clock, the order of a set, or what it kept from other games."
)
_WARNINGS = {
    FaultKind.TIMEOUT: "No clock runs here. If it hangs, Ctrl-C shows where.",
    FaultKind.CRASH: "If it crashes again, this process ends with it.",
    FaultKind.RESOURCE: "No cap holds it here.",
}


@dataclass(frozen=True)
class Case:
    """`seeds` are by seat, for the seats that may be debugged. `versions` are by name."""

    game: StoredGame
    seeds: Mapping[int, int]
    limits: Limits = field(default_factory=Limits)
    versions: Mapping[str, Snapshot] = field(default_factory=dict)


def stored_case(session: Session, game_id: int) -> Case:
    game = games.load(session, game_id)
    tournament = tournaments.load(session, game.tournament)
    seated = [each for each in tournament.plan.entrants if each.name in game.seats]
    seeds = {seat: game.bot_seed(tournament.seed, seat) for seat in range(len(game.seats))}
    return Case(game, seeds, tournament.settings.limits, bots.snapshots(session, seated))


def debug_bot(word: str, case: Case, seat: int | None, move: int | None) -> None:
    game = case.game
    bot, source = _find(word, case)
    check_python(bot)
    seat = _seat(bot.name, case, seat)
    script = script_of(game, seat, move)
    _log.warning(
        "Running %s in this process, outside the sandbox. Debug only code that you trust.",
        printable(word),
    )
    _say(f"Game {game.id}, as {game.seats[seat]} in seat {seat}.")
    with loaded(bot, source) as bot_class:
        seconds = case.limits.move_time + case.limits.time_bank
        try:
            _rehearse(Rehearsal(bot_class, case.seeds[seat], seconds), script, game.seats)
        except BotFailed as failure:
            if isinstance(failure.__cause__, bdb.BdbQuit):
                return
            _say(f"{failure.trace}Now it {failure}.")
            if isinstance(failure.__cause__, KeyboardInterrupt):
                raise failure.__cause__ from None


def _rehearse(rehearsal: Rehearsal, script: Script, names: Sequence[str]) -> None:
    parted: list[int] = []
    for turn in script.turns:
        if turn is script.turns[-1] and script.result is None:
            _say_how_alike(len(script.turns) - 1, parted)
            _last_turn(rehearsal, turn, script, names)
            return
        try:
            move = rehearsal.play(turn)
        except BotFailed:
            _show_position(turn, names)
            raise
        if turn.played and move != turn.played:
            parted.append(turn.number)
            words = _in_words(turn, names)
            _say(f"Move {turn.number}: now {words(move)}; in the game, {words(turn.played)}.")
    _say_how_alike(len(script.turns), parted)
    if script.result:
        rehearsal.finish(script.last_rounds, script.result)
        _say("It reached the end of the game with no fault. To stop at a move, add --move N.")


def _last_turn(
    rehearsal: Rehearsal, turn: StoredTurn, script: Script, names: Sequence[str]
) -> None:
    words = _in_words(turn, names)
    _show_position(turn, names)
    if script.fault:
        cause = script.fault.cause
        _say(
            f"In the game, it {cause.message.rstrip('.')}. {_WARNINGS.get(cause.kind, '')}".strip()
        )
    elif turn.played:
        _say(f"In the game, it played {words(turn.played)}.")
    started = monotonic()
    move = rehearsal.play(turn)
    _say(f"Now it plays {words(move)}, after {duration(monotonic() - started)}.")


def _say_how_alike(moves: int, parted: Sequence[int]) -> None:
    if parted:
        _say(
            f"It parts from the stored game at move {parted[0]}, and in {len(parted)} of "
            f"{counted(moves, 'move')}. Each turn is still the stored one. {_WHY_IT_PARTS}"
        )
    elif moves:
        _say(f"It made the same {counted(moves, 'move')} as in the game.")


def _show_position(turn: StoredTurn, names: Sequence[str]) -> None:
    _say("\n  ".join([f"Move {turn.number}:", *describe_view(turn.view, names)]))


def _in_words(turn: StoredTurn, names: Sequence[str]) -> Callable[[Move], str]:
    return lambda move: describe_move(move, turn.view.seat, names)


def _say(text: str) -> None:
    print(printable(text), flush=True)  # the bot's code may end this process at any moment


def _find(word: str, case: Case) -> tuple[Snapshot, Path | None]:
    """The version that played under the name `word`, or else the bot at that path."""
    version, exists = case.versions.get(word), os.path.exists(word)  # noqa: PTH110
    if version and not version.remote:
        if exists:
            _log.warning(
                "This is the version that played. For your files as they are, write ./%s", word
            )
        return version, None
    if exists or word in BUILT_IN:
        return find_bot(word, {}), Path(word) if exists else None
    if word in case.game.seats:
        raise BadInput(f"{word}'s files are not here. Give the path of its .py file or folder.")
    names = list(case.game.seats)
    raise BadInput(
        f"'{word}' is no file, and did not play game {case.game.id}.{did_you_mean(word, names)} "
        f"Name one of {listed(names)}, or give a path."
    )


def _seat(name: str, case: Case, asked: int | None) -> int:
    game = case.game
    if asked is not None:
        game.check_seat(asked)
        if asked not in case.seeds:
            raise BadInput(f"Seat {asked} of game {game.id} was not yours. Leave out --seat.")
        return asked
    named = [seat for seat in case.seeds if game.seats[seat] == name]
    faulted = [fault.seat for fault in game.faults if fault.seat in case.seeds]
    for candidates in (named, faulted, list(case.seeds)):
        if len(candidates) == 1:
            return candidates[0]
    seats = ", ".join(f"{seat} ({game.seats[seat]})" for seat in case.seeds)
    raise BadInput(f"No bot called '{name}' played game {game.id}. Choose a --seat: {seats}.")
