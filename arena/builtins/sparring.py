"""The built-ins' moves against people.

They are worked out one at a time, in one process of low priority. In the server's own process,
they would hold the interpreter's lock, which the referee needs.
"""

import asyncio
import contextlib
import os
import pickle
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen

from arena.builtins.bots import module_of
from arena.errors import Failure
from arena_sdk.rules import View

_COMMAND = (sys.executable, "-P", "-m", "arena.builtins.sparring_process")


class Sparring:
    """Its process starts with the first move, and ends with `close`, or with this process."""

    def __init__(self) -> None:
        self.process: Popen[bytes] | None = None
        # Moves queue here, so that they hold none of the threads that make pages.
        self._line = ThreadPoolExecutor(1, "sparring")

    async def choose(self, name: str, view: View) -> int:
        """The index of that built-in's move. After a `Failure`, the next call starts afresh."""
        question = pickle.dumps((module_of(name), name, view, secrets.randbits(64)))
        return await asyncio.wrap_future(self._line.submit(self._ask, question))

    def close(self) -> None:
        self._line.shutdown(wait=False, cancel_futures=True)
        if process := self.process:
            process.kill()
        self._line.shutdown()
        self._stop()

    def _ask(self, question: bytes) -> int:
        try:
            self.process = process = self.process or _start()
            assert process.stdin and process.stdout
            process.stdin.write(question)
            process.stdin.flush()
            return int(pickle.load(process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            self._stop()
            raise Failure("The built-in bots' process ended. Is memory short?") from None

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


def _start() -> Popen[bytes]:
    # Its own group keeps Ctrl-C from it. Its own session would undo its low priority on Linux.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return Popen(_COMMAND, stdin=PIPE, stdout=PIPE, env=environment, process_group=0)
