"""The search bot: what it plays, and that it plays anywhere."""

import random

import pytest

from arena_sdk import Card, Move
from arena_sdk.bot import seated
from arena_sdk.opponents import read_opponents
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view, play_games
from benchmarks.strength import measure
from example_bots import search_bot
from example_bots.cautious_bot import Cautious
from example_bots.search_bot import Search
from tests.support import random_play


@pytest.mark.parametrize(
    ("hand", "known", "move"),
    [
        ("guard handmaid", "king", Move(Card.GUARD, 1, Card.KING)),
        ("prince handmaid", "princess", Move(Card.PRINCE, 1)),
        ("baron prince", "handmaid", Move(Card.BARON, 1)),
        ("baron handmaid", "king", Move(Card.HANDMAID)),
    ],
)
def test_it_uses_a_card_that_it_has_seen(hand, known, move):
    assert seated(Search, 0).play(make_view(hand, known={1: known})) == move


def test_weighted_samples_give_a_rival_the_odds_that_were_read():
    view, rng = make_view("guard baron", discards={1: "priest"}), random.Random(0)
    reading, samples = read_opponents(view), [Round.sample(view, rng) for _ in range(200)]
    shares = list(zip(samples, search_bot.weights(samples, reading), strict=True))
    for card, p in reading.rivals[1].items():
        assert sum(w for sample, w in shares if sample.hands[1] == (card,)) == pytest.approx(p)


def test_search_tells_a_sure_win_from_a_sure_loss():
    view = make_view("baron king", known={1: "handmaid"}, deck_size=1)
    win, gift = Move(Card.BARON, 1), Move(Card.KING, 1)
    found = seated(Search, 0).search(view, read_opponents(view), [win, gift])
    assert found[win] == pytest.approx(1)
    assert found[gift] < 0.9


@pytest.mark.parametrize("edition", ["classic", "2019"])
@pytest.mark.parametrize("players", range(2, 7))
def test_it_moves_legally(edition, players, monkeypatch):
    monkeypatch.setattr(search_bot, "SAMPLES", 2)
    bot = seated(Search, 0)
    for seed in range(5):
        for current in random_play(Rules(players, edition), seed, forfeits=0.03):
            if not current.over:
                view = current.view(current.turn)
                assert bot.play(view) in view.legal_moves


def test_the_same_seed_gives_the_same_games():
    bots = {"one": Search, "other": Search, "third": Search}
    assert play_games(bots, 3, seed="twice", tokens=2) == play_games(
        bots, 3, seed="twice", tokens=2
    )


def test_it_beats_cautious_in_a_short_run_of_the_benchmark():
    assert measure(Search, [Cautious], 40).win_rate >= 0.8
