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
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from time import monotonic
from typing import Any

import psutil

from arena.errors import Failure
from arena.launch.machine import free_memory
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult
from arena.tournament.workers import local_process

_COMMAND = (sys.executable, "-P", "-m", local_process.__name__)
_MEMORY_A_WORKER = 2 << 30
_BUSY_PERCENT, _WATCH_SECONDS = 85, 0.3
_LONG_UNIT = 200  # so many games repay starting their bots again, on another worker


@contextlib.contextmanager
def local_workers(
    size: int, memory: int | None = None, sandbox: bool = False
) -> Iterator[LocalWorkers]:
    """They, and their bots, end with the block. The bots share `size` cores and `memory` bytes."""
    memory = memory or free_memory()
    with (
        scratch_folder() as scratch,
        contextlib.closing(LocalWorkers(size, memory, scratch, sandbox)) as workers,
    ):
        yield workers
        workers.dismiss()


class LocalWorkers:
    """Each worker has a referee, and processes of its own for the bots at its tables.

    Only tables on one worker share their messages, so there is a worker for every two cores at
    first. If the bots are so quick that they wait for their referees, more workers are started.
    """

    def __init__(self, size: int, memory: int, scratch: Path, sandbox: bool) -> None:
        self.size = size
        self._memory, self._scratch, self._sandbox = memory, scratch, sandbox
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        self._most = max(1, min(size, memory // _MEMORY_A_WORKER))
        self._watched_since: float | None = None
        self._workers: list[_Worker] = []
        self._grow_to(math.ceil(size / 2))

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        if key not in self._admissions:
            worker = min(self._workers, key=lambda worker: worker.load)
            self._admissions[key] = worker.call("admit", snapshot, limits)
        return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        """Of the less busy workers, it goes to one that has its bots running."""
        if len(unit.deals) >= _LONG_UNIT and self._referees_are_busy():
            self._grow_to(2 * len(self._workers))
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

    def _referees_are_busy(self) -> bool:
        """Whether they have had next to no rest since they were last looked at."""
        now, since = monotonic(), self._watched_since
        if len(self._workers) == self._most or (since and now < since + _WATCH_SECONDS):
            return False
        self._watched_since = now
        return min([worker.cpu_percent() for worker in self._workers]) >= _BUSY_PERCENT

    def _grow_to(self, wanted: int) -> None:
        count = min(wanted, self._most)
        # All are started before any is listened to, since that takes a thread.
        new = [_start(self._scratch, self._sandbox) for _ in range(count - len(self._workers))]
        self._workers += map(_Worker, new)
        for number, worker in enumerate(self._workers):
            worker.cores = (self.size + number) // count
            worker.send("share", 0, worker.cores, self._memory // count)


def _start(scratch: Path, sandbox: bool) -> Popen[bytes]:
    """A copy of this process saves most of a worker's imports, but is safe only before threads."""
    alone = psutil.Process().num_threads() == 1 and "grpc" not in sys.modules
    as_a_copy = partial(local_process.take_over, scratch, sandbox)
    return Popen(
        [*_COMMAND, str(scratch), str(int(sandbox))],
        preexec_fn=as_a_copy if sys.platform == "linux" and alone else None,
        restore_signals=False,
        stdin=PIPE,
        stdout=PIPE,
        # Linux shares the CPU out by session, and each bot has its own. With one share between
        # them, the workers would starve on a busy machine, and their clocks with them.
        start_new_session=True,
    )


class _Worker:
    def __init__(self, process: Popen[bytes]) -> None:
        self.process, self.cores = process, 1
        self.seats: set[tuple[str, int]] = set()
        self._numbers, self._watched = itertools.count(1), psutil.Process(process.pid)
        self._calls: dict[int, Future[Any]] = {}
        self._dead, self._sending = False, threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def load(self) -> float:
        return len(self._calls) / self.cores

    def cpu_percent(self) -> float:
        """Of one core, since the last call. The first gives 0."""
        try:
            return self._watched.cpu_percent()
        except psutil.Error:  # the reader reports its end
            return 0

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
