"""Workers that are processes on this machine. Each runs `local_process`."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from subprocess import PIPE, Popen
from typing import Any

from arena.errors import Failure
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult

_COMMAND = (sys.executable, "-P", "-m", "arena.tournament.workers.local_process")


@contextlib.contextmanager
def local_workers(size: int) -> Iterator[LocalWorkers]:
    """They, and their bots, end with the block."""
    with scratch_folder() as scratch, contextlib.closing(LocalWorkers(size, scratch)) as workers:
        yield workers
        workers.dismiss()


class LocalWorkers:
    def __init__(self, size: int, scratch: Path) -> None:
        self.size = size
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        self._threads = ThreadPoolExecutor(size)
        self._idle: SimpleQueue[Popen[bytes]] = SimpleQueue()
        # Linux shares the CPU out by session, and each bot has its own. With one share between
        # them, the workers would starve on a busy machine, and their clocks with them.
        self._processes = [
            Popen([*_COMMAND, scratch], stdin=PIPE, stdout=PIPE, start_new_session=True)
            for _ in range(size)
        ]
        for process in self._processes:
            self._idle.put(process)

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        if key not in self._admissions:
            self._admissions[key] = self._threads.submit(self._call, "admit", snapshot, limits)
        return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        return self._threads.submit(self._call, "play", unit)

    def dismiss(self) -> None:
        """Let the bots hear of their last games, unless there is work that nobody waits for."""
        if self._idle.qsize() == self.size:
            for process in self._processes:
                with contextlib.suppress(OSError):
                    _send(process, ("close",))
            for process in self._processes:
                process.wait()

    def close(self) -> None:
        for process in self._processes:
            if process.poll() is None and sys.platform != "win32":
                os.killpg(process.pid, signal.SIGKILL)  # with any package manager that it runs
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with contextlib.suppress(OSError), process:
                pass  # closes its pipes, and waits

    def _call(self, *call: object) -> Any:
        process = self._idle.get()
        assert process.stdout
        try:
            _send(process, call)
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise Failure("A worker process died. Is the machine out of memory?") from None
        finally:
            self._idle.put(process)
        if error:
            raise error
        return result


def _send(process: Popen[bytes], call: tuple[object, ...]) -> None:
    assert process.stdin
    pickle.dump(call, process.stdin)
    process.stdin.flush()
