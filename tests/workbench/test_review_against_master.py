"""These hold for any weights that play well."""

import pytest

from arena.replay.references import judged
from arena.workbench.review.examples import example_of
from arena.workbench.review.figures import PlayFigures, turn_order
from arena.workbench.review.habits import find_habits
from arena.workbench.review.share import estimate
from arena_sdk import Card, Move
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view
from tests.master.mends import Mended
from tests.master.rounds import PLANTED, counting, findings_against_master, itself
from tests.nash.rounds import habits_in
from tests.support import random_play


def pasted(habit):
    example = example_of(habit)
    names = {"make_view": make_view, "Move": Move, "Card": Card}
    return [eval(code, names) for code in (example.view, example.played, example.better)]


@pytest.fixture(scope="module")
def own_rounds():
    return findings_against_master(itself, 120, "itself").rounds


@pytest.fixture(scope="module")
def turns(own_rounds):
    return [turn for each in own_rounds for turn, _ in each.moves]


def test_master_is_level_with_itself_and_has_no_costly_habit(own_rounds):
    assert estimate(own_rounds, [each.fair for each in own_rounds])[0] == pytest.approx(0.25)
    assert habits_in(own_rounds) == []


@pytest.mark.parametrize("player", PLANTED)
def test_a_planted_habit_comes_first_with_a_position_that_shows_it(player, turns, own_rounds):
    first = find_habits([(turn, player(turn.view, turn.best)) for turn in turns], len(own_rounds))[
        0
    ]
    assert first.plays.startswith(PLANTED[player])
    view, played, better = pasted(first)
    assert view.rules.players == 4
    assert better in view.legal_moves
    assert player(view, better).card is played.card
    assert player(view, better) != better


def test_following_the_advice_makes_countings_moves_less_costly(turns):
    before = sum(turn.worth(counting(turn.view, None)) for turn in turns)
    assert sum(turn.worth(Mended().play(turn.view)) for turn in turns) > before


def test_a_guard_that_passes_over_a_known_card_is_a_habit_of_aiming():
    view = make_view("guard countess", players=3, known={1: "princess"})
    turns = judged([view] * 5)
    first = find_habits([(turn, Move(Card.GUARD, 2, Card.HANDMAID)) for turn in turns], 5)[0]
    assert first.plays.startswith("Aims the Guard at an unknown card when it has seen another")


def test_a_chancellors_poor_choice_is_shown_with_a_hand_of_three():
    rounds = (each for seed in range(40) for each in random_play(Rules(3, "2019"), seed))
    views = [each.view(each.turn) for each in rounds if not each.over]
    turns = judged([view for view in views if len(view.hand) == 3] * 5)
    moves = [(turn, min(turn.view.legal_moves, key=turn.worth)) for turn in turns]
    first = find_habits(moves, len(moves))[0]
    assert "after a Chancellor" in first.plays
    view, played, better = pasted(first)
    assert {played, better} <= set(view.legal_moves)
    assert played.keep is not better.keep


def test_the_figures_count_each_seats_own_guards_barons_and_ending():
    rules = Rules(4)
    hands = [Card.KING, Card.PRIEST, Card.PRINCE, Card.HANDMAID]
    draws = [Card.GUARD, Card.GUARD, Card.BARON, Card.BARON]
    rest = list(rules.deck)
    for card in hands + draws:
        rest.remove(card)
    ended = Round(rules, [rest[0], *hands, *draws, *rest[1:]], starter=2)
    ended.play(Move(Card.GUARD, 0, Card.PRIEST))
    ended.play(Move(Card.GUARD, 2, Card.PRINCE))
    ended.play(Move(Card.BARON, 3))
    ended.play(Move(Card.BARON, 0))
    assert turn_order(ended) == [2, 3, 0, 1]
    found = []
    for place, seat in enumerate(turn_order(ended)):
        figures = PlayFigures.blank(rules)
        figures.count(ended, seat, place)
        lost = [how for how, times in figures.rounds_lost.items() if times]
        plays = figures.guards, figures.guards_hit, figures.barons, figures.barons_lost
        found.append((*plays, lost, figures.won_by_turn_order))
    assert found == [
        (1, 0, 0, 0, ["guard"], [0, 0, 0, 0]),
        (1, 1, 0, 0, ["baron"], [0, 0, 0, 0]),
        (0, 0, 1, 0, [], [0, 0, 1, 0]),
        (0, 0, 1, 1, ["baron"], [0, 0, 0, 0]),
    ]
