"""How long a tree of processes has run, and has waited to. Only Linux tells."""

from __future__ import annotations

import contextlib
import os
from time import monotonic

import psutil

from arena.records import Usage

_RESCAN_SECONDS = 0.5


class Meter:
    def __init__(self, pid: int) -> None:
        self._root = pid
        self._pids: list[int] = []
        self._scanned = -_RESCAN_SECONDS
        self._threads: dict[str, tuple[int, int]] = {}
        self._running = self._waiting = 0

    def rescan(self) -> None:
        self._scanned = monotonic()
        with contextlib.suppress(psutil.Error):
            children = psutil.Process(self._root).children(recursive=True)
            self._pids = [self._root, *(child.pid for child in children)]

    def usage(self) -> Usage | None:
        if len(self._pids) < 2 or monotonic() - self._scanned > _RESCAN_SECONDS:
            self.rescan()
        threads, runnable = {}, False
        for pid in self._pids:
            with contextlib.suppress(OSError):  # it has just ended
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    folder = f"/proc/{pid}/task/{thread}"
                    running, waiting, _ = _read(f"{folder}/schedstat").split()
                    threads[thread] = (int(running), int(waiting))
                    runnable |= _read(f"{folder}/stat").rpartition(b") ")[2].startswith(b"R")
        if not threads:
            return None
        # Summed as steps, so that the totals do not fall when a thread ends.
        for thread, (ran, waited) in threads.items():
            ran_before, waited_before = self._threads.get(thread, (0, 0))
            self._running += ran - ran_before
            self._waiting += waited - waited_before
        self._threads = threads
        return Usage(self._running / 1e9, self._waiting / 1e9, runnable)


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1024)
    finally:
        os.close(descriptor)
