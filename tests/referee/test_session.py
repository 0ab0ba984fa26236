"""The clock and the blame, with time passed in."""

import pytest

from arena.model.games import Cause, FaultKind, Limits, Usage
from arena.referee.clock import Stopwatch
from arena.referee.session import Seat, Session
from arena_sdk.v1 import referee_pb2 as pb

CRASH = Cause(FaultKind.CRASH, "died")
TICK = 0.025


class Remembering(Seat):
    def __init__(self, deal, bank):
        super().__init__(deal, bank)
        self.turns = []

    def earlier_turns(self):
        return self.turns[:-1]


class Peer:
    """Plays the bot's part. It has answered once already, and has a turn open in each game."""

    def __init__(self, games, bank=0.0):
        self.session = Session(Limits(time_bank=bank))
        self.session.connect(0)
        self.seats = [Remembering(deal, bank) for deal in range(games)]
        self.ask(0)
        self.answer(self.read())
        for deal in range(games):
            self.ask(deal)

    def ask(self, deal):
        seat = self.seats[deal]
        seat.turn = pb.Turn(game=deal).SerializeToString()
        seat.turns.append(seat.turn)
        self.session.ask(seat)

    def read(self):
        batches = [pb.PlayResponse.FromString(data).batch for data in self.session.outgoing(0)]
        return [turn for batch in batches for turn in batch.turns]

    def answer(self, turns, **flags):
        answers = pb.Answers(answers=[pb.Answer(turn=turn.id, move=0) for turn in turns], **flags)
        rulings = self.session.receive(pb.PlayRequest(answers=answers).SerializeToString(), 0)
        return [(seat.deal, getattr(result, "kind", result)) for seat, result in rulings]

    def wait(self, seconds):
        """Whether time was called."""
        ticks = range(round(seconds / TICK))
        return bool([message for _ in ticks for message in self.session.tick(TICK, lambda: None)])

    def crash(self):
        rulings = self.session.lose(CRASH)
        self.session.connect(0)
        return [seat.deal for seat, _ in rulings]


def test_only_the_oldest_turn_has_a_running_clock():
    peer = Peer(5)
    for turn in peer.read():
        assert not peer.wait(0.9)
        assert peer.answer([turn]) == [(turn.game, 0)]


def test_a_late_answer_loses_its_own_game_and_no_clock_runs_until_it_comes():
    peer = Peer(3)
    turns = peer.read()
    assert peer.wait(1.1)
    assert not peer.wait(1.5)
    assert peer.answer(turns) == [(0, "timeout"), (1, 0), (2, 0)]


def test_a_stall_of_the_referee_costs_a_bot_one_capped_tick():
    peer = Peer(1)
    turns = peer.read()
    peer.wait(0.5)
    assert peer.session.tick(60, lambda: None) == []
    assert peer.answer(turns) == [(0, 0)]


def test_the_bank_pays_for_slow_moves_until_it_is_empty():
    peer = Peer(1, bank=1.0)
    turns = peer.read()
    assert not peer.wait(1.8)
    assert peer.answer(turns) == [(0, 0)]
    peer.ask(0)
    peer.read()
    assert peer.wait(1.5)


def test_a_bot_that_is_silent_at_the_hard_limit_is_in_breach():
    peer = Peer(1)
    peer.read()
    peer.wait(2.9)
    assert peer.session.breach is None
    peer.wait(0.3)
    assert peer.session.breach.kind == "timeout"


def test_after_a_crash_games_are_restored_one_at_a_time_and_only_a_lone_turn_is_blamed():
    peer = Peer(3)
    peer.read()
    assert peer.crash() == []
    turns = peer.read()
    assert [turn.game for turn in turns] == [0, 0]
    assert peer.answer(turns) == [(0, 0)]
    assert [turn.game for turn in peer.read()] == [1]
    assert peer.crash() == [1]
    assert peer.answer(peer.read()) == [(2, 0)]
    assert peer.session.unexplained == []


def test_a_turn_that_is_sent_again_is_on_the_clock_too():
    peer = Peer(2)
    peer.read()
    peer.crash()
    earlier, latest = peer.read()
    assert peer.wait(1.2)
    assert peer.answer([earlier]) + peer.answer([latest]) == [(0, "timeout")]


def test_after_three_crashes_that_no_turn_repeats_turns_go_one_at_a_time():
    peer = Peer(2)
    for _ in range(3):
        assert len({turn.game for turn in peer.read()}) == 2
        assert peer.crash() == []
        assert peer.answer(peer.read()) + peer.answer(peer.read()) == [(0, 0), (1, 0)]
        peer.ask(0)
        peer.ask(1)
    assert len(peer.session.unexplained) == 3
    assert len(peer.read()) == 1


def test_a_bot_that_keeps_dying_between_turns_pays_in_the_end():
    peer = Peer(1)
    for _ in range(4):
        assert peer.session.forfeits() == []
        assert peer.crash() == []
    assert [cause.restarted for _, cause in peer.session.forfeits()] == [True]


def test_an_answer_held_up_by_a_later_turn_is_not_blamed():
    peer = Peer(2)
    turns = peer.read()
    assert peer.wait(1.2)
    assert peer.answer(turns, held_up=True) == []
    assert peer.session.lose(peer.session.breach) == []


@pytest.mark.parametrize("order", [[1], [0, 0], [0, 1, 1], []])
def test_a_message_that_breaks_the_order_counts_for_nothing(order):
    peer = Peer(2)
    turns = peer.read()
    assert peer.answer([turns[index] for index in order]) == []
    assert peer.session.breach.kind == "illegal"


def test_waiting_for_a_cpu_is_free_and_running_or_sleeping_is_not():
    def used(running, waiting, runnable):
        watch = Stopwatch(TICK, Usage(0, 0, runnable))
        for tick in range(1, 41):
            watch.tick(TICK, Usage(running * tick * TICK, waiting * tick * TICK, runnable))
        return watch.used

    assert used(0.1, 0.9, True) == pytest.approx(0.1)
    assert used(0, 0, True) == 0
    assert used(0, 0, False) == pytest.approx(1)
    assert used(4, 3, True) == pytest.approx(1)
