"""A local worker: calls on its launcher come pickled on standard input, and results go back."""

import contextlib
import gc
import os
import pickle
import shutil
import signal
import sys
import traceback
from concurrent.futures import Future
from pathlib import Path

from arena.launch.launcher import launching

_replies = sys.stdout.buffer


def main(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the arena decides when we stop
    sys.stdout = sys.stderr
    # Games in flight are many small objects without cycles: collecting them often finds nothing.
    gc.freeze()
    gc.set_threshold(200_000)
    with launching(scratch) as launcher:
        try:
            while (call := pickle.load(sys.stdin.buffer)) != ("close",):
                getattr(launcher, call[0])(*call[1:]).add_done_callback(_reply)
        except (EOFError, pickle.UnpicklingError):  # the arena was killed
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)  # each bot's keeper notices, and ends it
    os._exit(0)


def _reply(done: Future[object]) -> None:
    if error := done.exception():
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
    with contextlib.suppress(OSError):
        pickle.dump((None if error else done.result(), error), _replies)
        _replies.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
