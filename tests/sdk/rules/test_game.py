import random
from collections import Counter

import pytest

from arena_sdk.rules import Card, Rules
from arena_sdk.rules.engine import Dealer, Game


def games(rules, count):
    """Each game of random play, with the starter of each of its rounds."""
    rng, dealer = random.Random(1), Dealer("seed", rules, "ab")
    for deal in range(count):
        game, starters = Game(rules, dealer.decks(deal)), {}
        while not game.over:
            starters[len(game.decks)] = game.starter
            game.choose(rng.randrange(len(game.round.legal_moves)))
        yield game, list(starters.values())


def test_the_tokens_to_win_are_the_rulebooks():
    assert [Rules(n).tokens for n in range(2, 7)] == [7, 5, 4, 3, 3]
    assert [Rules(n, "2019").tokens for n in range(2, 7)] == [6, 5, 4, 3, 3]


def test_the_winner_starts_and_after_a_tie_the_first_winner_after_the_last_starter():
    ties = 0
    for game, starters in games(Rules(4), 300):
        assert starters[0] == 0
        for ended, last, following in zip(game.ended, starters, starters[1:], strict=False):
            in_turn = [(last + step) % 4 for step in range(1, 5)]
            assert following == next(seat for seat in in_turn if seat in ended.winners)
            ties += len(ended.winners) > 1
    assert ties


def test_all_who_reach_the_target_share_first_place_and_equal_tokens_share_a_place():
    shared = 0
    for game, _ in games(Rules(4, "2019", tokens=2), 300):
        capped = [min(tokens, 2) for tokens in game.tokens]
        assert max(capped) == 2
        assert game.ranks == tuple(1 + sum(other > own for other in capped) for own in capped)
        shared += game.ranks.count(1) > 1
    assert shared


def test_forfeits_share_last_place_and_are_dealt_no_more():
    rules = Rules(4)
    game = Game(rules, Dealer("seed", rules, "ab").decks(0))
    game.forfeit()
    game.forfeit()
    while not game.over:
        assert game.round.hands[:2] == ((), ())
        game.choose(0)
    assert game.ranks[:2] == (3, 3)
    assert max(game.tokens) == 4


def test_the_last_one_left_wins_the_game():
    game = Game(Rules(), Dealer("seed", Rules(), "ab").decks(0))
    game.forfeit()
    assert (game.over, game.ranks) == (True, (2, 1))


def test_decks_depend_on_the_seed_and_the_names_but_not_on_their_order():
    def deck(seed, names):
        return next(Dealer(seed, Rules(), names).decks(0))

    assert deck("a", "xy") == deck("a", "yx")
    assert deck("a", "xy") not in (deck("b", "xy"), deck("a", "xz"))


def test_the_princess_lies_anywhere_in_the_deck_equally_often():
    dealer = Dealer("seed", Rules(), "ab")
    places = Counter(next(dealer.decks(deal)).index(Card.PRINCESS) for deal in range(8000))
    assert sum((count - 500) ** 2 / 500 for count in places.values()) < 37.7  # chi-square, 99.9%


@pytest.mark.parametrize("players", [2, 3, 6])
def test_over_a_deals_rotations_each_bot_has_each_seat_once(players):
    dealer = Dealer("seed", Rules(players), "ab")
    seatings = [dealer.seating(range(players), 5, turn) for turn in range(players)]
    assert all(sorted(seat) == list(range(players)) for seat in zip(*seatings, strict=True))
    orders = {tuple(dealer.seating(range(players), deal, 0)) for deal in range(50)}
    assert (len(orders) > 1) == (players > 2)
