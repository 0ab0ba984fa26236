import asyncio
import threading
from itertools import islice

import grpc
import pytest
from grpc import StatusCode

from arena.competition.routing import Visit
from arena.model import FaultKind
from arena.referee.clock import Stopwatch
from arena.server import lag
from arena.server.messages import SERVICE
from arena.server.remotes import GAMES_IN_FLIGHT
from arena.store import competition
from arena_sdk._runtime.connection import pauses
from arena_sdk._wire import channels
from arena_sdk.v1 import competition_pb2 as pb
from tests.server.support import (
    Puppet,
    channel_to,
    hosted,
    issue,
    keep_built_ins,
    quick_hosting,
    remote_bot,
    until,
)
from tests.support import write_bot


@pytest.fixture
def server(db, workers):
    """With no built-in bots, so that remote ones meet only each other, for 2 and then 60 games."""
    keep_built_ins(db)
    usual = quick_hosting().settings
    hosting = quick_hosting(settings=usual.but(games=60), ladder_games=62)
    with hosted(db, workers, hosting) as running:
        yield running


def test_remote_bots_play_fresh_deals_a_few_at_a_time_and_then_the_ladder_idles(
    server, db, tournament
):
    puppets = [Puppet(server.address, issue(db, name)) for name in ("ada", "wei")]
    server.ladder.catch_up()
    played = tournament.games()
    assert len({(game.tournament, game.deal) for game in played}) == len(played) == 62
    assert not any(game.faults for game in played)
    assert max(puppet.most_open for puppet in puppets) == GAMES_IN_FLIGHT
    standings = tournament.ladder()["standings"]
    assert {(row["bot"], row["remote"]) for row in standings} == {("ada", True), ("wei", True)}


def test_a_drop_forfeits_the_games_in_flight_and_cancels_the_rest(server, db, tournament, arena):
    Puppet(server.address, issue(db, "ada"), turns=30)
    Puppet(server.address, issue(db, "wei"))
    server.ladder.catch_up()
    played = tournament.games(tournament=2)
    lost = [(game, fault) for game in played for fault in game.faults]
    assert 0 < len(lost) <= GAMES_IN_FLIGHT
    assert len(played) < 60
    for game, fault in lost:
        assert (game.seats[fault.seat], fault.cause.kind) == ("ada", FaultKind.DISCONNECT)
        assert (game.ranks[fault.seat], game.rated) == (2, True)
    (arena.folder / "export").write_text(arena("tournament", "export", 2).stdout)
    arena("tournament", "verify", "export")


def test_a_stream_ends_for_good_when_its_bot_is_revoked_retired_or_replaced(server, db, arena):
    tokens = {name: issue(db, name) for name in ("revoked", "retired", "replaced", "copied")}
    puppets = {name: Puppet(server.address, token) for name, token in tokens.items()}
    arena("token", "revoke", "revoked")
    arena("bot", "retire", "retired")
    successors = [
        Puppet(server.address, tokens["replaced"], version="2"),
        Puppet(server.address, tokens["copied"]),
    ]
    for puppet in puppets.values():
        puppet.ended()
        assert puppet.notices[-1].final
    assert [puppet.code for puppet in successors] == [None, None]
    assert Puppet(server.address, tokens["retired"]).ended() is StatusCode.FAILED_PRECONDITION


@pytest.mark.parametrize("ending", [StatusCode.UNAUTHENTICATED, StatusCode.CANCELLED])
def test_an_upload_under_way_ends_with_its_token_or_its_sender(server, db, arena, ending):
    token, done = issue(db, "ada"), threading.Event()

    def stalling():
        yield pb.SubmitRequest(name="a").SerializeToString()
        done.wait()

    def pending():
        with db.read() as session:
            return competition.pending(session)

    with channel_to(server.address) as channel:
        start = channel.stream_unary(f"/{SERVICE}/Submit")
        call = start.future(stalling(), 100, [("authorization", f"Bearer {token}")])
        until(pending, "the upload")
        if ending is StatusCode.CANCELLED:
            call.cancel()
        else:
            arena("token", "revoke", "ada")
        assert call.code() is ending
        until(lambda: not pending(), "the server to give the upload up", 20)
        done.set()


@pytest.mark.parametrize(("round_trip", "charged"), [(0, 0.3), (60, 0.04)])
def test_a_remote_clock_leaves_out_the_servers_own_delay(monkeypatch, round_trip, charged):
    now, beats = [0.0], asyncio.Queue()
    monkeypatch.setattr(lag, "monotonic", lambda: now[0])

    async def call():
        beats.put_nowait(None)
        await asyncio.sleep(round_trip)

    async def ten_ticks():
        visit = Visit(None, 1, lag.LagMeter(call).total, "")
        stopwatch = Stopwatch(0.03, visit.usage())
        for _ in range(10):
            if not round_trip:
                await beats.get()
            now[0] += 0.03
            stopwatch.tick(0.03, visit.usage())
        return stopwatch.used

    assert asyncio.run(ten_ticks()) == pytest.approx(charged)


def test_a_second_ctrl_c_does_not_cut_short_a_remote_bots_leaving(server, db, tmp_path):
    twice = "try:\n    signal.raise_signal(2)\nfinally:\n    signal.raise_signal(2)\n    note()"
    top = "import signal\ndef note(): print('left in order', file=sys.stderr)"
    bot = write_bot(tmp_path / "far.py", twice, top=f"import sys\n{top}")
    Puppet(server.address, issue(db, "ada"))
    with remote_bot(bot, {"ARENA_SERVER": server.address, "ARENA_TOKEN": issue(db, "zoe")}) as far:
        until(lambda: server.ladder.catch_up() or far.poll() is not None, "the bot's end")
        assert (far.returncode, far.stderr.read().splitlines()[-1]) == (130, "left in order")


def test_the_pauses_between_attempts_grow_to_a_minute():
    waits = list(islice(pauses(), 12))
    assert waits[0] <= 0.5 < 2 <= waits[3] <= 4 < 30 <= waits[-1] <= 60


def test_a_token_goes_in_plain_text_only_to_this_machine(monkeypatch):
    monkeypatch.delenv("ARENA_CA", raising=False)
    monkeypatch.setattr(grpc, "insecure_channel", lambda *_: "plain")
    monkeypatch.setattr(grpc, "secure_channel", lambda *_: "tls")
    local = ["127.0.0.1:1", "localhost:1", "[::1]:1"]
    distant = ["arena.invalid:1", "127.0.0.1.invalid:1", "192.0.2.1:1"]
    assert [channels.open_channel(each) for each in local + distant] == 3 * ["plain"] + 3 * ["tls"]
