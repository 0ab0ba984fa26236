"""`arena serve` as something left running: what it refuses, and what it puts up with."""

import contextlib
import logging
import socket
from unittest import mock
from urllib.parse import urlsplit

import pytest

from arena.competition.hosting import Quotas, hosting_for
from arena.errors import Failure
from arena.intake.find import find_bot
from arena.launch import probe
from arena.model import Limits, Settings
from arena.model.settings import Machines
from arena.server import app, listening, site
from arena.server.app import server_log, serving
from arena.server.listening import Listening
from arena.store import tournaments
from tests.server.support import certificate, fetch, hosted, issue, put_in_play, quick_hosting
from tests.support import write_bot


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def statuses(db):
    with db.read() as session:
        return [each.status for each in tournaments.summaries(session)]


def test_plain_text_is_refused_off_loopback_unless_a_proxy_does_tls(arena, monkeypatch):
    assert "--behind-proxy" in arena("serve", "--host", "0.0.0.0", code=2).stderr
    monkeypatch.setattr(app, "serving", mock.Mock(side_effect=Failure("would listen")))
    assert "would listen" in arena("serve", "--host", "0.0.0.0", "--behind-proxy", code=1).stderr


def test_a_certificate_without_its_own_key_is_refused(arena):
    one, other = certificate(arena.folder), certificate(arena.folder, "other")
    flags = ["serve", "--tls-cert", one.certificate]
    assert "both" in arena(*flags, code=2).stderr
    assert "cannot read" in arena(*flags, "--tls-key", "missing", code=2).stderr
    assert "and its key" in arena(*flags, "--tls-key", other.key, code=2).stderr


@pytest.mark.parametrize(("busy", "free"), [("--port", "--grpc-port"), ("--grpc-port", "--port")])
def test_a_port_in_use_is_a_clear_error(arena, taken, busy, free):
    error = arena("serve", busy, taken, free, 0, code=1).stderr
    assert f"127.0.0.1:{taken}: address already in use" in error
    assert f"with {busy}" in error


def test_a_second_server_is_refused_and_the_first_keeps_its_own_front_page(arena, db, tournament):
    tournament("random", "greedy", games=2, tokens=1)
    tournament("random", "cautious", games=2, tokens=2)
    with hosted(db) as first:
        assert f"served already, at {first.site}" in arena("serve", "--port", 0, code=1).stderr
        assert b"/bots/greedy" in fetch(first.site)
    assert tournament.ladder()["rules"]["tokens"] == 2


def test_with_no_tokens_it_is_only_a_site_and_leaves_the_organisers_work_alone(
    db, tournament, taken
):
    tournament.create("random", "greedy")
    where = Listening(port=0, grpc_port=taken)
    with serving(db, quick_hosting(), where, pytest.fail, grpc_optional=True) as server:
        server.ladder.catch_up()
        assert b"ok" in fetch(server.site + "health")
    assert statuses(db) == ["interrupted"]


def test_with_no_sandbox_uploads_neither_arrive_nor_play_unless_it_is_off(arena, db, monkeypatch):
    monkeypatch.setattr(probe, "problem", lambda: "bubblewrap is not installed.")
    hosting, waived = (
        hosting_for(Settings(limits=Limits(sandbox=each)), Quotas(), Machines())
        for each in (None, False)
    )
    assert waived.unsafe is None
    bot, token = write_bot(arena.folder / "mine.py"), issue(db, "ada")
    put_in_play(db, "ada", find_bot(str(bot), {}))
    with hosted(db, hosting=hosting) as server:
        words = ["submit", bot, "--server", server.address]
        assert "no working sandbox" in arena(*words, env={"ARENA_TOKEN": token}, code=1).stderr
        server.ladder.catch_up()
    assert statuses(db) == []


def connect(server, port):
    place = urlsplit(server.site if port == "site" else f"//{server.address}")
    return socket.create_connection((place.hostname, place.port), timeout=30)


def read_to_end(connection):
    with contextlib.suppress(ConnectionError):
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    return b""


@pytest.mark.parametrize("port", ["site", "grpc"])
@pytest.mark.parametrize("secure", [False, True])
def test_a_connection_that_says_nothing_is_dropped(db, tmp_path, port, secure, monkeypatch):
    for module in (listening, site):
        monkeypatch.setattr(module, "HANDSHAKE_SECONDS", 0.2)
    tls = certificate(tmp_path) if secure else None
    with hosted(db, tls=tls) as server, connect(server, port) as silent:
        assert b"HTTP/1.1" not in read_to_end(silent)


@pytest.mark.parametrize("port", ["site", "grpc"])
def test_a_connection_past_the_limit_is_dropped_at_once(db, port, monkeypatch):
    for module in (listening, site):
        monkeypatch.setattr(module, "HANDSHAKE_SECONDS", 200)
        monkeypatch.setattr(module, "MOST_CONNECTIONS", 2)
    with (
        hosted(db) as server,
        connect(server, port),
        connect(server, port),
        connect(server, port) as third,
    ):
        assert read_to_end(third) == b""


def test_a_token_that_strays_into_the_log_is_blanked(db, capsys):
    with server_log():
        logging.getLogger("arena.server.any").info("A bot called %s\x1b", issue(db, "ada"))
    assert capsys.readouterr().err.endswith("INFO A bot called [a token]\\x1b\n")


def test_an_entrant_is_told_what_is_wrong_with_their_set_up(arena, db):
    ours, other = certificate(arena.folder), certificate(arena.folder, "other")
    with hosted(db, tls=ours) as server:

        def told(code, address=server.address, **environment):
            words = ["games", "--server", address]
            return arena(*words, env={"ARENA_TOKEN": "x"} | environment, code=code).stderr

        assert "Set ARENA_TOKEN" in told(2, ARENA_TOKEN="")
        assert "HOST:PORT" in told(2, "127.0.0.1")
        assert "no PEM certificate" in told(2, ARENA_CA=str(ours.key))
        assert "ARENA_CA is set" in told(1)
        assert "not trusted" in told(1, ARENA_CA=str(other.certificate))
        assert "token is wrong" in told(2, ARENA_CA=str(ours.certificate))
    assert "nothing is listening" in told(1)


def test_a_query_that_the_stop_cuts_short_is_not_logged_as_an_error(capsys):
    with server_log():
        for cause in (KeyboardInterrupt(), OSError()):
            error = ValueError(f"after {cause!r}")
            error.__context__ = cause
            logging.getLogger("sqlalchemy.pool").error("Error closing cursor", exc_info=error)
    logged = capsys.readouterr().err
    assert "after OSError" in logged and "KeyboardInterrupt" not in logged
