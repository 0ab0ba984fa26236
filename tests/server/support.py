"""Servers, certificates and remote bots for tests. Everything stays on loopback."""

import contextlib
import datetime
import ipaddress
import json
import os
import queue
import signal
import ssl
import subprocess
import sys
import threading
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from arena.builtins.bots import BUILT_IN, built_in
from arena.competition.hosting import Hosting
from arena.server.app import serving
from arena.server.listening import Listening
from arena.store import bots, competition, owners
from arena_sdk._wire import messages
from arena_sdk.v1 import referee_pb2 as pb
from tests.support import ARENA, configured


def until(condition, what, seconds=150):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


def certificate(folder, name="server"):
    """A self-signed certificate for 127.0.0.1, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = datetime.timedelta(days=1)
    made = x509.CertificateBuilder(
        subject, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    ).add_extension(hosts, critical=False)
    pem = serialization.Encoding.PEM
    tls = SimpleNamespace(certificate=folder / f"{name}.pem", key=folder / f"{name}.key")
    tls.certificate.write_bytes(made.sign(key, hashes.SHA256()).public_bytes(pem))
    tls.key.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return tls


def issue(db, name):
    with db.write() as session:
        return owners.issue(session, name)


def put_in_play(db, owner, bot, places=1):
    """As if it had passed its check, which takes seconds."""
    with db.write() as session:
        return competition.place(session, owners.find(session, owner), bot, places)


def keep_built_ins(db, *names):
    """Retires the others, each of which would cost a test two processes."""
    with db.write() as session:
        for name in set(BUILT_IN) - set(names):
            bots.keep(session, built_in(name))
            competition.retire(session, name, True)


def quick_hosting(**changes):
    settings = configured(tokens=1, games=4, move_time="20s", start_time="60s")
    return Hosting(settings=settings, ladder_games=4).but(**changes)


def hosted(db, workers=None, hosting=None, tls=None):
    """A server in this process, whose ladder moves only when it is told to."""
    where = Listening(
        port=0, grpc_port=0, tls_cert=tls and tls.certificate, tls_key=tls and tls.key
    )
    return serving(db, hosting or quick_hosting(), where, lambda: contextlib.nullcontext(workers))


def fetch(url, trusted=None):
    context = ssl.create_default_context(cafile=trusted) if trusted else None
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    with direct.open(url, timeout=60) as response:
        return response.read()


def channel_to(address):
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    return grpc.insecure_channel(address, options)


@dataclass
class Served:
    """A real `arena serve`."""

    process: subprocess.Popen
    site: str
    address: str
    log: Path

    def get(self, path, trusted=None):
        return json.loads(fetch(self.site + path, trusted))


@contextlib.contextmanager
def served(arena, *flags):
    log = arena.folder / "serve.log"
    with log.open("a") as stream:
        process = subprocess.Popen(
            [*ARENA, "serve", "--port", "0", "--grpc-port", "0", *map(str, flags)],
            cwd=arena.folder,
            env=arena.environment,
            stdout=subprocess.PIPE,
            stderr=stream,
            text=True,
            start_new_session=True,
        )
    with ending(process):
        addresses = [process.stdout.readline().partition(": ")[2].strip() for _ in "12"]
        assert all(addresses), log.read_text()
        yield Served(process, *addresses, log)


def remote_bot(path, environment):
    """A bot's own file, run as its author would."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    return ending(
        subprocess.Popen(
            [sys.executable, str(path)], env=ours | environment, stderr=subprocess.PIPE, text=True
        )
    )


@contextlib.contextmanager
def ending(process):
    with process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()


class Puppet:
    """A remote bot on a thread, which plays its first legal move until it has had `turns`."""

    def __init__(self, address, token, name="", version="1", turns=None):
        self.notices, self.most_open, self.code = [], 0, None
        self._channel, self._out, self._turns = channel_to(address), queue.SimpleQueue(), turns
        hello = pb.Hello(
            token=token, protocol_version=1, concurrency=512, name=name, version=version
        )
        self._out.put(pb.PlayRequest(hello=hello))
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()
        until(lambda: self.notices or self.code, "a greeting")

    def ended(self):
        """The status with which its stream ends."""
        return until(lambda: self.code, "the end of the stream")

    def close(self):
        self._channel.close()

    def _play(self):
        start = self._channel.stream_stream(
            messages.PLAY_METHOD, pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
        )
        call, games = start(iter(self._out.get, None)), set()
        with contextlib.suppress(grpc.RpcError):
            for response in call:
                if response.HasField("notice"):
                    self.notices.append(response.notice)
                games -= {over.game for over in response.batch.games_ended}
                games |= {turn.game for turn in response.batch.turns}
                self.most_open = max(self.most_open, len(games))
                if answers := [pb.Answer(turn=turn.id, move=0) for turn in response.batch.turns]:
                    if self._turns is not None:
                        self._turns -= len(answers)
                        if self._turns < 0:
                            call.cancel()
                    self._out.put(pb.PlayRequest(answers=pb.Answers(answers=answers)))
        self._out.put(None)
        self.details, self.code = call.details(), call.code()
