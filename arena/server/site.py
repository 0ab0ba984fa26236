"""Runs the site on a thread of its own, so that no page holds up the referee's loop."""

import asyncio
import contextlib
import socket
import time
from collections.abc import Iterator
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.errors import Failure
from arena.launch.threads import in_background
from arena.server.listening import HANDSHAKE_SECONDS, MOST_CONNECTIONS, Listening

_GOODBYE_SECONDS = 2
_READER_STALLS = 6  # a slow reader empties the kernel's buffer long before ours moves


@contextlib.contextmanager
def running_site(app: FastAPI, listening: Listening, listener: socket.socket) -> Iterator[None]:
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            http=_Impatient,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            # Only the proxy knows who asked, and whether with TLS. One on loopback is always heard.
            forwarded_allow_ips="*" if listening.behind_proxy else None,
            timeout_graceful_shutdown=_GOODBYE_SECONDS,
            ssl_certfile=listening.tls_cert,
            ssl_keyfile=listening.tls_key,
        )
    )
    serving = in_background(lambda: _serve(server, listener))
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


def _serve(server: uvicorn.Server, listener: socket.socket) -> None:
    class Loop(asyncio.SelectorEventLoop):
        """Uvicorn has no setting for the time that TLS may take."""

        async def create_server(self, *given: Any, **named: Any) -> asyncio.Server:
            if named.get("ssl"):
                named["ssl_handshake_timeout"] = HANDSHAKE_SECONDS
            return await super().create_server(*given, **named)

    with asyncio.Runner(loop_factory=Loop) as runner:
        runner.run(server.serve([listener]))


class _Impatient(H11Protocol):
    """Uvicorn by itself takes any number of connections, and waits for ever on each."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait((None, 0), 0)
        if len(self.connections) > MOST_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _wait(self, state: object, stalls: int) -> None:
        self._timer = self.loop.call_later(HANDSHAKE_SECONDS, self._look, state, stalls)

    def _look(self, last: object, stalls: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        state = (self.cycle, unsent)
        working = self.cycle and not self.cycle.response_complete and not unsent
        stalls = stalls + 1 if state == last and not working else 0
        if stalls > (_READER_STALLS if unsent else 0):
            self.transport.abort()
        else:
            self._wait(state, stalls)
