"""What may stand between an entrant and the server. All of it is on loopback."""

import contextlib
import http.server
import select
import socket
import threading

import grpc
import pytest

from arena.server import listening
from arena_sdk._wire import channels
from tests.server.support import Puppet, hosted, issue, until

WATCH = "/grpc.health.v1.Health/Watch"


@pytest.fixture
def proxy():
    """It refuses every tunnel, and notes where each was to go."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_CONNECT(self):
            server.asked.append(self.path)
            self.send_error(403)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy_yet(monkeypatch):
    for name in ("grpc_proxy", "https_proxy", "http_proxy", "no_grpc_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)


def test_a_proxy_in_the_way_is_named_without_its_password(arena, proxy):
    address = f"127.0.0.1:{proxy.server_port}"
    env = {"https_proxy": f"http://ada:sesame@{address}", "ARENA_TOKEN": "x"}
    said = arena("submit", "random", "--server", "arena.invalid:50051", env=env, code=1).stderr
    assert set(proxy.asked) == {"arena.invalid:50051"}
    assert f"the proxy {address} (from https_proxy)" in said
    assert "no_proxy=arena.invalid" in said
    assert "sesame" not in said


@pytest.mark.parametrize(
    ("server", "spared"),
    [("localhost:1", ""), ("a.example.org:1", "b.org, .example.org"), ("10.1.2.3:1", "10.0.0.0/8")],
)
def test_a_proxy_that_is_gone_round_is_not_blamed(monkeypatch, server, spared):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", spared)
    assert "proxy" not in channels.why_unreachable(server, "refused")


@contextlib.contextmanager
def relay(address):
    """An address that leads to `address`, and an event that freezes it with both ends open."""
    frozen, ends = threading.Event(), []

    def carry():
        host, port = address.split(":")
        ends.extend([listener.accept()[0], socket.create_connection((host, int(port)))])
        while not frozen.is_set():
            for end in select.select(ends, [], [], 0.01)[0]:
                ends[end is ends[0]].sendall(end.recv(1 << 16))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=carry, daemon=True).start()
        try:
            yield f"127.0.0.1:{listener.getsockname()[1]}", frozen
        finally:
            frozen.set()
            for end in ends:
                end.close()


def hurry(module, monkeypatch):
    """A wait that we leave at gRPC's own default stays as long as it is: a minute."""
    quick = [(name, value // 40) for name, value in channels.KEEPALIVE]
    monkeypatch.setattr(module, "KEEPALIVE", quick)


def test_an_entrant_notices_a_frozen_server_within_our_own_waits(db, monkeypatch):
    hurry(channels, monkeypatch)
    with (
        hosted(db) as server,
        relay(server.address) as (address, frozen),
        channels.open_channel(address) as channel,
    ):
        call = channel.unary_stream(WATCH)(b"", timeout=30)
        next(call)
        frozen.set()
        assert call.code() is grpc.StatusCode.UNAVAILABLE


def test_the_server_notices_a_frozen_bot_within_our_own_waits(db, monkeypatch, caplog):
    hurry(listening, monkeypatch)
    caplog.set_level("INFO", "arena")
    with (
        hosted(db) as server,
        relay(server.address) as (address, frozen),
        contextlib.closing(Puppet(address, issue(db, "ada"))),
    ):
        frozen.set()
        until(lambda: "ada is offline" in caplog.text, "the end of its stream", 30)
