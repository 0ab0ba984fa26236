"""Workers that call a bot's class in this process, under the real referee.

They are for tests of what is done with games, where no process is the point.
"""

import contextlib
import sys
from concurrent.futures import Future
from types import ModuleType
from unittest import mock

import pytest

import arena_sdk
from arena.launch.threads import on_referee_thread
from arena.model import CannotStart, Cause, FaultKind, reasons
from arena.model.reasons import quoted
from arena.referee.transport import Answers, Contestant, Transport
from arena.referee.unit import Referee
from arena_sdk._runtime import failures, loader
from arena_sdk.bot import seated


class DirectTransport(Transport):
    concurrency, timed = 512, False

    def __init__(self, bot_class):
        self._class, self._bots = bot_class, {}

    def send(self, turns, ended):
        if turns:
            self.hear(Answers([self._answer(turn) for turn in turns]))

    def _answer(self, turn):
        if turn.game not in self._bots:
            self._bots[turn.game] = seated(self._class, turn.seed)
        view = turn.round.view(turn.round.turn)
        try:
            move = self._bots[turn.game].play(view)
        except Exception as error:
            failure = failures.raised(error)
            return Cause(quoted(FaultKind.ERROR, failure.message), failure.detail)
        if move in view.legal_moves:
            return view.legal_moves.index(move)
        return Cause(quoted(FaultKind.ILLEGAL, failures.illegal(move, view).message))


class DirectWorkers:
    """Each bot is one file, with one class, and hears nothing of how rounds and games end."""

    size = 1

    def __init__(self):
        self._classes = {}

    def admit(self, snapshot, limits):
        ((path, source),) = snapshot.files.items()
        module = sys.modules["direct_bot"] = ModuleType("direct_bot")
        try:
            with mock.patch.object(arena_sdk, "run"), contextlib.redirect_stdout(None):
                loader.execute(source, path, module)
        except (Exception, SystemExit) as error:
            how = reasons.EXITED_SAYING(status=1, last_line=repr(error))
            return _done(CannotStart(reasons.NOT_STARTED(how=how)))
        self._classes[snapshot.digest] = next(
            each
            for each in vars(module).values()
            if getattr(each, "__base__", None) is arena_sdk.Bot
        )
        return _done(None)

    def play(self, unit):
        players = [Contestant(DirectTransport(self._classes[bot.digest])) for bot in unit.entrants]
        with contextlib.redirect_stdout(None):
            return _done(on_referee_thread(Referee().play(unit, players)).result())

    def last_words(self, seed):
        return []


def _done(result):
    future = Future()
    future.set_result(result)
    return future


@pytest.fixture(scope="session", name="workers")
def direct_workers():
    """Import it into a test module, and that module launches no bot."""
    return DirectWorkers()
