"""`read_opponents`: the odds of each rival's card."""

import pytest

from arena_sdk import Card, Move
from arena_sdk.opponents import read_opponents
from arena_sdk.rules import Rules
from arena_sdk.testing import make_view
from tests.sdk.rules.test_sampling import stacked
from tests.support import random_play


def test_players_are_taken_to_keep_the_princess_and_spend_guards_unless_told_otherwise():
    view = make_view("baron baron", discards={1: "priest priest"}, face_up="prince prince king")
    assert view.unseen[Card.GUARD] > view.unseen[Card.PRINCESS] == 1
    odds = read_opponents(view).rivals[1]
    assert odds[Card.PRINCESS] > odds[Card.GUARD]
    odds = read_opponents(view, {Card.GUARD: 0.1}).rivals[1]
    assert odds[Card.PRINCESS] < odds[Card.GUARD]


def test_a_barons_winner_holds_more_than_the_loser_and_a_king_moves_that_clue():
    current = stacked(Rules(4), "priest baron king prince guard princess guard")
    current.play(Move(Card.BARON, 2))
    assert read_opponents(current.view(3)).rivals[0].keys() == {
        *(Card.KING, Card.COUNTESS, Card.PRINCESS)
    }
    current.play(Move(Card.KING, 0))
    assert read_opponents(current.view(3)).rivals[1].keys() == {Card.COUNTESS, Card.PRINCESS}


def test_a_card_is_shown_until_it_is_played():
    current = stacked(Rules(3), "guard priest handmaid guard guard king")
    current.play(Move(Card.PRIEST, 1))
    assert read_opponents(current.view(1)).shown is Card.HANDMAID
    current.play(Move(Card.HANDMAID))
    assert read_opponents(current.view(1)).shown is None


@pytest.mark.parametrize("rules", [Rules(2), Rules(4), Rules(3, "2019"), Rules(6, "2019")], ids=str)
def test_no_seat_at_any_moment_rules_out_the_true_card(rules):
    for seed in range(12):
        for current in random_play(rules, seed, forfeits=0.03):
            for seat in range(rules.players):
                for rival, odds in read_opponents(current.view(seat)).rivals.items():
                    assert odds[current.hands[rival][0]] > 0
                    assert sum(odds.values()) == pytest.approx(1)


@pytest.mark.parametrize("urges", [{Card.KING: 0}, {"king": 1}, {Card.KING: float("nan")}])
def test_an_urge_must_be_a_number_above_zero_for_a_card(urges):
    with pytest.raises(ValueError, match="each Card a number above 0"):
        read_opponents(make_view("guard baron"), urges)
