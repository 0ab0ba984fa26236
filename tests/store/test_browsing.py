from itertools import product

from fastapi.testclient import TestClient

from arena.store import browsing
from arena.web.app import create_app
from arena.web.queries.public import GameFilter, find_games
from tests.direct import direct_workers  # noqa: F401
from tests.support import write_bot

FLAKY = "return self.rng.choice(view.legal_moves) if self.rng.random() > 0.1 else None"


def matches(game, wanted):
    if wanted.tournament not in (None, game.tournament):
        return False
    if wanted.bot is None:
        return bool(game.faults) or not wanted.faults
    bots = [name.partition("#")[0] for name in game.seats]
    return any(
        bot == wanted.bot
        and wanted.opponent in (None, bots[1 - seat])
        and wanted.won in (None, game.ranks[seat] == 1)
        and (not wanted.faults or seat in [fault.seat for fault in game.faults])
        for seat, bot in enumerate(bots)
    )


def test_paging_gives_each_matching_game_once_newest_first(db, tournament, tmp_path, monkeypatch):
    flaky = write_bot(tmp_path / "flaky.py", FLAKY)
    tournament("random", "random", flaky, games=8, tokens=1, seed="a test")
    tournament("random", flaky, games=12, tokens=1, seed="another")
    every = sorted(tournament.games(), key=lambda game: -game.id)
    assert sum(bool(game.faults) for game in every) > 2
    monkeypatch.setattr(browsing, "SEARCH_LIMIT", 9)
    filters = [
        *(GameFilter(number, faults=faults) for number, faults in product((None, 1), (0, 1))),
        *(
            GameFilter(None, *choices)
            for choices in product(("random", "flaky"), (None, "random"), (None, False), (0, 1))
        ),
        GameFilter(2, "random", won=True),
    ]
    with db.read() as session:
        for wanted in filters:
            found, before = find_games(session, wanted, 6)
            while before:
                page, before = find_games(session, wanted, 6, before)
                assert len(page) <= 6
                found += page
            assert [g.id for g in found] == [g.id for g in every if matches(g, wanted)], wanted

    client = TestClient(create_app(db))
    for path in ("/", "/bots", "/bots/random", "/tournaments/1", "/games/1", "/api/bots/flaky"):
        assert client.get(path).status_code == 200, path
    assert client.get(f"/games?before={2**62}").status_code == 200
    assert client.get(f"/games?tournament={2**70}").status_code == 404
