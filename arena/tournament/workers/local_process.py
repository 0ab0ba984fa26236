"""A local worker: calls on its launcher come pickled on standard input, and results go back."""

import contextlib
import gc
import os
import pickle
import shutil
import signal
import sys
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from arena.launch import probe
from arena.launch.launcher import launching

_replies = sys.stdout.buffer


def main(scratch: Path, cores: int, memory: int, sandbox: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the arena decides when we stop
    sys.stdout = sys.stderr
    if sandbox:
        probe.warm_up()
    # Games in flight are many small objects without cycles, so the collector can run seldom.
    gc.freeze()
    gc.set_threshold(200_000)
    calls: dict[int, Future[object]] = {}
    writer = ThreadPoolExecutor(1)  # or a full pipe would stop the referee's clocks

    def ended(number: int, done: Future[object]) -> None:
        del calls[number]
        if not done.cancelled():
            writer.submit(_reply, number, done)

    with launching(scratch, cores=cores, memory=memory) as launcher:
        try:
            while (call := pickle.load(sys.stdin.buffer))[0] != "close":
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


def _reply(number: int, done: Future[object]) -> None:
    if error := done.exception():
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
    with contextlib.suppress(OSError):
        pickle.dump((number, None if error else done.result(), error), _replies)
        _replies.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
