"""The numbers of moves."""

import numpy as np
import pytest

from arena_sdk import Card, Move
from arena_sdk.rules import IllegalMove, Rules
from arena_sdk.testing import make_view
from arena_sdk.training import action_mask, to_action, to_move
from tests.support import random_play


@pytest.mark.parametrize("edition", ["classic", "2019"])
@pytest.mark.parametrize("players", range(2, 7))
def test_the_mask_allows_one_number_for_each_legal_move(players, edition):
    for seed in range(15):
        for current in random_play(Rules(players, edition), seed, forfeits=0.03):
            view = current.view(current.turn)
            mask = action_mask(view)
            allowed = mask.nonzero()[0]
            assert len(mask) == 16 + 13 * (players - 1)
            assert len(allowed) == len(view.legal_moves)
            assert [to_action(view, to_move(view, each)) for each in allowed] == list(allowed)


def test_the_numbers_are_those_in_the_manual():
    def numbers(hand, **more):
        view = make_view(hand, **more)
        return [to_action(view, move) for move in view.legal_moves]

    assert numbers("handmaid princess") == [4, 9]
    assert numbers("guard prince") == [17, 18, 19, 20, 22, 23, 24, 5, 27]
    assert numbers("guard spy", edition="2019") == [0, *range(16, 25)]
    assert numbers("priest king", players=3) == [25, 38, 28, 41]
    assert numbers("baron king", protected=[1]) == [3, 7]
    three = make_view("king spy princess", edition="2019")
    assert to_move(three, 10) == Move(Card.CHANCELLOR, None, None, 0, [Card.KING, Card.PRINCESS])
    assert to_move(three, 15) == Move(Card.CHANCELLOR, None, None, 9, [Card.KING, Card.SPY])
    assert numbers("guard guard king", edition="2019") == [10, 11, 14]


def test_an_action_that_is_not_legal_is_refused_with_those_that_are():
    view = make_view("countess king")
    with pytest.raises(IllegalMove, match=r"action 28 is not legal here; action_mask allows \[8\]"):
        to_move(view, np.int64(28))
    with pytest.raises(IllegalMove, match=r"not one of view\.legal_moves"):
        to_action(view, Move(Card.KING, 1))
