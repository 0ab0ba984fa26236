"""`Round.sample`: it gives back the view, and each possible deck equally often."""

import dataclasses
import math
import random
from collections import Counter
from itertools import permutations

import pytest

from arena_sdk._wire import packed
from arena_sdk._wire.turns import Turn
from arena_sdk.rules import Card, IllegalMove, Move, Round, Rules, engine, events
from arena_sdk.testing import make_view
from tests.support import random_play

EVERY_TABLE = [
    Rules(players, edition) for edition in ("classic", "2019") for players in range(2, 7)
]


def stacked(rules, top, **options):
    """A round whose deck starts with the cards named."""
    cards = [Card[name.upper()] for name in top.split()]
    return Round(rules, [*cards, *(Counter(rules.deck) - Counter(cards)).elements()], **options)


def held(view, seat):
    """The cards that samples give `seat` before its draw."""
    rng = random.Random(0)
    return {Round.sample(view, rng).hands[seat][0] for _ in range(300)}


def views_given_back(rules, seeds):
    rng, checked = random.Random(0), 0
    for seed in seeds:
        for current in random_play(rules, seed, forfeits=0.04):
            for seat in {current.turn, rng.randrange(rules.players)}:
                view = current.view(seat)
                assert Round.sample(view, rng).view(seat) == view
                checked += 1
    return checked


@pytest.mark.parametrize("rules", EVERY_TABLE, ids=str)
def test_a_sample_gives_back_the_view_of_any_seat_at_any_moment(rules):
    assert views_given_back(rules, range(6)) > 30


def test_absent_seats_and_tokens_are_kept_to_the_rounds_end():
    current = stacked(Rules(4), "", starter=2, tokens=(1, 0, 3, 2), absent=[1])
    while not current.over:
        current.play(current.legal_moves[-1])
        for view in map(current.view, range(4)):
            assert Round.sample(view, random.Random(1)).view(view.seat) == view


def test_a_view_from_the_wire_gives_the_same_samples_cached_or_not():
    current = stacked(Rules(3), "king guard priest baron")
    current.play(Move(Card.GUARD, 1, Card.PRINCE))
    *_, sent = next(packed.Reader(packed.Writer().turns([Turn(0, 0, 1, current, ())])).turns())
    one, other = random.Random(5), random.Random(5)
    samples = [Round.sample(sent, one).events for _ in range(20)]
    assert samples == [Round.sample(current.view(1), other).events for _ in range(20)]
    assert len(set(samples)) > 10


def test_a_failed_guard_rules_its_guess_out():
    current = stacked(Rules(3), "priest guard baron handmaid guard")
    current.play(Move(Card.GUARD, 2, Card.PRINCESS))
    assert set(current.view(1).unseen) - held(current.view(1), 2) == {Card.PRINCESS}


def test_who_plays_a_prince_has_no_countess():
    current = stacked(Rules(3), "priest prince baron handmaid guard")
    current.play(Move(Card.PRINCE, 2))
    assert set(current.view(1).unseen) - held(current.view(1), 0) == {Card.COUNTESS}


def test_an_onlooker_knows_that_a_barons_winner_holds_more_than_the_loser():
    current = stacked(Rules(3), "priest baron guard prince countess")
    current.play(Move(Card.BARON, 2))
    assert held(current.view(1), 0) == {Card.KING, Card.COUNTESS, Card.PRINCESS}


def test_an_onlooker_knows_that_a_barons_tie_means_like_cards():
    current, rng = stacked(Rules(3), "priest baron guard prince prince"), random.Random(0)
    current.play(Move(Card.BARON, 2))
    hands = [Round.sample(current.view(1), rng).hands for _ in range(50)]
    assert all(first == third for first, _, third in hands)
    assert len({first for first, _, _ in hands}) > 2


def test_a_seats_own_chancellor_fixes_the_bottom_of_the_pile():
    current = stacked(Rules(3, "2019"), "priest chancellor guard guard spy king princess")
    current.play(Move(Card.CHANCELLOR))
    current.play(Move(Card.CHANCELLOR, keep=Card.SPY, bottom=[Card.PRINCESS, Card.KING]))
    _, pile = engine.undrawn(Round.sample(current.view(0), random.Random(0)))
    assert pile[-2:] == (Card.PRINCESS, Card.KING)


def test_a_view_that_contradicts_itself_is_refused_with_the_cure():
    view = make_view("guard baron")
    for change in {"events": ()}, {"hand": (Card.KING, Card.BARON)}, {"events": view.events[1:]}:
        with pytest.raises(ValueError, match="make_view"):
            Round.sample(dataclasses.replace(view, **change), random.Random(0))


def enumerated(view, deck):
    """The chance of each history behind `view`, by trying decks on the engine alone.

    The places of `deck` whose cards the seat was shown stay put; the rest go in every order.
    """
    places = unseen_places(view)
    actions = [e for e in view.events if isinstance(e, events.Played | events.Returned)]
    starter, deck, chances = view.events[view.rules.players].seat, list(deck), Counter()
    for order in set(permutations(deck[place] for place in places)):
        for place, card in zip(places, order, strict=True):
            deck[place] = card
        for current, chance in replays(Round(view.rules, deck, starter), actions):
            if current.view(view.seat) == view:
                chances[history(current)] += chance
    return {key: chance / chances.total() for key, chance in chances.items()}


def unseen_places(view):
    first = 1 + len(view.face_up)
    taken = [event.card for event in view.events if isinstance(event, events.Dealt | events.Drew)]
    seen = {place for place, card in enumerate(taken, first) if card is not None}
    return [0, *(place for place in range(first, len(view.rules.deck)) if place not in seen)]


def replays(current, actions, chance=1.0):
    for number, action in enumerate(actions, 1):
        if isinstance(action, events.Returned):
            for move in current.legal_moves:
                twin = current.copy()
                twin.play(move)
                yield from replays(twin, actions[number:], chance / len(current.legal_moves))
            return
        try:
            current.play(Move(action.card, action.target, action.guess))
        except IllegalMove:
            return
    yield current, chance


def history(current):
    return current.events, engine.undrawn(current)


def endgame(rules, seed, wanted, most=7):
    """The deck and a view of the first random round to have `wanted` with few cards unseen."""
    rng = random.Random(seed)
    while True:
        deck = rng.sample(rules.deck, len(rules.deck))
        current = Round(rules, deck)
        while not current.over:
            current.play(rng.choice(current.legal_moves))
            if current.view(0).deck_size <= 2 and not current.over:
                view = current.view(current.turn)
                if len(unseen_places(view)) <= most and any(wanted(e, view) for e in view.events):
                    return view, deck


def misfit(view, chances, draws):
    """Chi-squared, in standard deviations above its mean."""
    rng = random.Random(0)
    counts = Counter(history(Round.sample(view, rng)) for _ in range(draws))
    assert counts.keys() <= chances.keys()
    squares = sum((counts[key] - p * draws) ** 2 / (p * draws) for key, p in chances.items())
    return (squares - (len(chances) - 1)) / math.sqrt(2 * len(chances))


def unseen(kind):
    return lambda event, view: (
        isinstance(event, kind)
        and view.seat
        not in {
            event.seat,
            getattr(event, "target", None),
        }
    )


def unseen_tie(event, view):
    return unseen(events.Compared)(event, view) and not any(
        isinstance(other, events.Eliminated) and other.by is Card.BARON for other in view.events
    )


def own_chancellor(event, view):
    return isinstance(event, events.Returned) and event.seat == view.seat


ENDGAMES = {
    "guard": (Rules(2), lambda event, view: getattr(event, "guess", None) in view.unseen, 7),
    "prince": (Rules(2), unseen(events.Discarded), 7),
    "baron": (Rules(3), unseen(events.Compared), 8),
    "tie": (Rules(3), unseen_tie, 8),
    "king": (Rules(3), unseen(events.Swapped), 8),
    "chancellor": (Rules(2, "2019"), unseen(events.Returned), 8),
    "own chancellor": (Rules(2, "2019"), own_chancellor, 7),
}


@pytest.mark.parametrize("name", ENDGAMES)
def test_frequencies_in_an_endgame_match_an_exact_enumeration(name):
    rules, wanted, most = ENDGAMES[name]
    view, deck = endgame(rules, 1, wanted, most)
    chances = enumerated(view, deck)
    assert len(chances) > 3
    assert misfit(view, chances, 3000) < 4
