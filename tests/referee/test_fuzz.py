"""Whatever a bot sends, and whenever it dies, its games end, and its opponent has no fault."""

import os

from hypothesis import given, settings
from hypothesis import strategies as st

from arena.model import Cause, Entrant, Limits, Settings, Unit, reasons
from arena.model.transcript import Replay
from arena.referee.games import Games
from arena.referee.grpc_transport import GrpcTransport
from arena.referee.session import Session, apply
from arena.text import printable
from arena_sdk.rules import Rules
from arena_sdk.v1 import referee_pb2 as pb

failures = st.fixed_dictionaries({"kind": st.integers(0, 9), "message": st.text(max_size=9)})
mischief = st.one_of(
    st.binary(max_size=30),
    st.tuples(st.just("flip"), st.integers(0, 999), st.integers(1, 255)),
    st.tuples(st.just("move"), st.integers(0, 2**32 - 1)),
    st.tuples(st.just("failure"), failures),
    st.tuples(st.just("wait"), st.integers(0, 150)),
    st.tuples(st.sampled_from(["half", "twice", "held up", "die", "answer"])),
)


def connect(session, first_id=0):
    session.connect(GrpcTransport(pb.Hello(concurrency=9, wants_round_results=not first_id)))
    session.transport.sent = session.transport.answered = first_id


def due(session, open_turns):
    session.flush(0)
    while not session.transport.outbox.empty():
        data = session.transport.outbox.get_nowait()
        open_turns += [turn.id for turn in pb.PlayResponse.FromString(data).batch.turns]
    return open_turns


def receive(session, data):
    return session.receive(session.transport.decode(data), 0)


def reply(turns, held_up=False, **result):
    answers = [{"turn": turn, **(result or {"move": 0})} for turn in turns]
    return pb.PlayRequest(answers={"answers": answers, "held_up": held_up}).SerializeToString()


def misbehave(session, turns, step):
    """The messages that a step sends."""
    match step:
        case bytes():
            return [step]
        case ("flip", place, bits):
            data = bytearray(reply(turns))
            data[place % len(data)] ^= bits
            return [bytes(data)]
        case ("move" | "failure" as key, value):
            return [reply(turns[:1], **{key: value})]
        case ("wait", ticks):
            for _ in range(ticks):
                session.tick(0.025, lambda: None)
            return []
        case ("die",):
            session.breach = Cause(reasons.EXITED(status=1))
            return []
        case ("half",):
            return [reply(turns[: len(turns) // 2])]
    return [reply(turns, held_up=step == ("held up",))] * (1 + (step == ("twice",)))


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)))
@given(st.lists(mischief, max_size=25), st.sampled_from([1, 4]))
def test_no_run_of_messages_breaks_the_referee_or_harms_the_opponent(steps, at_once):
    rules, entrants = Rules(tokens=2), (Entrant("wild", ""), Entrant("tame", ""))
    sessions = wild, tame = Session(Limits()), Session(Limits())
    for session in sessions:
        connect(session, 2**32 - 3)  # ids wrap round
    unit = Unit("fuzz", Settings(rules=rules, concurrency=at_once), entrants, 0, 0, range(6))
    games, steps, turns = Games(unit, sessions), iter(steps), []
    for _ in range(1000):
        if games.over:
            break
        games.deal()
        apply(wild.forfeits())
        if asked := due(tame, []):
            apply(receive(tame, reply(asked)))
        if due(wild, turns):
            for message in misbehave(wild, turns, next(steps, ("answer",))):
                apply(receive(wild, message))
            turns = turns[len(turns) - (wild.transport.sent - wild.transport.answered) :]
        if wild.breach:
            apply(wild.lose(wild.breach))
            connect(wild)
            turns = []
    assert [game.deal for game in games.finished] == list(range(6))
    for game in games.finished:
        assert len(list(Replay(rules, game.transcript))) == game.decisions + len(game.faults)
        for fault in game.faults:
            assert game.seats[fault.seat] == 0
            assert fault.cause.message == printable(fault.cause.message)
