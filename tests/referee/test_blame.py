"""The blame and the turn clock, each by itself."""

import pytest

from arena.model import Cause, Limits, reasons
from arena.referee.blame import Blame
from arena.referee.turn_clock import TurnClock

CRASH = Cause(reasons.EXITED(status=1))


def run(clock, seconds, bank):
    for _ in range(2 + round(seconds / 0.025)):
        breach = clock.tick(0.025, lambda: None, bank, batch=False)
    return breach


def test_a_crash_among_several_turns_makes_suspects_and_costs_the_one_that_repeats_it():
    blame = Blame()
    assert blame.crashed(CRASH, "abc", "ab") is None
    assert (blame.suspects, blame.allows_batches) == ({"a", "b"}, False)
    assert blame.crashed(CRASH, "a", "a") == "a"
    blame.answered([("b", 0)])
    assert (blame.take_unexplained(), blame.allows_batches) == ((), True)


def test_a_crash_that_no_turn_repeats_is_reported_once():
    blame = Blame()
    blame.crashed(CRASH, "ab", "ab")
    blame.answered([("a", 0), ("b", 0)])
    assert (blame.take_unexplained(), blame.take_unexplained()) == ((CRASH,), ())


def test_a_turn_is_blamed_only_when_it_is_the_first_of_a_fresh_process():
    blame = Blame()
    assert blame.crashed(CRASH, "abc", "abc") is None
    blame.answered([("a", 0)])
    assert blame.crashed(CRASH, "c", "c") is None
    assert blame.next_among("abc") == ["c"]
    assert blame.crashed(CRASH, "c", "c") == "c"


def test_a_lone_turn_gets_a_second_try_unless_it_has_computed_past_its_limit():
    assert Blame().crashed(CRASH, "a", "a") is None
    assert Blame().crashed(CRASH, "a", "a", overspent=True) == "a"


def test_a_slow_move_is_paid_from_the_bank_and_a_slower_one_is_late():
    clock = TurnClock(Limits(move_time=1))
    run(clock, 1.5, bank=2)
    assert (clock.stop(2, 0), clock.take_lateness()) == (pytest.approx(1.5), None)
    assert run(clock, 2.6, bank=1.5) is None
    assert (clock.stop(1.5, 0), clock.take_lateness().kind) == (0, "timeout")
