"""The filters of `arena games`."""

import pytest

from tests.direct import direct_workers  # noqa: F401


@pytest.mark.parametrize("on_a_server", [False, True])
def test_games_are_filtered_by_opponent_and_result(arena, tournament, monkeypatch, on_a_server):
    tournament("random", "greedy", "cautious", "counting", players=3, games=6, tokens=1)
    own, flags = tournament.games(bot="greedy"), ["--bot", "greedy"]
    if on_a_server:
        monkeypatch.setattr("arena.server.client.list_games", lambda *_: (own, {"greedy"}, False))
        flags += ["--server", "127.0.0.1:1"]

    def listed(*more):
        return [game["id"] for game in arena.json("games", *flags, *more)]

    won = [game.id for game in own if game.ranks[game.seats.index("greedy")] == 1]
    met = [game.id for game in own if "random" in game.seats]
    lost_to = [number for number in met if number not in won]
    assert won and len(own) > len(met) > len(lost_to) > 2
    assert (listed("--result", "won"), listed("--opponent", "random")) == (won, met)
    assert listed("--opponent", "random", "--result", "lost", "--limit", 2) == lost_to[:2]
    assert listed("--opponent", "greedy") == []


def test_a_filter_that_cannot_be_met_is_refused(arena, tournament):
    tournament("random", "greedy", games=2, tokens=1)
    assert "--bot" in arena("games", "--result", "won", code=2).stderr
    assert "'greedy'?" in arena("games", "--bot", "random", "--opponent", "gredy", code=2).stderr
