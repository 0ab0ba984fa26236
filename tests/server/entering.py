"""Entering over HTTP, as curl and a browser do."""

import contextlib
import html
import re
import socket
import ssl
from urllib.parse import urlsplit

import httpx
import pytest

from arena.competition import uploads
from arena.workbench import check
from tests.direct import DirectWorkers
from tests.intake.parcels import BOT
from tests.server.support import until

API = "/api/submissions"


@pytest.fixture
def quick_checks(monkeypatch):
    """The real check, in few games and with no process, for tests of what surrounds it."""
    workers = DirectWorkers()
    monkeypatch.setattr(uploads, "launching", lambda **_: contextlib.nullcontext(workers))
    monkeypatch.setattr(check, "_BLOCKS", (range(1),))
    monkeypatch.setattr(check, "_REPEATED_GAMES", 2)
    return workers


class Visitor(httpx.Client):
    """It keeps cookies. With `far`, it is at that address, and comes through a proxy."""

    def __init__(self, site, trusted=None, far=None, scheme="https"):
        headers = {"X-Forwarded-For": far, "X-Forwarded-Proto": scheme} if far else {}
        verify = ssl.create_default_context(cafile=trusted) if trusted else False
        super().__init__(
            base_url=site, headers=headers, verify=verify, trust_env=False, timeout=600
        )

    def curl(self, token, file="bot.py", content=BOT, **fields):
        headers = {"Authorization": f"Bearer {token}"}
        return self.post(API, headers=headers, files={"file": (file, content)}, data=fields)

    def proof(self):
        return html.unescape(re.search('name="proof" value="(.*?)"', self.get("/sign-in").text)[1])

    def fill_in(self, path, **fields):
        return self.post(path, data={"proof": self.proof(), **fields})

    def sign_in(self, token):
        assert self.fill_in("/sign-in", token=token).status_code == 303
        return self

    def drop(self, file="bot.py", content=BOT, **fields):
        """As the script of /submit sends it. Returns how the page ends."""
        headers, files = {"X-Proof": self.proof()}, {"file": (file, content)}
        self.post("/submit", headers=headers, files=files, data=fields)
        return self.outcome()

    def outcome(self):
        def ended():
            return "outcome busy" not in (page := self.get("/submit").text) and page

        return until(ended, "the end of the check")


def begun(site, token, declared, sent):
    """An open connection on which `sent` bytes of a file have gone. `declared` is its length."""
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    body, place = part + b"#" * sent, urlsplit(site)
    length = f"Content-Length: {declared}" if declared else "Transfer-Encoding: chunked"
    head = (
        f"POST {API} HTTP/1.1\r\nHost: {place.netloc}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\n{length}\r\n\r\n"
    )
    connection = socket.create_connection((place.hostname, place.port), timeout=600)
    connection.sendall(head.encode() + (body if declared else b"%x\r\n%s\r\n" % (len(body), body)))
    return connection


def status_on(connection):
    with connection:
        return int(connection.recv(1 << 16).split()[1])
