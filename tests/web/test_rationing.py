"""How many exports the site hands out."""

from types import SimpleNamespace

import httpx
import pytest

from arena.web import rationing
from arena.web.rationing import Rations, TooOften
from tests.server.support import hosted

EXPORT = "/api/tournaments/1/export"


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(rationing, "monotonic", lambda: clock.now)
    return clock


def admitted(rations, address):
    for count in range(1000):
        try:
            rations.admit(address)
        except TooOften:
            return count
    return None


def test_each_address_has_its_share_and_all_together_have_three(clock):
    rations = Rations()
    assert [admitted(rations, address) for address in "abcd"] == [40, 40, 40, 0]
    clock.now += 60
    assert admitted(rations, "a") == 40


def test_a_large_export_is_sent_whole_and_the_next_is_told_how_long_to_wait(
    tournament, db, clock, monkeypatch
):
    tournament("random", "cautious", games=6, tokens=1)
    monkeypatch.setattr(rationing, "GAMES_A_MINUTE", 2)
    monkeypatch.setattr(rationing, "LEAST_GAMES", 1)
    with hosted(db) as server, httpx.Client(base_url=server.site, trust_env=False) as client:
        assert len(client.get(EXPORT).text.splitlines()) == 7
        refused = client.get(EXPORT)
        assert (refused.status_code, client.get("/api/tournaments/1").status_code) == (429, 200)
        assert f"Try again in {refused.headers['Retry-After']}s" in refused.json()["detail"]
        clock.now += int(refused.headers["Retry-After"]) - 2
        assert client.get(EXPORT).status_code == 429
        clock.now += 2
        assert client.get(EXPORT).status_code == 200
