"""One launch of a bot."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from arena.bots.install import Program
from arena.bots.output import Output
from arena.bots.usage import Meter
from arena.errors import Failure
from arena.records import Cause, FaultKind, Limits, Usage
from arena.text import one_line

_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")))
_GRACE_SECONDS = 2
_SETTINGS = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # so that a bot which iterates over a set is reproducible
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "GRPC_VERBOSITY": "NONE",
}


class Process(asyncio.SubprocessProtocol):
    """A running bot and all its descendants."""

    _transport: asyncio.SubprocessTransport
    _meter: Meter

    def __init__(self, output: Output) -> None:
        self._output = output
        self._ended = asyncio.Event()

    @classmethod
    async def launch(
        cls, program: Program, limits: Limits, address: str, token: str, output: Output
    ) -> Process:
        environment = {**os.environ, **_SETTINGS, "ARENA_ADDRESS": address, "ARENA_TOKEN": token}
        process = cls(output)
        try:
            # No preexec_fn and no user: either can crash the child while gRPC is live.
            process._transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: process,
                *_KEEPER,
                *program.command,
                stderr=subprocess.STDOUT,
                cwd=program.folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(f"This machine could not start a process: {error}") from None
        process._meter = Meter(process._transport.get_pid())
        return process

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._output.add(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()

    def usage(self) -> Usage | None:
        return self._meter.usage()

    async def ended(self, within: float) -> bool:
        """Wait for it to end by itself, and say whether it did."""
        if within and not self._ended.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), within)
        return self._ended.is_set()

    async def kill(self) -> None:
        if lifeline := self._transport.get_pipe_transport(0):
            lifeline.close()
        if not await self.ended(_GRACE_SECONDS):
            with contextlib.suppress(OSError):
                os.killpg(self._transport.get_pid(), signal.SIGKILL)
        self._transport.close()

    def death(self) -> Cause:
        """Why it ended by itself."""
        status = self._transport.get_returncode() or 0
        number = status - 128 if status > 128 else -status
        if number in tuple(signal.Signals):
            message = f"was killed by {signal.Signals(number).name} ({signal.strsignal(number)})"
        else:
            message = f"exited with status {status}"
            if lines := self._output.last.strip().splitlines():
                message += f": {one_line(lines[-1], 300)}"
        return Cause(FaultKind.CRASH, message, self._output.last)
