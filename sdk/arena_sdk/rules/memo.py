"""A cache for the busiest paths, where `lru_cache` spends more time on its order than it saves."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")
_MOST = 1 << 14


class Memo(dict[K, V]):
    """`memo[key]` is `make(key)`, made once. It starts afresh when it is full."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST:
            self.clear()
        value = self[key] = self._make(key)
        return value
