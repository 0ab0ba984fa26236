import contextlib

import pytest
from fastapi.testclient import TestClient

from arena.store.database import open_database
from arena.web.app import create_app
from tests.direct import direct_workers  # noqa: F401
from tests.web.competition import Competition


@pytest.fixture(scope="session")
def competition(tmp_path_factory, workers):
    """Played once, and only read after that."""
    folder = tmp_path_factory.mktemp("competition")
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        yield Competition(db, folder, workers).play()


@pytest.fixture(scope="session")
def client(competition):
    with TestClient(create_app(competition.db)) as made:
        yield made
