"""Limits how often a visitor may do a thing. Raise `TooOften` from any route, for a 429."""

import math
import threading
import time
from collections.abc import Iterator
from itertools import islice
from time import monotonic

import limits

from arena.export.write import export_lines
from arena.store.database import Database
from arena.web.queries import public

GAMES_A_MINUTE = 40_000
"""For one address. All addresses together have `SHARES` times as many."""
SHARES = 3
LEAST_GAMES = 1000
"""What the smallest export counts as."""
_LINES_AT_ONCE = 200


class TooOften(Exception):
    def __init__(self, things: str, seconds: int) -> None:
        super().__init__(f"There have been too many {things}. Try again in {seconds}s.")
        self.seconds = seconds


class RateLimit:
    """So many `things` for each address, at a `rate` such as "10/minute"."""

    def __init__(self, rate: str, things: str) -> None:
        self._rate, self._things = limits.parse(rate), things
        self._counts = limits.strategies.MovingWindowRateLimiter(limits.storage.MemoryStorage())

    def count(self, address: str) -> None:
        """Raises `TooOften` if that is one too many."""
        if not self._counts.hit(self._rate, address):
            free_at = self._counts.get_window_stats(self._rate, address).reset_time
            raise TooOften(self._things, max(1, math.ceil(free_at - time.time())))


class Rations:
    """Of exports, since each replays a whole tournament on the cores that the ladder needs.

    Games are a debt that time pays off. An export may begin while less than a minute is owed.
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
                raise TooOften("exports", math.floor(wait) + 1)
            self.charge(address, LEAST_GAMES)

    def charge(self, address: str, games: int) -> None:
        with self._lock:
            now, seconds = monotonic(), 60 * games / GAMES_A_MINUTE
            for who, owed in ((address, seconds), (None, seconds / SHARES)):
                self._paid_at[who] = max(now, self._paid_at.get(who, now)) + owed


def rationed_export(db: Database, rations: Rations, address: str, number: int) -> Iterator[str]:
    """A tournament's export, in pieces. Raises `TooOften` at once, or not at all."""
    rations.admit(address)

    def pieces() -> Iterator[str]:
        with db.read() as session:
            lines = export_lines(session, public.tournament(session, number))
            sent = 0
            while some := list(islice(lines, _LINES_AT_ONCE)):
                if (sent := sent + len(some)) > LEAST_GAMES:
                    rations.charge(address, len(some))
                yield "\n".join(some) + "\n"

    return pieces()
