"""How long a tree of processes has run, and has waited to. Only Linux tells."""

from __future__ import annotations

import contextlib
import os

from arena.launch.sandbox.keeper import Tree, read_proc
from arena.model.games import Usage


class Meter:
    """The first `wrappers` generations from `pid` are ours: bubblewrap and the keeper.

    They count only while the bot has no process of its own, as it starts and as it ends. Otherwise
    a keeper that waits for a CPU would make a sleeping bot look as if it did. `strangers` are the
    processes that were there before it.
    """

    def __init__(self, pid: int, strangers: set[int], wrappers: int) -> None:
        self._tree = Tree(pid, strangers)
        self._wrappers = wrappers
        self._threads: dict[str, tuple[int, int]] = {}
        self._running = self._waiting = 0

    def usage(self) -> Usage | None:
        depths = self._tree.depths()
        threads, runnable = {}, False
        for pid in [pid for pid, depth in depths.items() if depth >= self._wrappers] or depths:
            with contextlib.suppress(OSError, ValueError):  # it has just ended
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    folder = f"{pid}/task/{thread}"
                    if times := read_proc(f"{folder}/schedstat").split():
                        threads[thread] = (int(times[0]), int(times[1]))
                    state = read_proc(f"{folder}/stat").rpartition(b") ")[2]
                    runnable |= state.startswith(b"R")
        if not threads:
            return None
        # Summed as steps, so that the totals do not fall when a thread ends.
        for thread, (ran, waited) in threads.items():
            ran_before, waited_before = self._threads.get(thread, (0, 0))
            self._running += max(ran - ran_before, 0)
            self._waiting += max(waited - waited_before, 0)
        self._threads = threads
        return Usage(self._running / 1e9, self._waiting / 1e9, runnable)
