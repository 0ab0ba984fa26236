"""Runs the read-only site on a thread of its own, so that no page holds up the referee's loop."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import time
from collections.abc import Iterator

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.errors import Failure
from arena.server.in_process import in_background
from arena.server.listening import Listening
from arena.store.database import Database
from arena.web.app import create_app

_GOODBYE_SECONDS = 2


@contextlib.contextmanager
def running_site(db: Database, listening: Listening, listener: socket.socket) -> Iterator[None]:
    tls = listening.tls
    server = uvicorn.Server(
        uvicorn.Config(
            create_app(db),
            http=_impatient(listening),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GOODBYE_SECONDS,
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
        )
    )
    serving = in_background(lambda: asyncio.run(server.serve([listener])))
    try:
        while not server.started:
            if serving.done():
                raise Failure(f"The site could not start: {serving.exception()}")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        with contextlib.suppress(TimeoutError):
            serving.exception(2 * _GOODBYE_SECONDS)


def _impatient(listening: Listening) -> type[asyncio.Protocol]:
    """Uvicorn by itself takes any number of connections, and waits for ever for a request."""

    class Protocol(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._wait(None)
            if len(self.connections) > listening.connections:
                transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            self._patience.cancel()
            super().connection_lost(exc)

        def _wait(self, last: object) -> None:
            self._patience = self.loop.call_later(listening.handshake_seconds, self._look, last)

        def _look(self, last: object) -> None:
            if self.cycle and not self.cycle.response_complete:
                self._wait(None)
            elif self.cycle is not last:
                self._wait(self.cycle)
            else:
                self.transport.close()

    return Protocol
