"""Measures the server's own delays, so that no bot is charged for them.

Capped ticks forgive a stall of the event loop. But on a crowded server the loop can go on ticking
while turns and answers wait in its queues and gRPC's. A call to ourselves waits there too.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from time import monotonic

import grpc

from arena.launch.launched import Lag
from arena.launch.lobby import Lobby
from arena.launch.threads import on_referee_thread

_PAUSE_SECONDS = 0.025
# What a call may take. It is charged however late the call is, so no clock ever stops for good.
_CALL_SECONDS = 0.04
_WANTED_SECONDS = 2


@contextlib.contextmanager
def own_lag(scratch: Path) -> Iterator[Lag]:
    lobby = Lobby()  # for its private address and its health check

    async def connect() -> grpc.aio.Channel:
        await lobby.open(scratch)
        return grpc.aio.insecure_channel(lobby.address, [("grpc.enable_http_proxy", 0)])

    channel = on_referee_thread(connect()).result()
    check: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
    check = channel.unary_unary("/grpc.health.v1.Health/Check")
    try:
        yield LagMeter(lambda: check(b"", timeout=60)).total
    finally:
        on_referee_thread(channel.close(None)).result()
        on_referee_thread(lobby.close()).result()


class LagMeter:
    """It calls only while a clock is asking. Use it on the referee thread."""

    def __init__(self, round_trip: Callable[[], Awaitable[object]]) -> None:
        self._round_trip = round_trip
        self._total = self._began = self._asked = 0.0
        self._calling: asyncio.Task[None] | None = None

    def total(self) -> float:
        """The seconds lost so far. Only the difference between two readings means anything."""
        self._asked = monotonic()
        if self._calling is None:
            self._began, self._calling = self._asked, asyncio.create_task(self._keep_calling())
        return self._total + self._overdue()

    def _overdue(self) -> float:
        return max(0.0, monotonic() - self._began - _CALL_SECONDS)

    async def _keep_calling(self) -> None:
        while self._began - self._asked < _WANTED_SECONDS:
            with contextlib.suppress(Exception):  # a failure takes its time like any answer
                await self._round_trip()
            await asyncio.sleep(_PAUSE_SECONDS)
            self._total += self._overdue()
            self._began = monotonic()
        self._calling = None
