"""Rations exports. Each replays a whole tournament, on the cores that the ladder needs."""

import math
import threading
from time import monotonic

GAMES_A_MINUTE = 40_000
"""For one address. All addresses together have `SHARES` times as many."""
SHARES = 3
LEAST_GAMES = 1000
"""What the smallest export counts as."""


class TooOften(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many exports were asked for. Try again in {seconds}s.")
        self.seconds = seconds


class Rations:
    """Games are a debt that time pays off. An export may begin while less than a minute is owed.

    One that has begun is never cut short, so a tournament of any size can be had.
    """

    def __init__(self) -> None:
        self._paid_at: dict[str | None, float] = {}
        self._lock = threading.RLock()

    def admit(self, address: str) -> None:
        """Raises `TooOften`, or charges for the first `LEAST_GAMES`."""
        with self._lock:
            now = monotonic()
            self._paid_at = {who: when for who, when in self._paid_at.items() if when > now}
            wait = max(self._paid_at.get(who, now) for who in (address, None)) - now - 60
            if wait >= 0:
                raise TooOften(math.floor(wait) + 1)
            self.charge(address, LEAST_GAMES)

    def charge(self, address: str, games: int) -> None:
        with self._lock:
            now, seconds = monotonic(), 60 * games / GAMES_A_MINUTE
            for who, owed in ((address, seconds), (None, seconds / SHARES)):
                self._paid_at[who] = max(now, self._paid_at.get(who, now)) + owed
