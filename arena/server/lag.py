"""Measures the server's own delays, so that no bot is charged for them.

Capped ticks forgive a stall of the event loop. But on a crowded server the loop can go on ticking
while turns and answers wait in its queues and gRPC's. A call to ourselves waits there too.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from time import monotonic

import grpc

from arena.launch.launcher import on_referee_thread
from arena.launch.lobby import Lobby

_PAUSE_SECONDS = 0.025
# What a beat may take. It is charged however late the beat is, so no clock ever stops for good.
_BEAT_SECONDS = 0.04
_WANTED_SECONDS = 2


@contextlib.contextmanager
def own_pulse(scratch: Path) -> Iterator[Pulse]:
    lobby = Lobby()  # for its private address and its health check

    async def connect() -> grpc.aio.Channel:
        await lobby.open(scratch)
        return grpc.aio.insecure_channel(lobby.address, [("grpc.enable_http_proxy", 0)])

    channel = on_referee_thread(connect()).result()
    check: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
    check = channel.unary_unary("/grpc.health.v1.Health/Check")
    try:
        yield Pulse(lambda: check(b"", timeout=60))
    finally:
        on_referee_thread(channel.close(None)).result()
        on_referee_thread(lobby.close()).result()


class Pulse:
    """It beats only while a clock is asking. Use it on the referee thread."""

    def __init__(self, round_trip: Callable[[], Awaitable[object]]) -> None:
        self._round_trip = round_trip
        self._total = self._began = self._asked = 0.0
        self._beating: asyncio.Task[None] | None = None

    def stalled(self) -> float:
        """The seconds lost so far. Only the difference between two readings means anything."""
        self._asked = monotonic()
        if self._beating is None:
            self._began, self._beating = self._asked, asyncio.create_task(self._beat())
        return self._total + self._overdue()

    def _overdue(self) -> float:
        return max(0.0, monotonic() - self._began - _BEAT_SECONDS)

    async def _beat(self) -> None:
        while self._began - self._asked < _WANTED_SECONDS:
            with contextlib.suppress(Exception):  # a failure takes its time like any answer
                await self._round_trip()
            await asyncio.sleep(_PAUSE_SECONDS)
            self._total += self._overdue()
            self._began = monotonic()
        self._beating = None
