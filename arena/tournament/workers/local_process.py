"""What runs in a local worker process. Its imports are late, so that only workers load gRPC."""

from __future__ import annotations

import gc
import multiprocessing
import multiprocessing.util
import os
import shutil
import signal
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import CannotStart
from arena.launch.build.install import Program
from arena.model.games import Limits, Unit, UnitResult

if TYPE_CHECKING:
    from arena.launch.launcher import Host

_host: Host


def start(scratch: Path) -> None:
    global _host
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the arena decides when we stop
    if hasattr(os, "setsid"):
        # Linux shares the CPU out by session, and each bot has its own. With one share between
        # them, the workers would starve on a busy machine, and their clocks with them.
        os.setsid()
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from arena.launch.launcher import Host, on_referee_thread

    _host = Host()
    on_referee_thread(_host.open(scratch)).result()
    multiprocessing.util.Finalize(
        None, lambda: on_referee_thread(_host.close()).result(), exitpriority=0
    )
    # Games in flight are many small objects without cycles: collecting them often finds nothing.
    gc.freeze()
    gc.set_threshold(200_000)


def try_start(program: Program, limits: Limits) -> CannotStart | None:
    from arena.launch.launcher import on_referee_thread

    return on_referee_thread(_host.try_start(program, limits)).result()


def play(unit: Unit, programs: Mapping[str, Program]) -> UnitResult:
    from arena.launch.launcher import on_referee_thread

    return on_referee_thread(_host.play(unit, programs)).result()


def _end_with_parent(scratch: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)  # each bot's keeper notices, and ends it
