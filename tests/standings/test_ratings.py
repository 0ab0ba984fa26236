"""Ratings can be recomputed, and the ladder carries them honestly."""

import pytest

from arena_sdk.rules import Card, Move, Round, Rules
from tests.direct import direct_workers  # noqa: F401
from tests.recompute import figures, recomputed


@pytest.mark.parametrize(("players", "edition"), [(2, "classic"), (2, "2019"), (3, "classic")])
def test_the_export_fed_to_trueskill_gives_every_mu_and_sigma(tournament, players, edition):
    result = tournament(players=players, edition=edition, tokens=2, games=48, seed="a test")
    export = tournament.export(result["id"])
    assert len(export) == 1 + result["games"]
    assert edition == "classic" or any(len(set(game["ranks"])) < players for game in export[1:])
    assert figures(result) == recomputed(export)


def test_an_exported_round_replays_from_its_deck_and_moves(tournament):
    _, *games = tournament.export(tournament("random", "greedy", edition="2019", games=10)["id"])
    for record in (record for game in games for record in game["rounds"]):
        deck = [Card[name.upper()] for name in record["deck"]]
        current = Round(Rules(2, "2019"), deck, record["starter"])
        for move in record["moves"]:
            cards = {
                key: Card[move[key].upper()] for key in move.keys() & {"card", "guess", "keep"}
            }
            current.play(Move(cards["card"], move.get("target"), cards.get("guess")))
            if "keep" in move:
                bottom = [Card[name.upper()] for name in move["bottom"]]
                current.play(Move(cards["card"], keep=cards["keep"], bottom=bottom))
        assert list(current.winners) == record["winners"]


def test_the_ladder_rates_its_tournaments_games_together(tournament):
    tournament("random", "greedy", games=20, tokens=2, seed="one")
    tournament("cautious", "greedy", games=20, tokens=2, seed="two")
    assert figures(tournament.ladder()) == recomputed(tournament.export(1), tournament.export(2))


def test_the_ladder_counts_a_deal_once_however_often_its_seed_is_rerun(tournament):
    for games in (20, 20, 40, 10):
        tournament("random", "greedy", games=games, tokens=2)
    assert figures(tournament.ladder()) == recomputed(tournament.export(3))


def test_the_ladder_leaves_out_a_bots_games_against_itself(tournament):
    result = tournament("random", "random", "greedy", games=10, tokens=2)
    assert {row["bot"] for row in result["standings"]} == {"random", "random#2", "greedy"}
    ladder = {row["bot"]: row["games"] for row in tournament.ladder()["standings"]}
    assert ladder == {"random": 20, "greedy": 20}


def test_each_set_of_rules_has_its_ladder(tournament):
    tournament("greedy", "random", games=4)
    tournament("greedy", "random", games=2, tokens=1)
    assert tournament.ladder()["other_ladders"] == [
        {"edition": "classic", "players": 2, "tokens": 7}
    ]
    assert [row["games"] for row in tournament.ladder(tokens=7)["standings"]] == [4, 4]
