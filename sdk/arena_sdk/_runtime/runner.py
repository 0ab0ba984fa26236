"""Turns in, answers out: one `Bot` instance a game, each stopped if its time runs out."""

import _thread
import math
import signal
import sys
import threading
from collections.abc import Sequence
from time import monotonic, thread_time

from arena_sdk._runtime import failures
from arena_sdk.bot import Bot, seated
from arena_sdk.rules import GameResult, RoundResult, View
from arena_sdk.v1 import referee_pb2 as pb

_INTERRUPT = getattr(signal, "SIGUSR2", signal.SIGTERM)
_HICCUP = 0.015  # a busy machine can add several milliseconds to the CPU time of any call
_READING_SECONDS = 0.001  # reading the CPU time takes as long as a quick move, so one reading lasts


class Runner:
    """Runs a bot's code for one stream. All but `interrupt` is called from one thread."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._bot_class = bot_class
        self.wants_round_results = bot_class.round_over is not Bot.round_over
        self._wants_game_results = bot_class.game_over is not Bot.game_over
        self._bots: dict[int, Bot] = {}
        self._forfeited: set[int] = set()
        self._running: int | None = None  # the turn that the bot's code is holding up
        self._expired: int | None = None
        self._read_at = self._cpu = -math.inf
        self._interruptible = threading.current_thread() is threading.main_thread()
        if self._interruptible:
            signal.signal(_INTERRUPT, self._on_signal)

    def answer(
        self,
        turn: int,
        game: int,
        seed: int,
        milliseconds: int,
        rounds_ended: Sequence[RoundResult],
        view: View,
    ) -> int | pb.Failure:
        """The index of the bot's move, or why it has none."""
        try:
            try:
                self._running = turn
                if self._running == self._expired:
                    raise failures.TimeUp
                limit = milliseconds / 1000
                started = monotonic()
                if started > self._read_at + _READING_SECONDS:
                    self._read_at, self._cpu = started, thread_time()
                deadline = started + limit
                bot = self._bots.get(game)
                if bot is None:
                    bot = self._bots[game] = seated(self._bot_class, seed)
                bot._deadline = deadline  # noqa: SLF001
                for ended in rounds_ended:
                    bot.round_over(ended)
                move = bot.play(view)
            finally:
                self._running = None
        except (Exception, failures.TimeUp) as error:
            self._forfeited.add(game)
            return failures.raised(error)
        # On an overloaded machine the referee sees too little of a turn to rule on it.
        if monotonic() > deadline and (computed := self._computed(started)) > max(limit, _HICCUP):
            self._forfeited.add(game)
            message = f"computed for {computed * 1000:.0f}ms, with a limit of {limit * 1000:.0f}ms"
            return pb.Failure(kind=pb.FAILURE_KIND_TIMEOUT, message=message)
        try:
            moves = view.legal_moves
            for index in range(len(moves)):
                if moves[index] is move:  # as it nearly always is, and comparing moves is slow
                    return index
            return moves.index(move)
        except Exception:  # not among them, or something that cannot even be compared
            self._forfeited.add(game)
            return failures.illegal(move, view)

    def end_game(
        self,
        next_turn: int | None,
        game: int,
        seed: int,
        rounds_ended: Sequence[RoundResult],
        result: GameResult,
    ) -> None:
        """Tell a game's bot how it ended, on the clock of `next_turn`, and drop it."""
        bot = self._bots.pop(game, None)
        if game in self._forfeited:
            self._forfeited.remove(game)
        elif self._wants_game_results or self.wants_round_results:
            try:
                try:
                    self._running = next_turn
                    if bot is None:
                        bot = seated(self._bot_class, seed)
                    for ended in rounds_ended:
                        bot.round_over(ended)
                    bot.game_over(result)
                finally:
                    self._running = None
            except (Exception, failures.TimeUp) as error:
                print(failures.trace(error), end="", file=sys.stderr)

    def interrupt(self, turn: int) -> None:
        """Stop whatever holds up `turn`."""
        self._expired = turn
        if not self._interruptible or self._running != turn:
            return
        main = threading.main_thread().ident
        if main is not None and hasattr(signal, "pthread_kill"):
            signal.pthread_kill(main, _INTERRUPT)  # a real signal also ends a sleep
        else:
            _thread.interrupt_main(_INTERRUPT)

    def _computed(self, since: float) -> float:
        """The least CPU time that this thread can have used."""
        return thread_time() - self._cpu - (since - self._read_at)

    def _on_signal(self, *_: object) -> None:
        if self._running is not None and self._running == self._expired:
            raise failures.TimeUp
