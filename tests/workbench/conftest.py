import contextlib
from unittest import mock

import pytest

from arena.tournament.workers.local import local_workers


@pytest.fixture(scope="session")
def workers():
    """One, as in `arena bot check`: with two, each would launch every bot."""
    with local_workers(1) as pool:
        yield pool


@pytest.fixture
def warm(workers, monkeypatch):
    """`check` and `compare` use the workers that are running already."""
    for opener in ("arena.cli.render.comparison.open_workers", "arena.tournament.workers.local.local_workers"):
        monkeypatch.setattr(opener, lambda _: contextlib.nullcontext(workers))


@pytest.fixture(scope="module", autouse=True)
def short_checks():
    """Every block at every table, but a shorter last one: 17 games a table, in place of 73."""
    with mock.patch("arena.workbench.check._BLOCKS", (range(1), range(1, 9), range(9, 17))):
        yield
