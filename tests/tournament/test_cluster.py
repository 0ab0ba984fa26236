"""Tournaments on a real Dask scheduler, with stock workers."""

import asyncio
import contextlib
import datetime
import signal
import sys
from collections import Counter

import dask.config
import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from arena.builtins.bots import built_in
from arena.errors import BadInput, Failure
from arena.launch import probe
from arena.model import Limits
from arena.tournament.workers.cluster import member, scheduler
from arena.tournament.workers.cluster.member import Member
from arena.tournament.workers.cluster.pool import cluster_workers
from arena.tournament.workers.cluster.scheduler import Scheduler
from tests.cluster import running_cluster, until
from tests.postgres import reserved_port
from tests.support import write_bot

FLAGS = {"games": 150, "tokens": 1, "sandbox": "off"}
# Dask's watch over itself would use more CPU than these tests do.
QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "1m",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "1m",
}


@pytest.fixture(scope="module")
def shared():
    # So that Dask gives up on a task at its first lost worker, and not at its fourth.
    impatient = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with running_cluster(env=QUIET | impatient) as cluster:
        yield cluster


def alive(cluster, wanted):
    """So many workers, whatever earlier tests have left."""
    living = [worker for worker in cluster.workers if worker.process.poll() is None]
    for worker in living[wanted:]:
        worker.kill()
    return living[:wanted] + [cluster.add_worker() for _ in range(wanted - len(living))]


@contextlib.contextmanager
def joined(cluster, tournament, size):
    """Gives `tournament` the cluster's workers, and yields what the user is told."""
    told = []
    with cluster_workers(cluster.address, told.append) as tournament.workers:
        until(lambda: tournament.workers.size == size)
        yield told


def traces(worker):
    return worker.bot_processes() + list(worker.folder.glob("**/arena-*"))


def played(tournament, *bots, **flags):
    result = tournament(*bots, **{**FLAGS, **flags})
    games = tournament.games(tournament=result["id"])
    return result["standings"], result["withdrawn"], [game.transcript for game in games]


def test_a_bot_is_withdrawn_only_if_it_starts_on_no_worker(shared, tournament, tmp_path):
    first, _ = alive(shared, 2)
    top = f"assert {first.folder.name!r} not in os.getcwd(), 'a library is missing'"
    field = [
        write_bot(tmp_path / "fussy.py", top=top),
        write_bot(tmp_path / "broken.py", top="1 / 0"),
        "random",
    ]
    with joined(shared, tournament, 2) as told:
        standings, withdrawn, games = played(tournament, *field, games=4)
    assert ([row["bot"] for row in withdrawn], len(games)) == (["broken"], 4)
    assert not any(any(row["faults"].values()) for row in standings)
    assert any("fussy starts elsewhere" in line and "library is missing" in line for line in told)


def test_a_worker_that_cannot_write_is_passed_over_and_no_bot_is_blamed(shared, tournament):
    nodes = alive(shared, 2)
    until(lambda: not any(map(traces, nodes)))
    with joined(shared, tournament, 2) as told:
        (folder,) = nodes[0].folder.glob("**/worker-*/arena-*")
        (folder / "bots").write_text("a file, where a folder must go")
        assert played(tournament, "random", "cautious", games=2)[1] == []
        assert tournament.workers.size == 1
    assert any("Refused worker" in line and "Could not unpack" in line for line in told)


def test_a_worker_killed_in_mid_run_costs_no_game(shared, tournament, monkeypatch):
    """And each bot's files go to each worker once."""
    nodes = {node.says(r"Start worker at: +(\S+)")[1]: node for node in alive(shared, 2)}
    local = played(tournament, "random", "cautious")
    submit, sent, units, victims = member.Member._submit, Counter(), Counter(), []

    def watched(member, key, function, *arguments):
        future = submit(member, key, function, *arguments)
        if function.__name__ == "prepare":
            sent[member.address, arguments[1].name] += 1
        units[member.address] += function.__name__ == "play"
        if units[member.address] == 2 and not victims:
            victims.append(member.address)
            assert nodes[member.address].bot_processes()
            nodes[member.address].kill()
        return future

    monkeypatch.setattr(member.Member, "_submit", watched)
    with joined(shared, tournament, 2) as told:
        assert played(tournament, "random", "cautious") == local
        until(lambda: told and tournament.workers.size == 1)
    assert told == [f"Lost worker {victims[0]}. What it was playing is played again."]
    assert list(sent.values()) == [1] * 4
    until(lambda: not traces(*alive(shared, 1)))


def test_a_silent_worker_is_given_up_and_taken_back_when_it_speaks(shared, tournament, monkeypatch):
    (worker,) = alive(shared, 1)
    with joined(shared, tournament, 1) as told:
        worker.process.send_signal(signal.SIGSTOP)
        try:
            admission = tournament.workers.admit(built_in("random"), Limits(sandbox=False))
            monkeypatch.setattr(scheduler, "_SILENT_ROLL_CALLS", 2)
            until(lambda: any("Waiting for a worker" in line for line in told))
            assert tournament.workers.size == 0
            monkeypatch.undo()
        finally:
            worker.process.send_signal(signal.SIGCONT)
        assert admission.result() is None


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_stays_on_a_worker_however_the_arena_ends(shared, arena, tmp_path, ending):
    (worker,) = alive(shared, 1)
    mark = tmp_path / "playing"
    stuck = write_bot(tmp_path / "stuck.py", f"open({str(mark)!r}, 'w'); time.sleep(600)")
    flags = ["--cluster", shared.address, "--move-time", "600s", "--sandbox", "off"]
    with arena.start("tournament", "run", stuck, "random", *flags) as command:
        try:
            until(lambda: mark.exists() or command.poll() is not None)
            bots = worker.bot_processes()
        finally:
            command.send_signal(ending)
        said = command.communicate()[1]
    if ending == signal.SIGINT:
        assert (command.returncode, said.splitlines()[-1][:21]) == (130, "Stopped. To continue:")
    assert bots
    until(lambda: not traces(worker) and not psutil.wait_procs(bots, 0)[1])


def test_an_unfit_worker_is_refused_though_it_joins_late(shared, tournament, tmp_path):
    if problem := probe.problem():
        pytest.skip(problem)
    (tmp_path / "loveletter_arena-0.0.1.dist-info").mkdir()
    (tmp_path / "loveletter_arena-0.0.1.dist-info/METADATA").write_text("Version: 0.0.1")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'not allowed here' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    (fit,) = alive(shared, 1)
    with joined(shared, tournament, 1) as told:
        tournament.create("random", "random", sandbox="on")
        shared.add_worker({"PYTHONPATH": str(tmp_path)})
        shared.add_worker({"PATH": f"{tmp_path}:/usr/bin:/bin"})
        until(lambda: len(told) == 2)
        assert tournament.workers.size == 1
        assert tournament("random", "random", games=2, tokens=1, sandbox="on")["games"] == 2
    assert any("it has arena 0.0.1, not" in line for line in told)
    assert any("it has no sandbox" in line and "not allowed here" in line for line in told)
    fit.kill()
    with joined(shared, tournament, 1), pytest.raises(Failure, match=r"No worker .* can play this"):
        tournament.create("random", "random", sandbox="on")
    alive(shared, 0)


def certificate(folder, name, issuer=None):
    """Writes `name`.pem, with its key. Without an issuer, it is an authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    issuer_name, issuer_key = issuer or (subject, key)
    day = datetime.timedelta(days=1)
    made = (
        x509.CertificateBuilder(issuer_name, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
        .sign(issuer_key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / f"{name}.pem").write_bytes(made.public_bytes(pem) + secret)
    return subject, key


def test_mutual_tls_admits_only_the_authoritys_own_and_a_lost_scheduler_is_a_failure(
    arena, tmp_path
):
    certificate(tmp_path, "ours", certificate(tmp_path, "authority"))
    certificate(tmp_path, "theirs", certificate(tmp_path, "another"))
    authority, ours = str(tmp_path / "authority.pem"), str(tmp_path / "ours.pem")
    prefix = "DASK_DISTRIBUTED__COMM__TLS__"
    env = {f"{prefix}CA_FILE": authority} | {
        f"{prefix}{role}__CERT": ours for role in ("SCHEDULER", "WORKER")
    }

    def holding(name, patience="10s"):
        tls = {"ca-file": authority, "client.cert": str(tmp_path / f"{name}.pem")}
        settings = {f"distributed.comm.tls.{key}": value for key, value in tls.items()}
        return dask.config.set({**settings, "distributed.comm.timeouts.connect": patience})

    with running_cluster(1, "tls", QUIET | env) as cluster:
        run = ["tournament", "run", "random", "random", "--games", 2, "--cluster", cluster.address]
        assert "needs certificates" in arena(*run, code=2).stderr
        with holding("absent"):
            assert "Cannot load the cluster's certificates" in arena(*run, code=2).stderr
        with holding("theirs", patience="0.5s"):
            assert "distributed.comm.tls" in arena(*run, code=1).stderr
        with holding("ours"):
            assert arena.json(*run)["games"] == 2
        with holding("ours", "2s"), cluster_workers(cluster.address, print) as workers:
            cluster.scheduler.kill()
            with pytest.raises(Failure, match="Lost the Dask scheduler"):
                workers.admit(built_in("random"), Limits()).result()


def test_a_cluster_that_cannot_be_used_is_one_clear_error(arena, monkeypatch):
    def said(address, code):
        return arena("tournament", "run", "--sandbox=off", "--cluster", address, code=code).stderr

    with reserved_port() as port, dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}):
        assert said(f"127.0.0.1:{port}", 1).startswith("Error: Cannot reach a Dask scheduler at")
        for address in ("", "127.0.0.1", f"http://127.0.0.1:{port}", "127.0.0.1:99999"):
            assert "--cluster takes" in said(address, 2)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "loveletter-arena[cluster]" in said(f"127.0.0.1:{port}", 1)


def test_plain_tcp_is_for_loopback_only():
    """Making a `Scheduler` checks its address, and connects to nothing."""
    for address in ("tcp://head.invalid:1", "head.invalid:1", "192.0.2.1:1", "[2001:db8::1]:1"):
        with pytest.raises(BadInput, match=r"in plain text\. Use tls://"):
            Scheduler(address)
    for address in ("tls://head.invalid:1", "tcp://127.0.0.1:1", "localhost:1", "tcp://[::1]:1"):
        assert Scheduler(address).client is None


def test_a_worker_that_is_reached_in_plain_text_is_sent_nothing():
    async def objection():
        member = Member(None, "tcp://192.0.2.1:1", "192.0.2.1", 1)  # with no client to send by
        await member.greet()
        return member.objection(Limits())

    assert "in plain text" in asyncio.run(objection())
