"""What a bot prints: all of it is read, so that the bot never blocks, and a little is kept."""

from __future__ import annotations

from arena.quantities import size
from arena.text import printable

_KEPT = 16_000
_LAST = 4_000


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
