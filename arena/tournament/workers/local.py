"""Who plays the units: the interface, and a pool of processes on this machine."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from arena.errors import CannotStart, Failure
from arena.launch.build.install import Program, install
from arena.model.games import Limits, Snapshot, Unit, UnitResult
from arena.tournament.workers import local_process

_LONGEST_SOCKET_FOLDER = 70  # a unix socket's whole path must fit in about 104 bytes


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many units can be played at once."""

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        """Make a bot ready to play, and start it once. The result is why it cannot."""

    def play(self, unit: Unit) -> Future[UnitResult]:
        """Play a unit, all of whose bots were admitted."""


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder for installed bots and for sockets."""
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_SOCKET_FOLDER
    try:
        folder = Path(tempfile.mkdtemp(prefix="arena-", dir=None if fits else "/tmp"))
    except OSError as error:
        raise Failure(f"Cannot make a temporary folder: {error}. Check TMPDIR.") from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def local_workers(size: int) -> Iterator[LocalWorkers]:
    """`size` worker processes. They, and their bots, end with the block."""
    with scratch_folder() as scratch:
        workers = LocalWorkers(size, scratch)
        try:
            yield workers
            workers.close()
        except BaseException:
            workers.kill()
            raise


class LocalWorkers:
    def __init__(self, size: int, scratch: Path) -> None:
        self.size = size
        self._scratch = scratch
        self._programs: dict[str, Program] = {}
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        self._playing: set[Future[UnitResult]] = set()
        context = multiprocessing.get_context("spawn")  # forked children hang in gRPC
        self._pool = ProcessPoolExecutor(size, context, local_process.start, (scratch,))
        self._installers = ThreadPoolExecutor(size)
        others = set(multiprocessing.active_children())
        with _deaf_to_ctrl_c():
            for _ in range(size):
                self._pool.submit(int)  # start them now, while the caller gets ready
        self._processes = set(multiprocessing.active_children()) - others

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        if key not in self._admissions:
            self._admissions[key] = self._installers.submit(self._admit, snapshot, limits)
        return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        programs = {entrant.digest: self._programs[entrant.digest] for entrant in unit.entrants}
        future = self._pool.submit(local_process.play, unit, programs)
        self._playing.add(future)
        future.add_done_callback(self._playing.discard)
        return future

    def close(self) -> None:
        if self._playing:  # nobody is waiting for these
            self.kill()
        self._installers.shutdown()
        self._pool.shutdown()

    def kill(self) -> None:
        self._installers.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        # A worker killed halfway through sending a result leaves the pool waiting for the rest
        # for as long as our own end of that pipe is open.
        with contextlib.suppress(AttributeError):
            self._pool._result_queue._writer.close()  # type: ignore[attr-defined]
        self._pool.shutdown()

    def _admit(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        try:
            program = install(snapshot, self._scratch / "bots", limits)
        except CannotStart as error:
            return error
        except OSError as error:
            raise Failure(f"Cannot lay out a bot in {self._scratch}: {error.strerror}.") from None
        self._programs[snapshot.digest] = program
        return self._pool.submit(local_process.try_start, program, limits).result()


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started within inherit the mask, so print no traceback if it comes early."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
