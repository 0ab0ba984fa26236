"""The clock and the blame, with time passed in."""

import pytest

from arena.model import Cause, Limits, reasons
from arena.referee import grpc_transport
from arena.referee.clock import Stopwatch, Usage
from arena.referee.grpc_transport import GrpcTransport
from arena.referee.session import Seat, Session
from arena.referee.transport import Answers, GameOver, Transport, Turn
from arena_sdk._wire import packed, reading
from arena_sdk.rules import Round, Rules
from arena_sdk.v1 import referee_pb2 as pb

CRASH = Cause(reasons.EXITED(status=1))
TICK = 0.025


class Recording(Transport):
    def __init__(self):
        self.turns, self.times_up = [], 0

    def send(self, turns, ended):
        self.turns += turns

    def time_up(self):
        self.times_up += 1


class Asked(Seat):
    def __init__(self, game, bank, turns):
        super().__init__(game, 0, None, 1, bank)
        self._turns = turns

    def earlier_turns(self):
        return self._turns[:-1]


class Peer:
    """Plays the bot's part. It has answered once already, and has a turn open in each game."""

    def __init__(self, games, bank=0.0, move_time=1.0):
        self.session = Session(Limits(move_time=move_time, time_bank=bank))
        self.session.connect(Recording())
        self.asked = [[] for _ in range(games)]
        self.seats = [Asked(n, bank, turns) for n, turns in enumerate(self.asked)]
        self.ask(0)
        self.answer(self.read())
        for deal in range(games):
            self.ask(deal)

    def ask(self, deal):
        seat = self.seats[deal]
        self.asked[deal].append(Turn(deal, 0, 1, None, ()))
        self.session.ask(seat)

    def read(self):
        self.session.flush(0)
        turns, self.session.transport.turns = self.session.transport.turns, []
        return turns

    def answer(self, turns, held_up=False):
        rulings = self.session.receive(Answers([0] * len(turns), held_up), 0)
        return [(seat.game, getattr(result, "kind", result)) for seat, result in rulings]

    def wait(self, seconds, tick=TICK):
        """Whether time was called."""
        before = self.session.transport.times_up
        for _ in range(round(seconds / tick)):
            self.session.tick(tick, lambda: None)
        return self.session.transport.times_up > before

    def crash(self):
        rulings = self.session.lose(CRASH)
        self.session.connect(Recording())
        return [seat.game for seat, _ in rulings]


def test_only_the_oldest_turn_has_a_running_clock():
    peer = Peer(5)
    for turn in peer.read():
        assert not peer.wait(0.9)
        assert peer.answer([turn]) == [(turn.game, 0)]


def test_a_few_milliseconds_on_the_way_do_not_pass_a_limit_of_five():
    peer = Peer(2, move_time=0.005)
    peer.read()
    assert not peer.wait(0.02, tick=0.002)
    assert peer.wait(0.02, tick=0.002)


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
    assert not peer.wait(60, tick=60)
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
    assert peer.crash() == []
    assert [turn.game for turn in peer.read()] == [1]
    assert peer.crash() == [1]
    assert peer.answer(peer.read()) == [(2, 0)]
    assert peer.session.blame.unexplained == []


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
    assert len(peer.session.blame.unexplained) == 3
    assert len(peer.read()) == 1


@pytest.mark.parametrize(("computing", "blamed"), [(False, []), (True, [0])])
def test_a_bot_that_dies_after_its_time_is_up_gets_no_second_think(computing, blamed):
    peer = Peer(1)
    peer.read()
    for tick in range(60):
        peer.session.tick(TICK, lambda ran=computing * tick * TICK: Usage(ran, 0, computing))
    assert peer.crash() == blamed


@pytest.mark.parametrize(("computing", "tries"), [(False, 2), (True, 1)])
def test_a_late_move_is_tried_again_only_if_the_bot_hardly_computed(computing, tries):
    peer, rulings = Peer(1), []
    for _ in range(tries):
        assert rulings == []
        *earlier, last = peer.read()
        if earlier:
            peer.answer(earlier)
        for tick in range(60):
            peer.session.tick(TICK, lambda ran=computing * tick * TICK: Usage(ran, 0, computing))
        rulings = peer.answer([last]) or peer.crash()
    assert rulings == [(0, "timeout")]


def test_an_answer_held_up_by_a_later_turn_is_not_blamed():
    peer = Peer(2)
    turns = peer.read()
    assert peer.wait(1.2)
    assert peer.answer(turns, held_up=True) == []
    assert peer.session.lose(peer.session.breach) == []


@pytest.mark.parametrize("order", [[1], [0, 0], [0, 1, 1], []])
def test_a_message_that_breaks_the_order_counts_for_nothing(order):
    peer, transport = Peer(2), GrpcTransport(pb.Hello())
    transport.sent = len(peer.read())
    answers = {"answers": [{"turn": turn, "move": 0} for turn in order]}
    news = transport.decode(pb.PlayRequest(answers=answers).SerializeToString())
    assert peer.session.receive(news, 0) == []
    assert peer.session.breach.kind == "illegal"


def test_more_packed_moves_than_open_turns_count_for_nothing():
    transport = GrpcTransport(pb.Hello())
    transport.sent = 2
    three, two = (pb.PlayRequest(answers={"packed_moves": moves}) for moves in (b"abc", b"ab"))
    assert transport.decode(three.SerializeToString()).kind == "illegal"
    assert list(transport.decode(two.SerializeToString()).results) == [97, 98]


@pytest.mark.parametrize("packed_format", [packed.FORMAT, 0, 99])
def test_a_large_batch_is_split_in_order_and_packed_only_in_a_known_format(
    monkeypatch, packed_format
):
    monkeypatch.setattr(grpc_transport, "MAX_MESSAGE_BYTES", 500)
    transport, heard = GrpcTransport(pb.Hello(packed_format=packed_format)), []
    transport.outbox.get_nowait()
    ended = [GameOver(game, 0, 0, (1, 2), (7, 0), ()) for game in range(30)]
    transport.send([Turn(n, 0, 1, Round(Rules(), Rules().deck), ()) for n in range(30, 40)], ended)
    while not transport.outbox.empty():
        message = transport.outbox.get_nowait()
        assert len(message) <= 500
        batch = pb.PlayResponse.FromString(message).batch
        if packed_format == packed.FORMAT:
            heard += packed.Reader(batch.packed_games_ended).games_over()
            heard += packed.Reader(batch.packed_turns).turns()
        else:
            heard += [*reading.games_over(batch), *reading.turns(batch)]
            assert all(turn.id == turn.game - 30 for turn in batch.turns)
    assert ([each[0] for each in heard], transport.sent) == (list(range(40)), 10)


def test_no_clock_runs_for_a_transport_that_is_not_timed():
    peer = Peer(1)
    peer.session.transport.timed = False
    turns = peer.read()
    assert not peer.wait(10)
    assert peer.answer(turns) == [(0, 0)]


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


@pytest.mark.parametrize(("seconds", "running", "used"), [(10, 0, 0), (10, 0.5, 5), (32, 0, 2)])
def test_waiting_for_the_disk_is_free_for_half_a_minute(seconds, running, used):
    watch = Stopwatch(TICK, Usage(0, 0, False, paging=True))
    for tick in range(1, round(seconds / TICK) + 1):
        watch.tick(TICK, Usage(running * tick * TICK, 0, False, paging=True))
    assert watch.used == pytest.approx(used, abs=2 * TICK)
