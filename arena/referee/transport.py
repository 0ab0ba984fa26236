"""A bot's accepted stream, apart from the gRPC handler that carries it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from arena_sdk.v1 import referee_pb2 as pb


class Link:
    """Carries one table's messages at a time, and outlives the table."""

    def __init__(self, hello: pb.Hello) -> None:
        self.concurrency = max(1, hello.concurrency)
        self.wants_round_results = hello.wants_round_results
        self.next_id = 0
        self.open = True
        self.outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.listener: Callable[[Link, bytes | None], None] | None = None
        """Hears each message from the bot, and `None` when there will be no more."""

    def send(self, message: bytes) -> None:
        """Never blocks: a bot that does not read runs out of time like any other."""
        self.outbox.put_nowait(message)

    def close(self) -> None:
        """End the stream, after what has been sent."""
        self.open = False
        self.outbox.put_nowait(None)

    def heard(self, message: bytes | None) -> None:
        if message is None:
            self.open = False
        if self.listener is not None:
            self.listener(self, message)
        else:
            self.close()  # nothing was asked
