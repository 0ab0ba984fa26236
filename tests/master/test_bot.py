"""`master`: what it scores, what it plays, and that it is a built-in like the others."""

import contextlib
import random

import numpy as np
import pytest

from arena.builtins.bots import built_in, is_built_in
from arena.intake.find import find_bot, find_field
from arena.model import Snapshot
from arena_sdk import Card, Move
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view
from arena_sdk.training import action_mask, encode, encode_clues, to_move
from benchmarks.master import against
from example_bots.greedy_bot import Greedy
from example_bots.master import bot as master
from example_bots.master.bot import Master, appraise
from tests.sdk.rules.test_sampling import EVERY_TABLE
from tests.support import random_play, write_bot


def turns(rules, seeds):
    for seed in seeds:
        yield from (each for each in random_play(rules, seed, forfeits=0.03) if not each.over)


@pytest.mark.parametrize("rules", EVERY_TABLE, ids=str)
def test_it_scores_every_legal_move_from_the_view_alone(rules):
    for current in turns(rules, range(2)):
        view = current.view(current.turn)
        found = appraise(view)
        assert tuple(found.chances) == view.legal_moves
        assert all(0 <= chance <= 1 for chance in found.chances.values())
        assert all(odds[current.hands[seat][0]] for seat, odds in found.odds.items())
        assert appraise(Round.sample(view, random.Random(0)).view(view.seat)) == found


@pytest.mark.parametrize("rules", [Rules(2), Rules(3, "2019"), Rules(6, "2019")], ids=str)
def test_what_it_expects_of_a_move_is_what_the_engine_does(rules):
    for current in turns(rules, range(12)):
        view = current.view(current.turn)
        situation = master.Situation(rules, encode(view)[None], encode_clues(view)[None])
        options = master.Options(situation, action_mask(view)[None] > 0)
        for place, action in enumerate(options.action):
            move, after = to_move(view, action), current.copy()
            kind, kept = options.kind[place], options.kept[place]
            rival = (view.seat + 1 + options.rival[place]) % rules.players
            assert move.target in (None, view.seat, rival)
            assert sorted(view.hand) == sorted([kept, *(move.bottom or [move.card])])
            if move.bottom:
                assert options.returned[:, place].tolist() == [move.bottom[0], move.bottom[-1]]
            after.play(move)
            theirs = current.hands[rival][0]
            outcome = master.OUTCOME[theirs, kind, kept]
            assert (outcome == master.WE_ARE_OUT) == (not after.hands[view.seat])
            assert (outcome == master.THEY_ARE_OUT or move.guess is theirs) == (
                not after.hands[rival]
            )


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
    assert Master().play(make_view(hand, known={1: known})) == move


@pytest.mark.parametrize(("tokens", "target"), [([2, 3, 0, 0], 1), ([2, 0, 3, 0], 2)])
def test_it_knocks_out_the_rival_who_is_about_to_win_the_game(tokens, target):
    view = make_view("guard priest", players=4, known={1: "prince", 2: "prince"}, tokens=tokens)
    assert appraise(view).best == Move(Card.GUARD, target, Card.PRINCE)


def test_it_never_plays_the_princess_however_hopeless_the_round(monkeypatch):
    view = make_view("guard princess")
    level = appraise(view)._replace(chances=dict.fromkeys(view.legal_moves, 0.0))
    monkeypatch.setattr(master, "appraise", lambda _: level)
    assert {Master().play(view).card for _ in range(200)} == {Card.GUARD}


def test_a_score_is_a_chance_of_winning_the_game():
    chances = appraise(make_view("guard princess", known={1: "king"}, tokens=[6, 6])).chances
    assert chances[Move(Card.GUARD, 1, Card.KING)] > 0.95
    assert chances[Move(Card.PRINCESS)] < 0.05
    assert master.chance_of_game(1, 2) == 0.75
    assert master.chance_of_game(2, 2, 2, 2) == pytest.approx(0.25)


@pytest.mark.parametrize("tokens", [(0,) * 6, (999, 0, 0, 0, 0, 0), (0, 999, 500, 0, 0, 0)])
def test_it_plays_a_game_of_any_length_at_any_score(tokens):
    rules = Rules(6, tokens=1000)
    deck = sorted(rules.deck, key=lambda card: card is not Card.PRINCESS)
    view = Round(rules, [deck[1], deck[0], *deck[2:]], tokens=tokens).view(0)
    assert Card.PRINCESS in view.hand
    assert np.isfinite(list(appraise(view).chances.values())).all()
    assert Master().play(view).card is not Card.PRINCESS


def test_a_seat_that_is_not_to_move_has_nothing_to_score():
    with pytest.raises(ValueError, match="not seat 1's turn"):
        appraise(Round(Rules(), Rules().deck).view(1))


def test_it_beats_greedy_in_a_short_run_of_the_benchmark():
    assert against([Greedy] * 3, "classic", 60, at_once=30)[0] > 0.35


def test_it_plays_in_the_arena_without_a_fault(tournament):
    result = tournament("master", "random", "greedy", players=3, edition="2019", games=3, tokens=2)
    assert result["games"] == 3
    assert tournament.games(faults=True) == []


def test_its_files_are_under_3_mb():
    assert sum(map(len, built_in("master").files.values())) < 3_000_000


def test_a_users_own_path_or_stored_bot_keeps_the_word(tmp_path):
    own = Snapshot("master", {"master.py": b"mine"})
    with contextlib.chdir(tmp_path):
        assert is_built_in(find_bot("master", {}), "master")
        assert find_bot("master", {"master": lambda: own}) == own
        write_bot(tmp_path / "master" / "bot.py")
        assert list(find_bot("master", {}).files) == ["bot.py"]


def test_it_stays_out_of_the_default_field():
    assert "master" not in find_field([], {}).bots
