"""A cache for the busiest paths, where a call through `functools` costs more than it saves."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")
_MOST = 1 << 14


def memo(make: Callable[[K], V]) -> Callable[[K], V]:
    """`make`, called once for each key. It starts afresh when it is full."""
    return _Made(make).__getitem__


class _Made(dict[K, V]):
    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST:
            self.clear()
        value = self[key] = self._make(key)
        return value
