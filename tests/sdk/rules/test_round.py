"""The rulings, each as a position, a move, and the position after."""

from collections import Counter

import pytest

from arena_sdk.rules import Card, IllegalMove, Move, Round, Rules, engine, events

SPY, GUARD, PRIEST, BARON, HANDMAID, PRINCE, CHANCELLOR, KING, COUNTESS, PRINCESS = Card


def deal(hands, draws, edition="classic", aside=None, last=False):
    """A round with these hands and first draws. With `last`, the pile holds nothing more."""
    rules = Rules(len(hands), edition)
    rest = list((Counter(rules.deck) - Counter([*hands, *draws, aside])).elements())
    laid_out = [aside or rest.pop(), *(rest.pop() for _ in range(3 * (len(hands) == 2)))]
    return engine.deal(
        rules, [*laid_out, *hands, *draws, *([] if last else rest)], 0, (0,) * len(hands)
    )


def after(current, *moves):
    for move in moves:
        current.play(move if isinstance(move, Move) else Move(move))
    return current


def known(current, viewer):
    return [player.known_card for player in current.view(viewer).players]


def test_handmaid_protects_until_her_players_next_turn():
    current = after(deal([HANDMAID, GUARD, GUARD], [PRIEST, GUARD, GUARD, BARON]), HANDMAID)
    assert {move.target for move in current.legal_moves} == {2}
    current.play(Move(GUARD, 2, KING))
    assert {move.target for move in current.legal_moves} == {1}
    current.play(Move(GUARD, 1, KING))
    assert not current.view(1).players[0].protected


def test_handmaid_discarded_to_a_prince_does_not_protect():
    current = after(deal([PRINCE, HANDMAID], [GUARD, BARON, PRIEST]), Move(PRINCE, 1))
    assert current.view(0).players[1].discards == (HANDMAID,)
    assert not current.view(0).players[1].protected


def test_handmaid_does_not_block_her_own_players_next_prince():
    current = after(deal([HANDMAID, COUNTESS], [PRINCE, GUARD, GUARD]), HANDMAID, COUNTESS)
    assert Move(PRINCE, 0) in current.legal_moves


@pytest.mark.parametrize("card", [GUARD, PRIEST, BARON, KING])
def test_with_every_opponent_protected_a_card_has_no_target_and_no_effect(card):
    current = after(deal([HANDMAID, card], [PRINCESS, HANDMAID, GUARD]), HANDMAID)
    assert set(current.legal_moves) == {Move(card), Move(HANDMAID)}
    assert after(current, card).hands == ((PRINCESS, GUARD), (HANDMAID,))


def test_with_every_opponent_protected_a_prince_targets_its_own_player():
    current = after(deal([HANDMAID, PRINCE], [GUARD, PRINCE]), HANDMAID)
    assert current.legal_moves == (Move(PRINCE, 1),)


def test_a_player_who_is_out_gets_no_turn():
    current = after(deal([GUARD, KING, PRIEST], [GUARD]), Move(GUARD, 1, KING))
    assert (current.turn, current.hands[1]) == (2, ())


def test_a_guard_that_names_the_princess_puts_her_holder_out_once():
    current = after(deal([GUARD, PRINCESS, PRIEST], [GUARD]), Move(GUARD, 1, PRINCESS))
    outs = [event for event in current.events if isinstance(event, events.Eliminated)]
    assert outs == [events.Eliminated(1, GUARD, PRINCESS)]


def test_playing_the_princess_puts_you_out_and_shows_your_other_card():
    current = after(deal([PRINCESS, GUARD], [BARON]), PRINCESS)
    assert current.winners == (1,)
    assert current.view(1).players[0].discards == (PRINCESS, BARON)


def test_the_princess_discarded_to_a_prince_draws_no_card():
    current = after(deal([PRINCE, PRINCESS, GUARD], [GUARD, KING]), Move(PRINCE, 1))
    assert current.hands == ((GUARD,), (), (GUARD, KING))


def test_the_baron_compares_the_remaining_card():
    assert after(deal([BARON, PRIEST], [GUARD]), Move(BARON, 1)).winners == (1,)
    assert after(deal([BARON, PRINCE], [KING]), Move(BARON, 1)).winners == (0,)


def test_a_baron_tie_puts_nobody_out_and_only_the_two_have_seen():
    current = after(deal([BARON, PRIEST, GUARD], [PRIEST]), Move(BARON, 1))
    assert all(current.hands)
    assert [known(current, seat) for seat in range(3)] == [
        [None, PRIEST, None],
        [PRIEST, None, None],
        [None, None, None],
    ]


def test_a_prince_on_an_empty_pile_gives_the_face_down_card():
    current = deal([PRINCE, GUARD], [BARON], aside=PRINCESS, last=True)
    assert after(current, Move(PRINCE, 1)).hands == ((BARON,), (PRINCESS,))
    assert current.winners == (1,)


@pytest.mark.parametrize("royal", [KING, PRINCE])
def test_the_countess_must_be_played_beside_the_king_or_a_prince(royal):
    current = deal([COUNTESS, GUARD], [royal])
    assert current.legal_moves == (Move(COUNTESS),)
    with pytest.raises(IllegalMove, match="while holding the Countess, who must be played"):
        current.play(Move(royal, 1))


def test_a_tie_for_the_highest_card_is_shared_whatever_was_discarded():
    current = after(deal([COUNTESS, BARON], [BARON], last=True), COUNTESS)
    assert current.winners == (0, 1)
    assert [player.tokens for player in current.view(0).players] == [1, 1]


def test_what_a_third_player_knew_follows_the_cards_through_a_king():
    current = deal([PRIEST, BARON, KING], [GUARD, COUNTESS, PRINCESS])
    after(current, Move(PRIEST, 1), COUNTESS, Move(KING, 1))
    assert known(current, 0) == [None, None, BARON]
    assert known(current, 1) == [None, None, BARON]
    assert known(current, 2) == [None, PRINCESS, None]


def test_a_known_card_lapses_when_its_holder_plays_its_like():
    current = after(deal([PRIEST, HANDMAID], [GUARD, HANDMAID]), Move(PRIEST, 1))
    assert known(current, 0) == [None, HANDMAID]
    assert known(after(current, HANDMAID), 0) == [None, None]


def test_a_known_card_lapses_when_its_holder_draws_for_a_chancellor():
    current = deal([PRIEST, KING], [GUARD, CHANCELLOR], "2019")
    assert known(after(current, Move(PRIEST, 1), CHANCELLOR), 0) == [None, None]


def test_a_chancellor_returns_cards_in_the_order_they_will_be_drawn():
    current = deal([CHANCELLOR, SPY], [COUNTESS, KING, PRINCE], "2019", last=True)
    assert len(after(current, CHANCELLOR).legal_moves) == 6  # the Countess rule is not in play
    current.play(Move(CHANCELLOR, keep=KING, bottom=[PRINCE, COUNTESS]))
    assert current.hands == ((KING,), (SPY, PRINCE))
    assert current.view(0).unseen[COUNTESS] == 0
    assert current.view(1).unseen[COUNTESS] == 1


def test_a_chancellor_draws_only_what_is_left():
    one_left = after(deal([CHANCELLOR, SPY], [GUARD, KING], "2019", last=True), CHANCELLOR)
    assert {(m.keep, m.bottom) for m in one_left.legal_moves} == {
        (GUARD, (KING,)),
        (KING, (GUARD,)),
    }
    assert after(deal([CHANCELLOR, SPY], [GUARD], "2019", last=True), CHANCELLOR).over


def test_the_spy_of_a_player_who_is_out_does_not_cancel_the_bonus():
    current = deal([SPY, SPY], [GUARD, KING, GUARD], "2019")
    after(current, SPY, SPY, Move(GUARD, 1, KING))
    assert (current.spy_bonus, current.view(0).players[0].tokens) == (0, 2)


def test_a_spy_discarded_to_a_prince_counts():
    current = after(deal([PRINCE, SPY], [KING, GUARD], "2019", last=True), Move(PRINCE, 1))
    assert (current.winners, current.spy_bonus) == ((0,), 1)


def test_two_spies_still_in_cancel_each_other():
    assert after(deal([SPY, SPY], [GUARD, KING], "2019", last=True), SPY, SPY).spy_bonus is None


def test_a_forfeit_shows_its_cards_and_the_others_play_on():
    current = deal([KING, GUARD, PRIEST], [BARON])
    current.forfeit(0)
    assert current.turn == 1
    assert current.view(1).players[0].discards == (KING, BARON)
    current.forfeit(2)
    assert current.winners == (1,)


@pytest.mark.parametrize(
    ("move", "words"),
    [
        (Move(KING, 1), "played the King while holding Guard and Handmaid"),
        (Move(GUARD, 0, KING), "must target seat 1"),
        (Move(GUARD, 1, GUARD), "other than Guard"),
        (Move(GUARD, 1, SPY), "a card of the edition"),
        (Move(HANDMAID, 1), "takes no target"),
        (GUARD, "a card, not a move"),
        (None, "None, which is not a move"),
    ],
)
def test_an_illegal_move_says_which_rule_and_changes_nothing(move, words):
    current = deal([GUARD, PRIEST], [HANDMAID])
    before = current.view(0)
    with pytest.raises(IllegalMove, match=words):
        current.play(move)
    assert current.view(0) == before


def test_cards_compare_by_strength_and_each_edition_prints_its_own_numbers():
    assert SPY < GUARD < CHANCELLOR < KING and SPY
    assert [Rules().value(card) for card in (GUARD, PRINCE, KING, PRINCESS)] == [1, 5, 6, 8]
    assert [Rules(edition="2019").value(card) for card in Card] == list(range(10))


def test_a_deck_that_is_not_the_editions_is_refused():
    with pytest.raises(ValueError, match="shuffle of the classic"):
        Round(Rules(), [GUARD] * 16)
