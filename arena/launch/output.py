"""What a bot prints: all of it is read, so that the bot never blocks, and a little is kept."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable

from arena.quantities import size
from arena.text import printable

_KEPT = 16_000
_LAST = 4_000
# A bot that prints without end costs us one gulp a pause, and waits for the rest on its own time.
_PAUSE_SECONDS = 0.005
_GULP_BYTES = 1 << 20
_SIP_BYTES = 1 << 16  # also what a pipe holds at first


class Output:
    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._dropped = 0
        self._last = b""

    def add(self, data: bytes) -> None:
        room = _KEPT - len(self._head)
        self._head += data[:room]
        rest = data[room:]
        self._dropped += max(len(self._tail) + len(rest) - _KEPT, 0)
        self._tail = (self._tail + rest[-_KEPT:])[-_KEPT:]
        self._last = (self._last + data[-_LAST:])[-_LAST:]

    def take(self) -> str:
        """The start and the end of what was printed since the last call."""
        gap = f"\n[… {size(self._dropped)} left out …]\n" if self._dropped else ""
        data = self._head + gap.encode() + self._tail
        self._head, self._tail, self._dropped = b"", b"", 0
        return _text(data)

    @property
    def last(self) -> str:
        return _text(self._last)


def _text(data: bytes) -> str:
    return printable(data.decode(errors="backslashreplace"))


class PipeReader(asyncio.Protocol):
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
