"""The filters of `arena games`."""

import contextlib

import pytest

from arena.builtins.bots import built_in
from arena.model import Snapshot
from tests.direct import direct_workers  # noqa: F401
from tests.server.support import hosted, issue, put_in_play


@pytest.fixture(params=["here", "on a server"])
def where(request, db):
    """The flags and the variables with which `mine`'s owner asks for its games."""
    token = issue(db, "Ada")
    put_in_play(db, "Ada", Snapshot("mine", built_in("greedy").files))
    with contextlib.nullcontext() if request.param == "here" else hosted(db) as server:
        yield ["--server", server.address] if server else [], {"ARENA_TOKEN": token}


def test_games_are_filtered_by_opponent_and_result(arena, tournament, where):
    tournament("random", "mine", "cautious", "counting", players=3, games=6, tokens=1, seed="a")
    own, (flags, variables) = tournament.games(bot="mine"), where

    def listed(*more):
        return [
            game["id"]
            for game in arena.json("games", "--bot", "mine", *flags, *more, env=variables)
        ]

    won = [game.id for game in own if game.ranks[game.seats.index("mine")] == 1]
    met = [game.id for game in own if "random" in game.seats]
    lost_to = [number for number in met if number not in won]
    assert won and len(own) > len(met) > len(lost_to) > 2
    assert (listed("--result", "won"), listed("--opponent", "random")) == (won, met)
    assert listed("--opponent", "random", "--result", "lost", "--limit", 2) == lost_to[:2]
    assert listed("--opponent", "mine") == []


def test_a_filter_that_cannot_be_met_is_refused(arena, tournament):
    tournament("random", "greedy", games=2, tokens=1)
    assert "--bot" in arena("games", "--result", "won", code=2).stderr
    assert "'greedy'?" in arena("games", "--bot", "random", "--opponent", "gredy", code=2).stderr
