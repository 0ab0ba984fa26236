"""Reads a bot's output in order, and at a small cost however much there is."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable

# A bot that prints without end costs us one gulp a pause, and waits for the rest on its own time.
_PAUSE_SECONDS = 0.005
_GULP_BYTES = 1 << 20
_SIP_BYTES = 1 << 16  # also what a pipe holds at first


class Reader(asyncio.Protocol):
    """Takes a subprocess's pipe over from asyncio, whose delivery is a turn of the loop late."""

    def __init__(self, pipe: asyncio.ReadTransport, keep: Callable[[bytes], None]) -> None:
        self._pipe, self._keep = pipe, keep
        self._widened = False
        self._original = pipe.get_protocol()
        pipe.set_protocol(self)

    def data_received(self, data: bytes) -> None:
        self._keep(data)
        if len(data) >= _SIP_BYTES // 2:
            self._widen()
            self.drain()
        self._pipe.pause_reading()
        asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._pipe.resume_reading)

    def connection_lost(self, exc: Exception | None) -> None:
        self._original.connection_lost(exc)

    def drain(self) -> None:
        """Take in what has been printed so far, without waiting for a pause to end."""
        if os.name == "posix" and not self._pipe.is_closing():
            with contextlib.suppress(BlockingIOError):
                for _ in range(_GULP_BYTES // _SIP_BYTES):
                    self._keep(os.read(self._pipe.get_extra_info("pipe").fileno(), _SIP_BYTES))

    def _widen(self) -> None:
        """Only for a bot that prints much: all of a user's pipes share one allowance."""
        if sys.platform == "linux" and not self._widened:
            import fcntl

            self._widened = True
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._pipe.get_extra_info("pipe"), fcntl.F_SETPIPE_SZ, _GULP_BYTES)
