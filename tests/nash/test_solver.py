"""The trainer has rules of its own, in C. These hold it to the engine."""

import ctypes

import pytest

from arena_sdk import Card
from arena_sdk.rules import Rules
from example_bots.nash.bot import CARDS, RANK, STRATEGY, Position, kept_by
from example_bots.training.nash.solver import Solver, compiled
from tests.nash import small_decks
from tests.support import need, random_play

WON, LOST = 1, 2


@pytest.fixture(scope="module")
def library():
    need("cc", "install gcc")
    return compiled("-O0")


def test_the_trainer_and_the_bot_follow_the_engine_move_for_move(library):
    numbers = set()
    for seed in range(400):
        for current in random_play(Rules(), seed):
            if current.over:
                break
            view, theirs = current.view(current.turn), current.hands[1 - current.turn][0]
            *_, (position, _) = STRATEGY.follow(view)
            assert position._replace(recent=()) == public_position(current)
            assert position.protected == view.players[1 - view.seat].protected
            for move in (each for each in view.legal_moves if each.card is not Card.PRINCESS):
                number, kept, cell = (
                    position.number(move, view.seat),
                    kept_by(move, view),
                    ctypes.c_int(),
                )
                ranks = RANK[kept] - 1, RANK[theirs] - 1
                key = library.play(
                    ctypes.c_uint64(position.key()), number, *ranks, ctypes.byref(cell)
                )
                then = small_decks.after(current, move)
                numbers.add(number)
                if not all(then.hands):
                    assert (key, cell.value) == (0, WON if then.hands[view.seat] else LOST)
                elif then.over:
                    assert 0 < key >> 60 <= 3
                else:
                    assert key == position.after(number, kept, theirs).key()
                    assert key >> 28 == public_position(then).key() >> 28
    assert numbers == set(range(1, 16))


def public_position(current):
    mover, waiter = current.view(current.turn), current.view(1 - current.turn)
    seen = [*mover.face_up, *(card for player in mover.players for card in player.discards)]
    return Position(
        tuple(current.rules.deck.count(card) - seen.count(card) for card in CARDS),
        waiter.players[mover.seat].known_card,
        mover.players[waiter.seat].known_card,
    )


@pytest.mark.parametrize(
    "copies", [(2, 1, 1, 0, 1, 0, 0, 1), (1, 0, 0, 1, 1, 1, 1, 1), (2, 0, 2, 1, 0, 1, 0, 0)]
)
def test_the_best_response_is_that_of_brute_force_and_training_drives_it_to_a_half(library, copies):
    solver = Solver(deck=copies, face_up=0, library=library)
    solver.train(1)
    assert small_decks.best_response(solver, copies) == pytest.approx(
        solver.best_response(), abs=1e-5
    )
    assert solver.best_response() > 0.55
    for _ in range(2):
        solver.remember_more(10_000)
    solver.train(300)
    exact = solver.best_response()
    assert 0.5 - 1e-5 < solver.become_responder(3) < exact + 1e-5 < 0.502
