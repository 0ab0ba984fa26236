"""Finds the game, seat and code for `arena bot debug`, and tells how the bot does this time."""

import logging
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sqlmodel import Session

from arena.builtins.bots import BUILT_IN
from arena.errors import BadInput, did_you_mean
from arena.intake import variants
from arena.intake.find import find_bot
from arena.intake.manifest import manifest_of
from arena.launch import probe
from arena.launch.trust import is_strangers
from arena.model import Cause, FaultKind, Limits, Settings, Snapshot, StoredGame
from arena.model.bots import Notice, Protocol
from arena.referee.stdio_transport import encode
from arena.referee.transport import GameOver, Turn
from arena.replay.narration import describe_move, describe_view
from arena.store import bots, games, tournaments
from arena.text import listed, printable
from arena.workbench.loading import check_python, with_class
from arena.workbench.sandboxed import rerun_in_sandbox
from arena_sdk._runtime import rerun
from arena_sdk._runtime.rerun import Rerun, StoredTurn
from arena_sdk.rules import Round, RoundResult
from arena_sdk.rules.engine import Dealer

_log = logging.getLogger(__name__)
_HANDLE = 1
_WARNINGS = {
    FaultKind.TIMEOUT: "No clock runs here. If it hangs, Ctrl-C shows where.",
    FaultKind.CRASH: "If it crashes again, that ends this command.",
    FaultKind.RESOURCE: "Outside the sandbox, no cap holds it.",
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
    _, table, _ = tournament.plan.locate(game.id - tournament.first_game)
    names = tournament.purpose.deck_names(tournament.plan, table)
    dealer = Dealer(tournament.seed, game.rules, names)
    seeds = {seat: dealer.bot_seed(game.deal, seat) for seat in range(len(game.seats))}
    return Case(game, seeds, tournament.settings.limits, bots.snapshots(session, seated))


def debug_bot(
    word: str, case: Case, seat: int | None, until: int | None, sandbox: bool | None
) -> None:
    """Run a bot through a seat's turns: to its fault or the end, or only `until` one move.

    A bot on standard input is not run. Its turns are printed, for its author to pipe into it.
    """
    game, (bot, source) = case.game, _find(word, case)
    if not (piped := manifest_of(bot.files).protocol is Protocol.STDIO):
        check_python(bot)
    seat = _seat(bot.name, case, seat)
    if until is not None:
        _check_move(game, seat, until)
    if piped:
        _print_turns(bot, case, seat, until)
        return
    turns = _turns(case, seat, until)
    # An author's IDE can reach only into this process, so that is where their own files run.
    own_files = source is not None and not is_strangers(bot)
    if sandbox or not own_files:
        sandbox = probe.settle(Settings(limits=Limits(sandbox=sandbox)), [bot]).limits.sandbox
    _say(f"Game {game.id}, as {game.seats[seat]} in seat {seat}.")
    if sandbox:
        rerun_in_sandbox(bot, turns, case.limits)
    else:
        with_class(bot, source, partial(rerun.run, rerun=turns, say=_say), sandbox)


def _print_turns(bot: Snapshot, case: Case, seat: int, until: int | None) -> None:
    notices, replay = manifest_of(bot.files).notices, case.game.replay()
    state, seed = replay.game, case.seeds[seat]
    limit = case.limits.move_time + case.limits.time_bank
    causes = {fault.move: fault.cause for fault in case.game.faults}
    answers, told, ending = list[int](), 0, ""

    def untold() -> Sequence[Round]:
        return state.ended[told:] if Notice.ROUNDS_ENDED in notices else ()

    for number, played in enumerate(replay, 1):
        if state.round.turn != seat:
            continue
        turn = Turn(_HANDLE, seed, limit, state.round, untold())
        print(encode([turn], (), notices, first=1 + len(answers)), end="", flush=True)
        told = len(state.ended)
        if played is None:
            ending = f"\nAt the last turn, move {number}, it {causes[number].message.rstrip('.')}."
            break
        answers.append(state.round.legal_moves.index(played))
        if number == until:
            break
    else:
        over = GameOver(_HANDLE, seed, seat, state.ranks, state.tokens, untold())
        print(encode((), [over], notices, first=0), end="", flush=True)
    settings = [f"{name}={shlex.quote(value)}" for name, value in variants.variables(bot.files)]
    how = " ".join([*settings, shlex.join(manifest_of(bot.files).command), "< turns.jsonl"])
    advice = (
        "It may be other people's code, so do not run it yourself: the turns are for its author."
        if is_strangers(bot)
        else f"To debug, add `> turns.jsonl` to this command, and run the bot in its folder: {how}"
    )
    _log.warning(
        printable(
            f"These are the turns of {case.game.seats[seat]}, in seat {seat} of game "
            f"{case.game.id}. It answered: {' '.join(map(str, answers)) or 'none'}.{ending}\n"
            + advice
        )
    )


def _turns(case: Case, seat: int, until: int | None) -> Rerun:
    """All that the seat was told, which is all that the bot's code is given."""
    names, replay = case.game.seats, case.game.replay()
    state, told, turns = replay.game, 0, []
    causes = {fault.move: fault.cause for fault in case.game.faults}
    seconds = case.limits.move_time + case.limits.time_bank

    def untold() -> list[RoundResult]:
        return [state.round_result(number, seat) for number in range(told, len(state.ended))]

    for number, move in enumerate(replay, 1):
        if state.round.turn != seat:
            continue
        view = state.round.view(seat)
        position = "\n  ".join([f"Move {number}:", *describe_view(view, names)])
        words = [describe_move(each, seat=seat, names=names) for each in view.legal_moves]
        played = _fault(causes[number]) if move is None else view.legal_moves.index(move)
        turns.append(StoredTurn(number, untold(), view, position, words, played))
        told = len(state.ended)
        if move is None or number == until:
            return Rerun(case.seeds[seat], seconds, turns, None)
    return Rerun(case.seeds[seat], seconds, turns, (untold(), state.result(seat)))


def _fault(cause: Cause) -> str:
    return f"{cause.message.rstrip('.')}. {_WARNINGS.get(cause.kind, '')}".strip()


def _check_move(game: StoredGame, seat: int, move: int) -> None:
    replay = game.replay()
    own = [number for number, _ in enumerate(replay, 1) if replay.game.round.turn == seat]
    if move not in own:
        nearest = sorted(sorted(own, key=lambda number: abs(number - move))[:3])
        cure = f"Its nearest are {', '.join(map(str, nearest))}." if nearest else "It had none."
        raise BadInput(f"Move {move} of game {game.id} was not {game.seats[seat]}'s. {cure}")


def _say(text: str) -> None:
    print(printable(text), flush=True)  # the bot's code may end this process at any moment


def _find(word: str, case: Case) -> tuple[Snapshot, Path | None]:
    """The version that played under the name `word`, or else the bot at that path."""
    played = {name: bot for name, bot in case.versions.items() if not bot.remote}
    path, values = variants.split(word, played)
    exists = os.path.exists(path)  # noqa: PTH110
    if version := played.get(word):
        if exists:
            _log.warning(
                "This is the version that played. For your files as they are, write ./%s", word
            )
        return version, None
    if exists or path in BUILT_IN:
        return find_bot(word, {}), Path(path) if exists else None
    if path in played:
        return variants.variant(played[path], values), None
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
    plain, _ = variants.split(name, ())
    varied = [seat for seat in case.seeds if variants.split(game.seats[seat], ())[0] == plain]
    faulted = [fault.seat for fault in game.faults if fault.seat in case.seeds]
    for candidates in (named, varied, faulted, list(case.seeds)):
        if len(candidates) == 1:
            return candidates[0]
    seats = ", ".join(f"{seat} ({game.seats[seat]})" for seat in case.seeds)
    raise BadInput(f"No bot called '{name}' played game {game.id}. Choose a --seat: {seats}.")
