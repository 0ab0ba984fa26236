"""Workers that are processes on this machine. Each runs `local_process`."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import psutil

from arena.errors import Failure
from arena.launch.machine import free_memory
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult
from arena.tournament.workers import local_process

_COMMAND = (sys.executable, "-P", "-m", local_process.__name__)
_MEMORY_A_WORKER = 2 << 30
_GAMES_A_START = 1200  # a further process costs its launch, and splits its bot's batches
_ANY_LIMITS = Limits(sandbox=False)


@contextlib.contextmanager
def local_workers(
    size: int, memory: int | None = None, limits: Limits = _ANY_LIMITS
) -> Iterator[LocalWorkers]:
    """They, and their bots, end with the block. The bots share `size` cores and `memory` bytes."""
    memory = memory or free_memory()
    with (
        scratch_folder() as scratch,
        contextlib.closing(LocalWorkers(size, memory, scratch, limits)) as workers,
    ):
        yield workers
        workers.dismiss()


class LocalWorkers:
    """A worker for each core, with a referee, and processes of its own for the bots at its tables.

    Each has room for two bots at their cap, so where memory is short a worker has several cores.
    """

    def __init__(self, size: int, memory: int, scratch: Path, limits: Limits) -> None:
        self.size = size
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        count = max(1, min(size, memory // max(_MEMORY_A_WORKER, 2 * limits.memory)))
        sandbox = limits.sandbox is not False
        shares = [(size + number) // count for number in range(count)]
        # All are started before any is listened to, since that takes a thread.
        start = _starter(sandbox)
        started = [start(scratch, cores, memory // count) for cores in shares]
        self._workers = list(map(_Worker, started, shares))

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        if key not in self._admissions:
            worker = min(self._workers, key=lambda worker: worker.load)
            worker.roll.processes[snapshot.digest] = 1
            self._admissions[key] = worker.call("admit", snapshot, limits)
        return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        """Of the less busy workers, it goes to the one with the least to play, and to start."""

        def burden(worker: _Worker) -> float:
            starts = worker.roll.lacking(unit).total()
            return worker.load * len(unit.deals) + starts * _GAMES_A_START

        for worker in self._workers:
            worker.roll.turn_to(unit)
        least = min(worker.load for worker in self._workers)
        fit = [each for each in self._workers if each.load < (1 if least < 1 else 2 * least)]
        worker = min(fit, key=burden)
        worker.roll.add(unit)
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


def _starter(sandbox: bool) -> Callable[[Path, int, int], Popen[bytes]]:
    """Copies of this process share its imports and template, but are safe only before threads."""
    alone = psutil.Process().num_threads() == 1 and "grpc" not in sys.modules
    kept = local_process.prepare(sandbox) if sys.platform == "linux" and alone else None

    def start(scratch: Path, cores: int, memory: int) -> Popen[bytes]:
        as_a_copy = partial(local_process.take_over, kept or (), scratch, sandbox, cores, memory)
        return Popen(
            [*_COMMAND, str(scratch), str(int(sandbox)), str(cores), str(memory)],
            preexec_fn=None if kept is None else as_a_copy,
            restore_signals=False,
            stdin=PIPE,
            stdout=PIPE,
            # Linux shares the CPU out by session, and each bot has its own. With one share between
            # them, the workers would starve on a busy machine, and their clocks with them.
            start_new_session=True,
        )

    return start


class _Roll:
    """A reckoning of one worker's `processes` for each bot. No process may see a deal twice."""

    def __init__(self) -> None:
        self.processes: Counter[str] = Counter()
        self._dealt: Counter[tuple[str, int]] = Counter()
        self._shift: object = None

    def turn_to(self, unit: Unit) -> None:
        """A new shift, or a new tournament, has its own deals. Its pool ends spent processes."""
        if self._shift != (unit.seed, unit.shift):
            self._shift, self.processes = (unit.seed, unit.shift), Counter(set(self.processes))
            self._dealt.clear()

    def lacking(self, unit: Unit) -> Counter[str]:
        needed = Counter(bot.digest for bot in unit.entrants)
        for digest in needed:
            needed[digest] += self._dealt[digest, unit.decks]
        return needed - self.processes

    def add(self, unit: Unit) -> None:
        self.processes += self.lacking(unit)
        for bot in unit.entrants:
            self._dealt[bot.digest, unit.decks] += bot.name not in unit.references


class _Worker:
    def __init__(self, process: Popen[bytes], cores: int) -> None:
        self.process, self.cores, self.roll = process, cores, _Roll()
        self._numbers = itertools.count(1)
        self._calls: dict[int, Future[Any]] = {}
        self._dead, self._sending = False, threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def load(self) -> float:
        return len(self._calls) / self.cores

    def call(self, method: str, *arguments: object) -> Future[Any]:
        def forget(done: Future[Any]) -> None:  # naming `future` would keep its games, in a cycle
            del self._calls[number]
            if done.cancelled():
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
