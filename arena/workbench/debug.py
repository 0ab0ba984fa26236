"""Finds the game, seat and code for `arena bot debug`, and tells how the bot does this time."""

import bdb
import logging
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import monotonic

from sqlmodel import Session

from arena.builtins.bots import BUILT_IN
from arena.errors import BadInput, did_you_mean
from arena.intake import variants
from arena.intake.find import find_bot
from arena.intake.manifest import manifest_of
from arena.model import Cause, FaultKind, Limits, Snapshot, StoredGame
from arena.model.bots import Notice, Protocol
from arena.quantities import duration
from arena.referee.stdio_transport import encode
from arena.referee.transport import GameOver, Turn
from arena.replay.narration import describe_move, describe_view
from arena.store import bots, games, tournaments
from arena.text import counted, listed, printable
from arena.workbench.loading import check_python, from_the_bot, with_class
from arena_sdk import Bot
from arena_sdk._runtime import failures
from arena_sdk.bot import seated, set_deadline
from arena_sdk.rules import Round
from arena_sdk.rules.engine import Dealer, Game, why_illegal

_log = logging.getLogger(__name__)
_UNCONFINED = "Running %s in this process, outside the sandbox. Debug only code that you trust."
_HANDLE = 1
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
    _, table, _ = tournament.plan.locate(game.id - tournament.first_game)
    names = tournament.purpose.deck_names(tournament.plan, table)
    dealer = Dealer(tournament.seed, game.rules, names)
    seeds = {seat: dealer.bot_seed(game.deal, seat) for seat in range(len(game.seats))}
    return Case(game, seeds, tournament.settings.limits, bots.snapshots(session, seated))


def debug_bot(word: str, case: Case, seat: int | None, until: int | None) -> None:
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
    _log.warning(_UNCONFINED, printable(word))
    _say(f"Game {game.id}, as {game.seats[seat]} in seat {seat}.")

    def rerun(bot_class: type[Bot]) -> None:
        try:
            _rerun(bot_class, case, seat, until)
        except bdb.BdbQuit:
            pass
        except KeyboardInterrupt as error:
            _say(f"{failures.trace(from_the_bot(error))}Now it was interrupted.")
            raise
        except (Exception, SystemExit) as error:
            from_the_bot(error)
            _say(f"{failures.trace(error)}Now it {failures.raised(error).message}.")

    with_class(bot, source, rerun)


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
        over = GameOver(_HANDLE, seed, state.result(seat), untold())
        print(encode((), [over], notices, first=0), end="", flush=True)
    settings = [f"{name}={shlex.quote(value)}" for name, value in variants.variables(bot.files)]
    _log.warning(
        printable(
            f"These are the turns of {case.game.seats[seat]}, in seat {seat} of game "
            f"{case.game.id}. It answered: {' '.join(map(str, answers)) or 'none'}.{ending}\n"
            "To debug, add `> turns.jsonl` to this command, and run the bot in its folder: "
            + " ".join([*settings, shlex.join(manifest_of(bot.files).command), "< turns.jsonl"])
        )
    )


def _rerun(bot_class: type[Bot], case: Case, seat: int, until: int | None) -> None:
    """Calls the bot as the SDK does under the referee, but nothing interrupts it."""
    names, replay = case.game.seats, case.game.replay()
    bot, state, told = seated(bot_class, case.seeds[seat]), replay.game, 0
    causes = {fault.move: fault.cause for fault in case.game.faults}
    words = partial(describe_move, seat=seat, names=names)
    moves, parted = 0, list[int]()
    for number, played in enumerate(replay, 1):
        if state.round.turn != seat:
            continue
        view = state.round.view(seat)
        position = "\n  ".join([f"Move {number}:", *describe_view(view, names)])
        if last := played is None or number == until:
            _say_how_alike(moves, parted)
            then = f"played {words(played)}." if played else _fault(causes[number])
            _say(f"{position}\nIn the game, it {then}")
        started, move = monotonic(), None
        try:
            set_deadline(bot, started + case.limits.move_time + case.limits.time_bank)
            told = _tell_rounds(bot, state, seat, told)
            move = bot.play(view)
        finally:
            if not last and move not in view.legal_moves:
                _say(position)
        if move not in view.legal_moves:
            return _say(f"Now it {why_illegal(move, view.hand, view.legal_moves)}.")
        move = view.legal_moves[view.legal_moves.index(move)]
        if last:
            return _say(f"Now it plays {words(move)}, after {duration(monotonic() - started)}.")
        moves += 1
        if played and move != played:
            parted.append(number)
            _say(f"Move {number}: now {words(move)}; in the game, {words(played)}.")
    _say_how_alike(moves, parted)
    _tell_rounds(bot, state, seat, told)
    bot.game_over(state.result(seat))
    return _say("It reached the end of the game with no fault. To stop at a move, add --move N.")


def _tell_rounds(bot: Bot, game: Game, seat: int, told: int) -> int:
    for number in range(told, len(game.ended)):
        bot.round_over(game.round_result(number, seat))
    return len(game.ended)


def _fault(cause: Cause) -> str:
    return f"{cause.message.rstrip('.')}. {_WARNINGS.get(cause.kind, '')}".strip()


def _check_move(game: StoredGame, seat: int, move: int) -> None:
    replay = game.replay()
    own = [number for number, _ in enumerate(replay, 1) if replay.game.round.turn == seat]
    if move not in own:
        nearest = sorted(sorted(own, key=lambda number: abs(number - move))[:3])
        cure = f"Its nearest are {', '.join(map(str, nearest))}." if nearest else "It had none."
        raise BadInput(f"Move {move} of game {game.id} was not {game.seats[seat]}'s. {cure}")


def _say_how_alike(moves: int, parted: Sequence[int]) -> None:
    if parted:
        _say(
            f"It parts from the stored game at move {parted[0]}, and in {len(parted)} of "
            f"{counted(moves, 'move')}. Each turn is still the stored one. {_WHY_IT_PARTS}"
        )
    elif moves:
        _say(f"It made the same {counted(moves, 'move')} as in the game.")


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
