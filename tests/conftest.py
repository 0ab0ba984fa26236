import contextlib
import gc
import hashlib
import itertools
import json
import os
from collections import defaultdict
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import settings
from sqlalchemy import Engine, event

from arena.export.write import export_lines
from arena.intake.find import find_field
from arena.model import schedule
from arena.standings.ranking import ladder_standings, tournament_document, tournament_standings
from arena.store import bots, games, tournaments
from arena.store.database import open_database
from arena.tournament import run
from arena.tournament.workers.local import local_workers
from tests.support import Arena, configured

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# numpy reads this as it loads. Its threads would only spin on the cores that other tests are using.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """The tests' modules last to the end, so the garbage collector need not go through them."""
    gc.freeze()
    gc.set_threshold(20_000)


class CompiledStatements(dict):
    """SQLAlchemy's keys start with an engine's own dialect, and every command makes an engine."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


@pytest.fixture(scope="session", autouse=True)
def each_statement_is_compiled_once_for_sqlite():
    shared = CompiledStatements()

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        if connection.dialect.name == "sqlite":
            connection.execution_options(compiled_cache=shared)


@pytest.fixture(scope="session", autouse=True)
def same_luck_in_every_run():
    """The seeds that the arena draws in this process follow from the test's name.

    A command in a process of its own still draws at random, so give it `--seed`.
    """
    drawn = defaultdict(itertools.count)

    def token_hex(size):
        test = os.environ["PYTEST_CURRENT_TEST"]
        return hashlib.shake_128(ascii((test, next(drawn[test]))).encode()).hexdigest(size)

    with mock.patch.object(schedule, "secrets", SimpleNamespace(token_hex=token_hex)):
        yield


@pytest.fixture
def arena(tmp_path):
    return Arena(tmp_path)


@pytest.fixture(scope="session")
def workers():
    """Shared, so that the built-in bots stay warm from test to test."""
    with local_workers(1) as pool:
        yield pool


@pytest.fixture
def db(tmp_path):
    with contextlib.closing(open_database(str(tmp_path / "arena.db"), writing=True)) as database:
        yield database


class Tournaments:
    """Real tournaments, without the second or two that starting the command takes."""

    def __init__(self, db, workers, seed="a test"):
        self.db, self.workers, self.seed = db, workers, seed

    def create(self, *words, seed=None, **flags):
        field = find_field([str(word) for word in words], bots.by_name(self.db))
        return run.create(self.db, field, configured(**flags), self.workers, seed=seed or self.seed)

    def __call__(self, *words, **flags):
        """Takes the command's bots and flags, and returns its JSON."""
        number = self.create(*words, **flags)
        run.play(self.db, number, self.workers, sandbox=configured(**flags).limits.sandbox)
        with self.db.read() as session:
            stored = tournaments.load(session, number)
            document = tournament_document(stored, tournament_standings(session, stored))
        return document.model_dump(mode="json")

    def export(self, number):
        with self.db.read() as session:
            return list(map(json.loads, export_lines(session, tournaments.load(session, number))))

    def games(self, **filters):
        with self.db.read() as session:
            return list(games.find(session, **filters))

    def log(self, name):
        with self.db.read() as session:
            return bots.latest_log(session, name, None)[1]

    def ladder(self, **rules):
        with self.db.read() as session:
            return ladder_standings(session, **rules)[0].model_dump(mode="json")


@pytest.fixture
def tournament(db, workers, request):
    """It shares its database with the `arena` fixture.

    Each test has a seed of its own, since a warm process may not meet a deal again.
    """
    return Tournaments(db, workers, ascii(request.node.name))
