"""Where launched bots connect: a private address, and a one-use token for each launch."""

import asyncio
import os
import secrets
from pathlib import Path

import grpc

from arena.model import CannotStart, Refused, reasons
from arena.referee.grpc_transport import check_version, make_server
from arena.referee.transport import Transport
from arena_sdk._wire import channels
from arena_sdk.v1 import referee_pb2 as pb


class Lobby:
    address: str
    _server: grpc.aio.Server

    def __init__(self) -> None:
        self._expected: dict[str, asyncio.Future[Transport]] = {}

    async def open(self, folder: Path) -> None:
        """Listen on a socket in `folder`, or on loopback where there are no unix sockets."""
        self._server = await make_server(self._admit, channels.LOCAL)
        if os.name == "posix":
            self.address = f"unix:{folder / secrets.token_hex(4)}"
            self._server.add_insecure_port(self.address)
        else:
            self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        await self._server.start()

    def is_reachable(self) -> bool:
        return os.name != "posix" or Path(self.address.removeprefix("unix:")).exists()

    async def close(self) -> None:
        await self._server.stop(None)

    def invite(self) -> tuple[str, asyncio.Future[Transport]]:
        """A token, and the transport of whoever shows it. Cancelling the future voids the token."""
        token = secrets.token_urlsafe(24)
        arrival = self._expected[token] = asyncio.get_running_loop().create_future()
        arrival.add_done_callback(lambda _: self._expected.pop(token))
        return token, arrival

    async def _admit(self, hello: pb.Hello, transport: Transport) -> None:
        arrival = self._expected.get(hello.token)
        if arrival is None or arrival.done():
            raise Refused(reasons.USED_TOKEN)
        try:
            check_version(hello)
        except Refused as refusal:
            arrival.set_exception(CannotStart(reasons.HELLO_REFUSED(refusal=refusal.reason)))
            raise
        arrival.set_result(transport)
