"""What a policy or a table is shown of a view."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk import Card, Move
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view
from arena_sdk.training import action_mask, encode, env, information_key, to_action
from tests.support import random_play

RULES = st.builds(Rules, st.integers(2, 6), st.sampled_from(["classic", "2019"]))


def dealt(names, rules, starter=0):
    """A round whose deck starts with these cards."""
    deck, rest = [Card[name.upper()] for name in names.split()], list(rules.deck)
    for card in deck:
        rest.remove(card)
    return Round(rules, deck + rest, starter, tokens=range(rules.players))


def shown(view):
    return encode(view).tobytes(), action_mask(view).tobytes(), information_key(view)


def test_the_layout_is_that_in_the_manual():
    current = dealt("princess baron king priest guard prince handmaid baron", Rules(3))
    for move in Move(Card.GUARD, 2, Card.KING), Move(Card.KING, 0), Move(Card.HANDMAID):
        current.play(move)
    found = encode(current.view(0))
    me, second, third = 41, 41 + 56, 41 + 2 * 56
    expected = {
        Card.BARON: 1 / 2,
        Card.PRINCE: 1 / 2,
        10 + Card.PRINCE: 1,
        20 + Card.GUARD: 4 / 5,
        20 + Card.PRIEST: 1,
        20 + Card.HANDMAID: 1 / 2,
        20 + Card.PRINCE: 1 / 2,
        20 + Card.COUNTESS: 1,
        20 + Card.PRINCESS: 1,
        40: 8 / 16,
        me + Card.GUARD: 1 / 5,
        me + 30 + Card.GUARD: 1,
        me + 40 + Card.KING: 1,
        me + 55: 1,
        second + Card.KING: 1,
        second + 10 + Card.BARON: 1,
        second + 20 + Card.PRINCE: 1,
        second + 30 + Card.KING: 1,
        second + 52: 1 / 5,
        second + 53: 1,
        third + Card.HANDMAID: 1 / 2,
        third + 30 + Card.HANDMAID: 1,
        third + 50: 1,
        third + 52: 2 / 5,
    }
    assert (found.dtype, found.shape) == (np.float32, (41 + 3 * 56,))
    assert {place: found[place] for place in found.nonzero()[0]} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("card", "seen_of_each_seat"),
    [
        (Card.PRIEST, [[], [Card.HANDMAID]]),
        (Card.BARON, [[Card.PRINCE], [Card.HANDMAID]]),
        (Card.KING, [[Card.HANDMAID], [Card.PRINCE]]),
    ],
)
def test_a_seat_remembers_which_of_its_cards_another_has_seen(card, seen_of_each_seat):
    current = dealt(f"guard guard guard guard {card} handmaid prince", Rules())
    current.play(Move(card, 1))
    found = [list(encode(current.view(seat))[116:126].nonzero()[0]) for seat in (0, 1)]
    assert found == seen_of_each_seat


@given(RULES, st.integers(0, 10**6))
@settings(max_examples=30)
def test_hidden_cards_never_change_an_observation(rules, seed):
    """The environment's round is changed for others with the same public moves."""
    table, rng = env(rules.players, rules.edition), random.Random(seed)
    table.reset(seed=seed)
    game = table._game  # noqa: SLF001
    for _ in range(rng.randrange(12)):
        view = table.view(table.agent_selection)
        table.step(to_action(view, rng.choice(view.legal_moves)))
    real, worlds = game.round, set()
    for agent in table.agents:
        game.round = real
        view, seen = table.view(agent), table.observe(agent)
        for _ in range(3):
            game.round = Round.sample(view, rng)
            worlds.add(game.round.events)
            np.testing.assert_equal(table.observe(agent), seen)
            assert information_key(table.view(agent)) == information_key(view)
    assert worlds - {real.events}


@given(RULES, st.integers(0, 10**6), st.integers(1, 5))
@settings(max_examples=30)
def test_a_position_looks_the_same_from_any_seat(rules, seed, shift):
    players, rng = rules.players, random.Random(seed)
    shift, first = shift % players, 4 if players == 2 else 1
    deck, tokens = rng.sample(rules.deck, len(rules.deck)), rng.choices(range(3), k=players)
    one = Round(rules, deck, 0, tokens)
    hands = deck[first : first + players]
    deck[first : first + players] = hands[-shift:] + hands[:-shift]
    other = Round(rules, deck, shift, tokens[-shift:] + tokens[:-shift])
    while not one.over:
        for seat in range(players):
            assert shown(one.view(seat)) == shown(other.view((seat + shift) % players))
        move = rng.choice(one.legal_moves)
        one.play(move)
        aimed = move.target is not None
        other.play(move._replace(target=(move.target + shift) % players) if aimed else move)


def test_views_share_a_key_only_if_they_are_the_same_information_set():
    views = defaultdict(set)
    for rules in Rules(2), Rules(2, "2019"), Rules(3), Rules(6, "2019"):
        for seed in range(150):
            for current in random_play(rules, seed, forfeits=0.05):
                view = current.view(0)
                views[information_key(view)].add(replace(view, face_up=tuple(sorted(view.face_up))))
    assert len(views) > 3000
    assert all(len(same) == 1 for same in views.values())


def test_a_key_tells_scores_apart_unless_asked_not_to():
    view = make_view("guard baron")
    scored = [
        replace(
            view,
            rules=Rules(tokens=target),
            players=tuple(replace(p, tokens=n) for p, n in zip(view.players, tokens, strict=True)),
        )
        for target, *tokens in [(300, 1, 11), (300, 11, 1), (300, 257, 1), (30, 1, 11), (300, 1, 1)]
    ]
    assert len({information_key(each) for each in scored}) == len(scored)
    assert len({information_key(each, tokens=False) for each in scored}) == 1


def test_a_saved_key_keeps_its_meaning():
    current = dealt("princess king guard countess priest baron handmaid", Rules())
    current.play(Move(Card.PRIEST, 1))
    assert information_key(current.view(0)).hex(" ", -2) == "2017 8002 01f1 0420 21f3 013f 7f0f 1f"
