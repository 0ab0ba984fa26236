"""The gRPC server: it shakes hands, and then only moves bytes between a stream and its link."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.referee.session import MAX_MESSAGE_BYTES
from arena.referee.transport import Link
from arena_sdk import __version__
from arena_sdk._wire.messages import PROTOCOL_VERSION
from arena_sdk.v1 import referee_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
_HELLO_SECONDS = 30
_WELCOME = pb.PlayResponse(welcome=pb.Welcome(arena_version=__version__)).SerializeToString()

Context = grpc.aio.ServicerContext[bytes, bytes]
Admit = Callable[[pb.Hello, Link], Awaitable[None]]
"""Takes charge of a new link, or raises `Refused`."""


class Refused(Exception):
    def __init__(self, code: grpc.StatusCode, reason: str) -> None:
        super().__init__(reason)
        self.code = code


async def make_server(
    admit: Admit, options: Sequence[tuple[str, Any]] = (), other_services: Sequence[str] = ()
) -> grpc.aio.Server:
    """A server with the referee, health and reflection, and no port yet."""
    settings = {
        "grpc.so_reuseport": 0,
        # Above the protocol's limit, since gRPC reports a message past its own as a plain EOF.
        "grpc.max_receive_message_length": 8 * MAX_MESSAGE_BYTES,
        **dict(options),
    }
    server = grpc.aio.server(options=list(settings.items()))

    async def play(_: object, context: Context) -> None:
        await _play(admit, context)

    methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]]
    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, methods)])
    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    for service in (SERVICE, *other_services):
        await status.set(service, health_pb2.HealthCheckResponse.SERVING)
    names = [SERVICE, *other_services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    return server


def check_version(hello: pb.Hello) -> None:
    if hello.protocol_version != PROTOCOL_VERSION:
        raise Refused(
            grpc.StatusCode.FAILED_PRECONDITION,
            f"Hello.protocol_version is {hello.protocol_version}, "
            f"but this referee speaks {PROTOCOL_VERSION}",
        )


async def _play(admit: Admit, context: Context) -> None:
    try:
        hello = await _read_hello(context)
        link = Link(hello)
        link.send(_WELCOME)
        await admit(hello, link)
    except Refused as refusal:
        await context.abort(refusal.code, str(refusal))
    reader = asyncio.create_task(_read(context, link))
    try:
        with contextlib.suppress(grpc.aio.BaseError):
            while (message := await link.outbox.get()) is not None:
                await context.write(message)
    finally:
        reader.cancel()
        if link.open:
            link.heard(None)


async def _read_hello(context: Context) -> pb.Hello:
    with contextlib.suppress(TimeoutError, DecodeError):
        data = await asyncio.wait_for(context.read(), _HELLO_SECONDS)
        if isinstance(data, bytes):
            request = pb.PlayRequest.FromString(data)
            if request.HasField("hello"):
                return request.hello
    raise Refused(grpc.StatusCode.INVALID_ARGUMENT, "a stream must start with Hello")


async def _read(context: Context, link: Link) -> None:
    with contextlib.suppress(grpc.aio.BaseError):
        while link.open and isinstance(data := await context.read(), bytes):
            link.heard(data)
    if link.open:
        link.heard(None)
