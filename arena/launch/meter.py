"""How long a bot's processes have run, and waited for a CPU or the disk, as Linux counts it."""

import contextlib
import os
import sys
import time

from arena.launch.sandbox.keeper import Tree, read_proc
from arena.referee.clock import Usage

_NANOSECONDS_A_TICK = 10_000_000  # /proc's unit
_CHILDRENS_TIMES = slice(13, 15)  # of the fields after a process's name


class Meter:
    """The first `wrappers` generations from `pid` are ours: bubblewrap and the keeper.

    They count only while the bot has no process of its own, as it starts and as it ends. Otherwise
    a keeper that waits for a CPU would make a sleeping bot look as if it did. `strangers` are the
    processes that were there before it.
    """

    def __init__(self, pid: int, strangers: set[int], wrappers: int) -> None:
        self._tree = Tree(pid, strangers)
        self._wrappers = wrappers
        self._waits: dict[str, int] = {}
        self._counted = self._running = self._waiting = 0

    def pids(self) -> list[int]:
        return list(self._tree.depths())

    def usage(self) -> Usage | None:
        if sys.platform != "linux":
            return None
        depths = self._tree.depths()
        own = [pid for pid, depth in depths.items() if depth >= self._wrappers]
        waits, states = {}, set()
        # The keeper inherits the bot's orphans, and so their time.
        ran = sum(_of_ended_children(pid) for pid in depths)
        for pid in own or depths:
            with contextlib.suppress(OSError, ValueError):  # it has just ended
                ran += time.clock_gettime_ns(_cpu_clock(pid))
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    if times := read_proc(f"{pid}/task/{thread}/schedstat").split():
                        waits[thread] = int(times[1])
                    states.update(_fields(f"{pid}/task/{thread}")[:1])
        if not waits:
            return None
        # Summed as steps, so that the totals do not fall when a thread or a process ends.
        self._waiting += sum(
            max(wait - self._waits.get(each, 0), 0) for each, wait in waits.items()
        )
        self._waits = waits
        self._running += max(ran - self._counted, 0)
        if not 0 < self._counted - ran <= 2 * _NANOSECONDS_A_TICK:  # which rounding gives back
            self._counted = ran
        return Usage(self._running / 1e9, self._waiting / 1e9, b"R" in states, b"D" in states)


def _cpu_clock(pid: int) -> int:
    """As clock_getcpuclockid gives it. It keeps the time of threads that have ended."""
    return ~pid << 3 | 2


def _of_ended_children(pid: int) -> int:
    return sum(map(int, _fields(str(pid))[_CHILDRENS_TIMES])) * _NANOSECONDS_A_TICK


def _fields(task: str) -> list[bytes]:
    return read_proc(f"{task}/stat").rpartition(b")")[2].split()
