"""The commands that messages suggest, ready to be pasted into a shell."""

import os
import shlex

from arena.errors import Failure
from arena.store.opening import DEFAULT_DB


def command(*words: object, db: str = "") -> str:
    """An `arena` command that finds the same database."""
    if db and db != (os.environ.get("ARENA_DB") or DEFAULT_DB):
        from arena.store.database import without_password

        words += ("--db", without_password(db) if "://" in db else db)
    return shlex.join(["arena", *map(str, words)])


def with_suggestion(error: Failure) -> str:
    """The message of `error` for a person at a terminal."""
    if not error.suggested:
        return str(error)
    lead, *words = error.suggested
    return f"{error} {lead}: {command(*words, db=error.db)}"
