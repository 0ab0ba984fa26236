"""Here `db`, and so `tournament`, are SQLite and PostgreSQL in turn."""

import contextlib
import functools
from types import SimpleNamespace

import pytest

from arena.store.database import open_database
from tests.postgres import postgres  # noqa: F401


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """What --db would be given, for a database with no tables yet."""
    if request.param == "sqlite":
        return str(tmp_path / "arena.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def workers(workers):
    """Real workers that play each unit only once, however many databases are given its games."""
    play = functools.cache(workers.play)
    return SimpleNamespace(size=1, admit=workers.admit, play=play, last_words=workers.last_words)


@pytest.fixture
def db(place):
    with contextlib.closing(open_database(place, writing=True)) as database:
        yield database
