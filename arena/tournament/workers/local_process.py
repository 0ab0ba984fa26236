"""A local worker: calls on its launcher come pickled on standard input, and results go back."""

import contextlib
import gc
import os
import pickle
import shutil
import signal
import sys
import traceback
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from arena.importing import importing
from arena.launch import probe


def prepare(sandbox: bool) -> tuple[int, ...]:
    """Start the sandbox's template, and meanwhile import the rest. Returns its descriptors."""
    template = probe.warm_up() if sandbox else ()
    with importing():
        import_module("arena.launch.launcher")
    return template


def take_over(kept: Collection[int], *settings: Any) -> NoReturn:
    """Be the worker, in a fork of the arena that would otherwise go on to start one.

    Of the arena's descriptors, it has only those `kept`. The `settings` are for `main`.
    """
    try:
        gc.freeze()  # or the arena's dead objects might close descriptors that are ours by then
        for descriptor in {int(each.name) for each in Path("/proc/self/fd").iterdir()}:
            if descriptor > 2 and descriptor not in kept:
                os.closerange(descriptor, descriptor + 1)  # the listing's own is closed already
        main(*settings)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def main(scratch: Path, sandbox: bool, cores: int, memory: int) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the arena decides when we stop
    requests, replies, sys.stdout = os.fdopen(0, "rb"), os.fdopen(1, "wb"), sys.stderr
    prepare(sandbox)
    from arena.launch.launcher import launching

    # Games in flight are many small objects without cycles, so the collector can run seldom.
    gc.set_threshold(200_000)
    calls: dict[int, Future[object]] = {}
    writer = ThreadPoolExecutor(1)  # or a full pipe would stop the referee's clocks

    def ended(number: int, done: Future[object]) -> None:
        del calls[number]
        if not done.cancelled():
            writer.submit(_reply, replies, number, done)

    with launching(scratch, cores=cores, memory=memory) as launcher:
        try:
            while (call := pickle.load(requests))[0] != "close":
                method, number, *arguments = call
                if method != "cancel":
                    future = calls[number] = getattr(launcher, method)(*arguments)
                    future.add_done_callback(partial(ended, number))
                elif running := calls.get(number):
                    running.cancel()
        except (EOFError, pickle.UnpicklingError):  # the arena was killed
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)  # each bot's keeper notices, and ends it
    os._exit(0)


def _reply(replies: BinaryIO, number: int, done: Future[object]) -> None:
    if error := done.exception():
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
    with contextlib.suppress(OSError):
        pickle.dump((number, None if error else done.result(), error), replies)
        replies.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), bool(int(sys.argv[2])), int(sys.argv[3]), int(sys.argv[4]))
