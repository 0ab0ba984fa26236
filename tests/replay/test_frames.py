import random
from collections import Counter
from itertools import count

import pytest

from arena.model import Cause, Fault, StoredGame, reasons
from arena.model.transcript import Replay, pack
from arena.replay.frames import frames
from arena.replay.habits import Ending, study
from arena_sdk import Card, Move
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Game

EVERY_SIZE = [Rules(2, tokens=2), Rules(3, "2019", 2), Rules(6, "2019", 1)]


def stored(game, faults=()):
    names = tuple("abcdef"[: game.rules.players])
    return StoredGame(1, 1, game.rules, 0, True, names, game.ranks, game.tokens, faults, pack(game))


def random_game(rules, seed):
    rng = random.Random(seed)
    game = Game(rules, (rng.sample(rules.deck, len(rules.deck)) for _ in count()))
    faults = []
    while not game.over:
        if rng.random() < 0.02:
            cause = Cause(reasons.HELD_UP)
            faults.append(Fault(game.round.turn, len(game.choices) + 1, cause))
            game.forfeit()
        else:
            game.choose(rng.randrange(len(game.round.legal_moves)))
    return stored(game, tuple(faults))


def one_round(deck, moves, rules):
    game = Game(rules, iter([deck]))
    for move in moves:
        game.choose(game.round.legal_moves.index(move))
    return stored(game)


def endings(habits):
    return +Counter(habits.rounds_won), +Counter(habits.rounds_lost)


def deck_with(*cards):
    """A two-player deck that deals `cards` first."""
    rest = list((Counter(Rules().deck) - Counter(cards)).elements())
    return [*rest[:4], *cards, *rest[4:]]


@pytest.mark.parametrize("rules", EVERY_SIZE)
def test_the_all_seeing_frames_account_for_every_card_and_end_on_the_result(rules):
    for seed in range(25):
        game = random_game(rules, seed)
        film = frames(game)
        for frame in film:
            held = [card for place in frame.players for card in (*place.hand, *place.discards)]
            shown = Counter([*held, *frame.face_up, *frame.face_down])
            assert shown <= Counter(rules.deck)
            assert shown.total() + frame.deck_size == len(rules.deck)
        assert tuple(place.tokens for place in film[-1].players) == game.tokens
        alone = len(game.faults) == rules.players - 1
        assert film[-1].text[0].endswith("the game by forfeit." if alone else "the game.")
        assert ("forfeit" in " ".join(film[-1].text)) == bool(game.faults)
        forfeits = [frame.move for frame in film if "forfeits" in frame.text[0]]
        assert forfeits == [fault.move for fault in game.faults]


@pytest.mark.parametrize("rules", EVERY_SIZE)
def test_a_seat_sees_of_another_hand_only_what_it_knew_and_the_card_played(rules):
    for seed in range(15):
        game, seat = random_game(rules, seed), seed % rules.players
        replay = Replay(rules, game.transcript)
        decisions = (frame for frame in frames(game, seat) if frame.move)
        for move, frame in zip(replay, decisions, strict=True):
            view = replay.game.round.view(seat)
            assert frame.face_down == [None]
            assert frame.mistake is None or frame.turn == seat
            for place, player in zip(frame.players, view.players, strict=True):
                allowed = set(view.hand) if place.seat == seat else {player.known_card}
                if move and move.keep is None and place.seat == frame.turn:
                    allowed.add(move.card)
                assert set(place.hand) - {None} == allowed - {None}


def test_games_that_a_seat_could_not_tell_apart_give_it_the_same_frames():
    rules, compared = Rules(3, "2019", 1), 0
    for seed in range(30):
        game = random_game(rules, seed)
        replay = Replay(rules, game.transcript)
        moves = list(replay)
        deck = list(replay.game.decks[0])
        if None in moves or deck[1] is deck[4]:
            continue
        # Seat 0 is dealt the card that it drew, and draws the one that it was dealt.
        deck[1], deck[4] = deck[4], deck[1]
        twin = one_round(deck, moves, rules)
        assert frames(twin, 1) == frames(game, 1)
        assert frames(twin) != frames(game)
        compared += 1
    assert compared > 10


def test_a_chancellors_choice_is_told_only_to_those_who_saw_it():
    rules = Rules(2, "2019", 1)
    top = [Card.CHANCELLOR, Card.PRINCESS, Card.KING, Card.PRIEST, Card.BARON]
    rest = list((Counter(rules.deck) - Counter(top)).elements())
    keep = Move(Card.CHANCELLOR, keep=Card.KING, bottom=(Card.PRIEST, Card.BARON))
    moves = [Move(Card.CHANCELLOR), keep, Move(Card.PRINCESS)]
    game = one_round([*rest[:4], *top, *rest[4:]], moves, rules)
    told = {seat: [tuple(f.text) for f in frames(game, seat)[:2]] for seat in (0, 1)}
    assert told[0][1] == ("a keeps the King.", "a puts a Priest and a Baron under the pile.")
    assert told[1] == [
        ("a plays a Chancellor.", "a draws a card.", "a draws a card."),
        ("a keeps one card.", "a puts two cards under the pile."),
    ]


@pytest.mark.parametrize(
    ("cards", "move", "winner", "ending"),
    [
        ((Card.GUARD, Card.KING, Card.PRIEST), Move(Card.GUARD, 1, Card.KING), 0, Ending.GUARD),
        ((Card.BARON, Card.KING, Card.PRIEST), Move(Card.BARON, 1), 1, Ending.BARON),
        ((Card.PRINCE, Card.PRINCESS, Card.PRIEST), Move(Card.PRINCE, 1), 0, Ending.PRINCE),
        ((Card.PRINCESS, Card.KING, Card.PRIEST), Move(Card.PRINCESS), 1, Ending.PRINCESS),
    ],
)
def test_a_round_is_won_and_lost_by_the_card_that_settled_it(cards, move, winner, ending):
    game = one_round(deck_with(*cards), [move], Rules(tokens=1))
    first, second = study([(game, winner)]), study([(game, 1 - winner)])
    assert endings(first) == ({ending: 1}, {})
    assert endings(second) == ({}, {ending: 1})


def test_habits_count_the_rounds_and_mistakes_that_the_replays_show():
    games = [random_game(Rules(3, tokens=2), seed) for seed in range(40)]
    habits = study((game, 0) for game in games)
    flagged = [frame.mistake.kind for game in games for frame in frames(game, 0) if frame.mistake]
    assert sum(habits.rounds_won.values()) == sum(game.tokens[0] for game in games)
    assert +Counter(habits.mistakes) == Counter(flagged)
    assert set(endings(habits)[1]) == set(Ending)
