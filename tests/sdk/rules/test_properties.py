"""What holds at every moment of random play."""

import copy
import dataclasses
import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk._wire import packed, reading, whole
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import GameResult, IllegalMove, Round, RoundResult, Rules, engine
from arena_sdk.v1 import referee_pb2 as pb
from tests.support import random_play

any_rules = st.builds(Rules, st.integers(2, 6), st.sampled_from(["classic", "2019"]))
seeds = st.integers(0, 2**32)


def sent(current):
    """The turn of the seat to move, packed and whole."""
    turns = [Turn(2**32 - 1, 2**64 - 1, 0.25, current, ())]
    return packed.Writer().turns(turns), whole.response(turns, (), 0)


def batch(response):
    return pb.PlayResponse.FromString(response).batch


@settings(max_examples=300)
@given(any_rules, seeds)
def test_cards_are_conserved_and_no_seat_is_told_a_falsehood(rules, seed):
    for current in random_play(rules, seed, forfeits=0.03):
        held = [card for hand in current.hands for card in hand]
        aside, pile = engine.undrawn(current)
        aside_taken = len(held) + len(pile) + 1 + len(shown(current)) > len(rules.deck)
        hidden = Counter([*held, *pile, *([] if aside_taken else [aside])])
        assert hidden + Counter(shown(current)) == Counter(rules.deck)
        for seat in range(rules.players):
            view = current.view(seat)
            known = [p for p in view.players if p.known_card]
            assert all(p.known_card in current.hands[p.seat] and p.seat != seat for p in known)
            placed = Counter([*view.hand, *(p.known_card for p in known)])
            unplaced = hidden - placed
            assert Counter(dict(view.unseen)) <= unplaced
            if rules.edition == "classic":
                assert dict(view.unseen) == unplaced


def shown(current):
    view = current.view(0)
    return [*view.face_up, *(card for player in view.players for card in player.discards)]


@settings(max_examples=150)
@given(any_rules, seeds)
def test_the_bytes_sent_decode_to_the_seats_view(rules, seed):
    for current in random_play(rules, seed, forfeits=0.03):
        if not current.over:
            words, message = sent(current)
            expected = [(2**32 - 1, 2**64 - 1, 250, [], current.view(current.turn))]
            assert list(packed.Reader(words).turns()) == expected
            assert list(reading.turns(batch(message))) == expected
    for seat in range(rules.players):
        view, ending = current.view(seat), (current.winners, current.spy_bonus)
        tokens = tuple(player.tokens for player in view.players)
        ranks = tuple(range(1, rules.players + 1))
        results = [RoundResult(seat, *ending, tokens, view.events)] * 2
        expected = [(7, 9, results, GameResult(seat, ranks, tokens))]
        ended = [GameOver(7, 9, seat, ranks, tokens, [current] * 2)]
        assert list(packed.Reader(packed.Writer().games_over(ended)).games_over()) == expected
        assert list(reading.games_over(batch(whole.response((), ended, 0)))) == expected


@pytest.mark.parametrize("rules", [Rules(2), Rules(4), Rules(3, "2019"), Rules(6, "2019")], ids=str)
def test_changing_cards_that_a_seat_cannot_know_never_changes_the_bytes_sent_to_it(rules):
    """Two decks, the same moves. What a seat knows is worked out here from the hands alone."""
    rng, compared = random.Random(7), 0
    for _ in range(1000):
        deck = rng.sample(rules.deck, len(rules.deck))
        other = list(deck)
        i, j = rng.sample(range(len(deck)), 2)
        other[i], other[j] = deck[j], deck[i]
        pair = [Round(rules, deck), Round(rules, other)]
        can_tell = set(range(rules.players)) if shown(pair[0]) != shown(pair[1]) else set()
        while not any(each.over for each in pair) and shown(pair[0]) == shown(pair[1]):
            seat = pair[0].turn
            differ = {s for s in range(rules.players) if pair[0].hands[s] != pair[1].hands[s]}
            can_tell |= differ
            if seat not in can_tell:
                assert sent(pair[0]) == sent(pair[1])
                compared += bool(differ)
            move = rng.choice(pair[0].legal_moves)
            if move.card.name in ("PRIEST", "BARON") and move.target in differ:
                can_tell.add(seat)
            if move.card.name == "BARON" and move.target is not None and seat in differ:
                can_tell.add(move.target)
            try:
                pair[1].play(move)
            except IllegalMove:
                break
            pair[0].play(move)
    assert compared > 100


@given(any_rules, seeds)
def test_playing_on_a_copy_leaves_the_round_as_it_was(rules, seed):
    for current in random_play(rules, seed):
        before = [current.view(seat) for seat in range(rules.players)]
        twin = current.copy()
        while not twin.over:
            twin.play(twin.legal_moves[-1])
        assert [current.view(seat) for seat in range(rules.players)] == before


def test_a_view_from_the_wire_is_an_ordinary_immutable_value():
    current = next(random_play(Rules(), 1))
    plain, lazy = (
        current.view(current.turn),
        next(packed.Reader(sent(current)[0]).turns())[-1],
    )
    assert {plain, lazy, pickle.loads(pickle.dumps(lazy)), copy.deepcopy(lazy)} == {plain}
    assert repr(lazy) == repr(plain)
    assert dataclasses.replace(lazy, deck_size=0) == dataclasses.replace(plain, deck_size=0)
    with pytest.raises(dataclasses.FrozenInstanceError):
        lazy.hand = ()
