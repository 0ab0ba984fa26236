"""Whether the process that was playing a tournament still is."""

import platform
import time

import pytest

from arena.store import runners


@pytest.fixture
def rename(monkeypatch):
    return lambda: monkeypatch.setattr(platform, "node", lambda: "on-another-network")


def test_a_change_of_name_does_not_make_a_local_databases_machine_another(db, rename):
    with runners.mark(db.local) as runner:
        rename()
        assert runners.is_alive(runner, time.time())
    on_postgresql = db.label.startswith("postgresql")
    assert runners.is_alive(runner, time.time()) == on_postgresql
    assert not runners.is_alive(runner, time.time() - runners.SILENCE_SECONDS)


def test_a_runner_in_another_container_is_given_its_time(rename, monkeypatch):
    with runners.mark(local=True) as runner:
        rename()
        monkeypatch.setattr(runners, "_container", lambda: -1)
    assert runners.is_alive(runner, time.time())
