"""Opens the database that `--db` names, for the length of a command.

The rest of the store is slow to import, and some commands seldom need it, so it is imported late.
"""

from __future__ import annotations

import contextlib
from collections import UserDict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from arena.errors import Failure, NoDatabase
from arena.model import Snapshot
from arena.notes import note

if TYPE_CHECKING:
    from sqlmodel import Session

    from arena.store.database import Database

DEFAULT_DB = "arena.db"


@contextlib.contextmanager
def opened(place: str, *, writing: bool = False) -> Iterator[Database]:
    """Where there is no database, `writing` makes one. Otherwise the command is refused."""
    from arena.store.database import open_database

    with contextlib.closing(open_database(place, writing=writing)) as db:
        if db.new:
            note(f"Made a new database at {db.location}")
        try:
            yield db
        except Failure as error:
            error.db = place
            raise


@contextlib.contextmanager
def changing(place: str) -> Iterator[Session]:
    """One transaction on a database that exists."""
    with opened(place) as db, db.write() as session:
        yield session


@contextlib.contextmanager
def reading(place: str) -> Iterator[Session]:
    """Reads a database that exists. An empty listing of one that does not would mislead."""
    with opened(place) as db, db.read() as session:
        yield session


class BotsInStore(UserDict[str, Callable[[], Snapshot]]):
    """By name, a way to load each stored bot. It opens the database only if it is consulted."""

    def __init__(self, place: str) -> None:
        self._place = place

    @cached_property
    def data(self) -> dict[str, Callable[[], Snapshot]]:  # type: ignore[override]
        from arena.store import bots

        # A closed database connects again if one of the bots is loaded.
        with contextlib.suppress(NoDatabase), opened(self._place) as db:
            return bots.by_name(db)
        return {}
