"""Limits the work of reading one submission, which is done in our own process.

A few kilobytes of zip can hold zips of thousands of files, and each is looked at to find the bot.
So every step spends from one allowance, in bytes: about the memory or the time that it takes.
"""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from arena.model import CannotStart, reasons

MAX_WORK_BYTES = 1 << 30
ENTRY_BYTES = 1 << 10

_left: ContextVar[int | None] = ContextVar("left", default=None)


class _Spent(Exception):
    """It is no `CannotStart`, which a search for the bot would take for one bad file among many."""


@contextlib.contextmanager
def one_submission(most: int = MAX_WORK_BYTES) -> Iterator[None]:
    """Raises `CannotStart` if the block spends too much. A block inside another shares with it."""
    if _left.get() is not None:
        yield
        return
    token = _left.set(most := min(most, MAX_WORK_BYTES))
    try:
        yield
    except _Spent:
        raise CannotStart(reasons.TOO_MUCH_WORK(limit=most)) from None
    finally:
        _left.reset(token)


def spend(amount: int) -> None:
    """Outside `one_submission` this is free: a class's zip is not any one student's."""
    if (left := _left.get()) is not None:
        if amount > left:
            raise _Spent
        _left.set(left - amount)
