import random
from collections import Counter

import pytest

from arena.builtins.master import appraised
from arena.replay import values
from arena.replay.commentary import retell
from arena.replay.frames import frames
from arena.replay.mistakes import costly_move
from arena_sdk import Card, Move
from arena_sdk.bot import seated
from arena_sdk.rules import Round, Rules
from arena_sdk.testing import make_view
from example_bots.master.bot import appraise
from example_bots.nash.bot import Nash
from tests.replay.test_frames import random_game
from tests.support import random_play

NAMES = ("ann", "bob", "cat")
RASH = Move(Card.BARON, 1)


def test_a_costly_move_is_told_with_the_better_one():
    costly = costly_move(make_view("baron handmaid", face_up="guard guard priest"), RASH, NAMES)
    assert costly.why.startswith("Better was a Handmaid.")
    assert 5 <= costly.points < 50


def test_a_good_move_is_not_costly_however_it_turns_out():
    assert costly_move(make_view("baron princess"), RASH, NAMES) is None


@pytest.mark.parametrize("table", [{"players": 3}, {"edition": "2019"}])
def test_master_judges_where_nash_cannot_and_says_that_it_estimates(table):
    costly = costly_move(make_view("baron guard", **table), RASH, NAMES)
    assert costly.why.startswith("Better was a Guard on")
    assert "By master's estimate" in costly.why
    view = make_view("baron princess", **table)
    assert costly_move(view, appraise(view).best, NAMES) is None


@pytest.mark.parametrize("rules", [Rules(4), Rules(6, "2019")])
def test_many_views_are_scored_as_master_scores_each(rules):
    rounds = (current for seed in range(3) for current in random_play(rules, seed))
    views = [current.view(current.turn) for current in rounds if not current.over]
    for view, turn in zip(views, appraised(views), strict=True):
        chances, stake, _ = appraise(view)
        for move, chance in chances.items():
            cost = (max(chances.values()) - chance) / stake
            assert turn.worth(turn.best) - turn.worth(move) == pytest.approx(cost, abs=1e-5)


@pytest.mark.parametrize("rules", [Rules(), Rules(4, "2019", 2)])
@pytest.mark.parametrize("seat", [None, 0])
def test_the_terminal_marks_the_moves_that_the_site_marks(rules, seat):
    kinds = set()
    for game in (random_game(rules, seed) for seed in range(4)):
        marked = [frame for frame in frames(game, seat) if frame.mistake or frame.costly]
        lines, told = retell(game, seat)
        events = [event for each in told.rounds for event in each.events]
        assert [(e["move"], e["seat"]) for e in events if e.keys() & {"mistake", "costly"}] == [
            (frame.move, frame.turn) for frame in marked
        ]
        assert [line.strip() for line in lines if "Sure mistake." in line or "Costly" in line] == [
            f"Sure mistake. {f.mistake.why}" if f.mistake else f"Costly move. {f.costly.why}"
            for f in marked
        ]
        kinds |= {(frame.turn, bool(frame.costly)) for frame in marked}
    assert {turn for turn, _ in kinds} == ({0} if seat == 0 else set(range(rules.players)))
    assert {costly for _, costly in kinds} == {False, True}


def test_the_stored_values_are_those_of_the_stored_weights():
    for seed in range(200):
        for current in random_play(Rules(), seed):
            if not current.over:
                *_, found = values.STRATEGY.follow(current.view(current.turn))
                cards = (current.hands[seat][0] for seat in (current.turn, 1 - current.turn))
                assert abs(values.drift(*found, *cards)) <= 1 / 64


def test_the_odds_of_nashs_card_come_true():
    """Cards are pooled by their odds, and each pool must come true as often as it says."""
    expected, found, variance = Counter(), Counter(), Counter()
    rng = random.Random(0)
    for seed in range(1500):
        current, nash = Round(Rules(), rng.sample(Rules().deck, 16), seed % 2), seated(Nash, seed)
        while not current.over:
            view = current.view(current.turn)
            if view.seat == 0:
                odds, theirs = values.ValuedTurn(view).odds, current.hands[1][0]
                assert theirs in odds
                for card, p in odds.items():
                    pool = (round(5 * p), card > Card.HANDMAID)
                    expected[pool] += p
                    found[pool] += card is theirs
                    variance[pool] += p * (1 - p)
            current.play(nash.play(view) if view.seat else rng.choice(view.legal_moves))
    for pool in expected:
        assert abs(found[pool] - expected[pool]) <= 4 * variance[pool] ** 0.5 + 1e-6
