"""Workers that are processes on this machine. Each runs `local_process`."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from arena.errors import Failure
from arena.launch.machine import free_memory
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult

_COMMAND = (sys.executable, "-P", "-m", "arena.tournament.workers.local_process")
_MEMORY_A_WORKER = 2 << 30
# Each worker starts every bot for itself, and only tables on one worker share their messages. So
# two cores share a worker, unless a table has enough games to fill its own messages.
_GAMES_OF_A_LONG_TABLE = 2000


@contextlib.contextmanager
def local_workers(
    size: int, memory: int | None = None, sandbox: bool = False, games: int = 0
) -> Iterator[LocalWorkers]:
    """They, and their bots, end with the block. The bots share `size` cores and `memory` bytes."""
    memory = memory or free_memory()
    with (
        scratch_folder() as scratch,
        contextlib.closing(LocalWorkers(size, memory, scratch, games, sandbox)) as workers,
    ):
        yield workers
        workers.dismiss()


class LocalWorkers:
    def __init__(self, size: int, memory: int, scratch: Path, games: int, sandbox: bool) -> None:
        self.size = size
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        wanted = size if games >= _GAMES_OF_A_LONG_TABLE else math.ceil(size / 2)
        count = max(1, min(wanted, memory // _MEMORY_A_WORKER))
        self._workers = [
            _Worker(scratch, (size + number) // count, memory // count, sandbox)
            for number in range(count)
        ]

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        if key not in self._admissions:
            worker = min(self._workers, key=lambda worker: worker.load)
            self._admissions[key] = worker.call("admit", snapshot, limits)
        return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        """Of the less busy workers, it goes to one that has its bots running."""
        seats = {(bot.digest, unit.rotation) for bot in unit.entrants}
        least = min(worker.load for worker in self._workers)
        fit = [each for each in self._workers if each.load < (1 if least < 1 else 1.5 * least)]
        worker = min(fit, key=lambda each: (len(seats - each.seats), each.load))
        worker.seats |= seats
        return worker.call("play", unit)

    def last_words(self, seed: str) -> list[tuple[str, str]]:
        calls = [worker.call("dismiss", seed) for worker in self._workers]
        return [each for call in calls for each in call.result()]

    def dismiss(self) -> None:
        """Let the bots hear of their last games, unless there is work that nobody waits for."""
        if not any(worker.load for worker in self._workers):
            for worker in self._workers:
                worker.send("close", 0)
            for worker in self._workers:
                worker.process.wait()

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()


class _Worker:
    def __init__(self, scratch: Path, cores: int, memory: int, sandbox: bool) -> None:
        # Linux shares the CPU out by session, and each bot has its own. With one share between
        # them, the workers would starve on a busy machine, and their clocks with them.
        words = [*_COMMAND, str(scratch), str(cores), str(memory), str(int(sandbox))]
        self.process = Popen(words, stdin=PIPE, stdout=PIPE, start_new_session=True)
        self.seats: set[tuple[str, int]] = set()
        self._cores, self._numbers = cores, itertools.count(1)
        self._calls: dict[int, Future[Any]] = {}
        self._dead, self._sending = False, threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def load(self) -> float:
        return len(self._calls) / self._cores

    def call(self, method: str, *arguments: object) -> Future[Any]:
        def forget(_: object) -> None:
            del self._calls[number]
            if future.cancelled():
                self.send("cancel", number)

        number, future = next(self._numbers), Future[Any]()
        self._calls[number] = future
        future.add_done_callback(forget)
        self.send(method, number, *arguments)
        if self._dead:
            self._settle(number, None, _died())
        return future

    def send(self, *call: object) -> None:
        assert self.process.stdin
        with self._sending, contextlib.suppress(OSError, ValueError):  # the reader reports it
            pickle.dump(call, self.process.stdin)
            self.process.stdin.flush()

    def kill(self) -> None:
        if self.process.poll() is None and sys.platform != "win32":
            os.killpg(self.process.pid, signal.SIGKILL)  # with any package manager that it runs
        self.process.kill()
        self._reader.join()
        with contextlib.suppress(OSError), self.process:
            pass  # closes its pipes, and waits

    def _read(self) -> None:
        assert self.process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._settle(*pickle.load(self.process.stdout))
        self._dead = True
        for number in list(self._calls):
            self._settle(number, None, _died())

    def _settle(self, number: int, result: object, error: BaseException | None) -> None:
        with contextlib.suppress(KeyError, InvalidStateError):  # it was cancelled
            if error:
                self._calls[number].set_exception(error)
            else:
                self._calls[number].set_result(result)


def _died() -> Failure:
    return Failure("A worker process died. Is the machine out of memory?")
