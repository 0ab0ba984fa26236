"""Samples by an author's own odds, and rewinding a round to weigh a sample."""

import random
from collections import Counter

import pytest

from arena_sdk.rules import Card, Move, Round, Rules, engine, events
from arena_sdk.testing import make_view
from tests.sdk.rules.test_sampling import (
    EVERY_TABLE,
    endgame,
    enumerated,
    history,
    stacked,
    unseen,
)
from tests.support import random_play


def test_a_seat_gets_its_odds_and_the_rest_is_as_an_exact_enumeration_has_it():
    view, deck = endgame(Rules(2), 1, unseen(events.Discarded))
    rival, rng = 1 - view.seat, random.Random(0)
    blind, card_in = enumerated(view, deck), {}
    while len(card_in) < len(blind):
        sample = Round.sample(view, rng)
        card_in[history(sample)] = sample.hands[rival][0]
    usual = Counter()
    for key, chance in blind.items():
        usual[card_in[key]] += chance
    odds = {card: 1 + 4 * place for place, card in enumerate(sorted(usual))}
    assert len(odds) > 1
    counts = Counter(history(Round.sample(view, rng, {rival: odds})) for _ in range(2000))
    for key, chance in blind.items():
        share = chance / usual[card_in[key]] * odds[card_in[key]] / sum(odds.values())
        assert abs(counts[key] - 2000 * share) < 4 * (2000 * share) ** 0.5


def test_seats_that_compete_for_a_card_share_it_and_nobody_gets_one_that_is_ruled_out():
    view, rng = make_view("guard king", players=3, deck_size=11), random.Random(0)
    odds = {1: {Card.PRINCESS: 9, Card.BARON: 1, Card.KING: 50}, 2: {Card.PRINCESS: 1}}
    assert {Round.sample(view, rng, odds).hands[1:] for _ in range(30)} == {
        ((Card.BARON,), (Card.PRINCESS,))
    }
    odds = {seat: {Card.PRINCESS: 1, Card.BARON: 1} for seat in (1, 2)}
    pairs = Counter(Round.sample(view, rng, odds).hands[1:] for _ in range(400))
    assert abs(pairs[(Card.PRINCESS,), (Card.BARON,)] - pairs[(Card.BARON,), (Card.PRINCESS,)]) < 60


@pytest.mark.parametrize("rules", EVERY_TABLE[::3], ids=str)
def test_a_sample_by_odds_gives_back_the_view(rules):
    rng = random.Random(0)
    for seed in range(3):
        for current in random_play(rules, seed, forfeits=0.04):
            view = current.view(rng.randrange(rules.players))
            truth = {seat: {hand[0]: 1} for seat, hand in enumerate(current.hands) if hand}
            sample = Round.sample(view, rng, truth)
            assert sample.view(view.seat) == view
            assert [hand[:1] for hand in sample.hands] == [hand[:1] for hand in current.hands]


@pytest.mark.parametrize(
    ("odds", "message"),
    [
        ({1: {Card.KING: 1}}, "no round behind this view gives"),
        ({1: {}}, "no round behind this view gives"),
        ({2: {Card.GUARD: 1}}, "seat 2, which holds no card"),
        ({1: {"guard": 1}}, "each Card a number from 0 up"),
        ({1: {Card.GUARD: -1}}, "each Card a number from 0 up"),
        ({Card.GUARD: 1}, "by seat and then by card"),
    ],
)
def test_odds_that_cannot_be_met_are_refused(odds, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Round.sample(make_view("guard king"), random.Random(0), odds)


@pytest.mark.parametrize("rules", EVERY_TABLE, ids=str)
def test_history_gives_each_view_and_move_as_they_were(rules):
    rng = random.Random(0)
    for _ in range(6):
        absent = [0] if rules.players > 2 and rng.random() < 0.3 else []
        tokens = [rng.randrange(3) for _ in range(rules.players)]
        current = Round(rules, rng.sample(rules.deck, len(rules.deck)), 1, tokens, absent)
        made = []
        while not current.over:
            if rng.random() < 0.03:
                current.forfeit(rng.choice([s for s, hand in enumerate(current.hands) if hand]))
            else:
                made.append((current.view(current.turn), rng.choice(current.legal_moves)))
                current.play(made[-1][1])
            assert list(current.history()) == made


def test_a_samples_history_shows_what_a_rival_would_have_had_to_play_from():
    current = stacked(Rules(), "guard guard guard guard handmaid priest king")
    current.play(Move(Card.HANDMAID))
    sample = Round.sample(current.view(1), random.Random(0), {0: {Card.PRINCESS: 1}})
    before = engine.undrawn(sample)
    ((view, move),) = sample.history()
    assert (sorted(view.hand), move) == ([Card.HANDMAID, Card.PRINCESS], Move(Card.HANDMAID))
    assert engine.undrawn(sample) == before
