import contextlib
from unittest import mock

import pytest


@pytest.fixture
def warm(workers, monkeypatch):
    """`check` and `compare` use the workers that are running already."""
    for opener in ("workbench.comparing.open_workers", "workbench.check.launching"):
        monkeypatch.setattr(f"arena.{opener}", lambda *_, **__: contextlib.nullcontext(workers))


@pytest.fixture(scope="module", autouse=True)
def short_checks():
    """Every block at every table, but a shorter last one: 17 games a table, in place of 73."""
    with mock.patch("arena.workbench.check._BLOCKS", (range(1), range(1, 9), range(9, 17))):
        yield
