import random

import pytest

from arena.replay.mistakes import MistakeKind, sure_mistake
from arena_sdk import Card, Move
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view
from tests.support import random_play

NAMES = ("ann", "bob", "cat", "dan")


def kind(move, hand, **position):
    view = make_view(hand, **position)
    assert move in view.legal_moves
    mistake = sure_mistake(view, move, NAMES)
    return mistake and mistake.kind


def test_guessing_a_card_whose_copies_are_all_in_sight_is_a_mistake():
    guess = Move(Card.GUARD, 1, Card.BARON)
    assert kind(guess, "guard baron", face_up="baron king priest") is MistakeKind.IMPOSSIBLE_GUESS
    assert kind(guess, "guard baron", face_up="guard king priest", discards={0: "", 1: ""}) is None


def test_missing_a_known_card_is_a_mistake_and_naming_it_is_not():
    known = {"known": {1: "king"}}
    wrong, right = Move(Card.GUARD, 1, Card.PRINCE), Move(Card.GUARD, 1, Card.KING)
    assert kind(wrong, "guard handmaid", **known) is MistakeKind.MISSED_KNOWN_CARD
    assert kind(right, "guard handmaid", **known) is None


def test_no_guess_is_a_mistake_against_a_known_guard():
    assert kind(Move(Card.GUARD, 1, Card.KING), "guard handmaid", known={1: "guard"}) is None


def test_passing_up_a_knockout_is_sure_only_against_the_last_opponent():
    hide, position = Move(Card.HANDMAID), {"known": {1: "king"}}
    assert kind(hide, "guard handmaid", **position) is MistakeKind.MISSED_WIN
    assert kind(hide, "guard handmaid", players=3, **position) is None


@pytest.mark.parametrize(
    ("move", "hand", "position"),
    [
        (Move(Card.PRINCESS), "princess priest", {}),
        (Move(Card.PRINCE, 0), "princess prince", {}),
        (Move(Card.BARON, 1), "baron priest", {"known": {1: "king"}}),
    ],
)
def test_a_certain_way_out_of_the_round_is_a_mistake(move, hand, position):
    assert kind(move, hand, **position) is MistakeKind.SELF_KNOCKOUT


def test_a_forced_loss_is_no_mistake():
    assert kind(Move(Card.BARON, 1), "baron baron", known={1: "king"}) is None
    assert kind(Move(Card.PRINCE, 0), "princess prince", protected=[1]) is None


@pytest.mark.parametrize("rules", [Rules(2), Rules(4, "2019")])
def test_a_mistake_holds_however_the_hidden_cards_lie(rules):
    rng, met = random.Random(1), set()
    for seed in range(60):
        for current in random_play(rules, seed):
            view = current.view(current.turn)
            for move in rng.sample(view.legal_moves, min(2, len(view.legal_moves))):
                if mistake := sure_mistake(view, move, NAMES):
                    met.add(mistake.kind)
                    for world in (current, Round.sample(view, rng)):
                        assert holds(mistake.kind, world, move), (view, move)
    assert met == set(MistakeKind)


def holds(kind, world, move):
    def after(choice):
        twin = world.copy()
        twin.play(choice)
        return twin

    seat = world.turn
    if kind is MistakeKind.SELF_KNOCKOUT:
        return not after(move).hands[seat]
    if kind is MistakeKind.MISSED_WIN:
        return any(after(other).winners == (seat,) for other in world.legal_moves)
    return bool(after(move).hands[move.target])
