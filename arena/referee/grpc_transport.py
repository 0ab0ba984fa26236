"""RefereeService: it shakes hands, and then carries turns and answers on a bot's stream."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.model import Cause, FaultKind, Reason, Refused, reasons
from arena.model.reasons import RefusalKind
from arena.referee.transport import Answers, GameOver, Transport, Turn
from arena.text import one_line, printable, shortened
from arena_sdk import __version__
from arena_sdk._wire import packed, whole
from arena_sdk._wire.messages import ID_MASK, PROTOCOL_VERSION
from arena_sdk.v1 import referee_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
MAX_MESSAGE_BYTES = 1 << 20
_HELLO_SECONDS = 30
_WRITER = packed.Writer()  # every transport is on the referee's thread
_FAILURE_KINDS = {
    pb.FAILURE_KIND_ILLEGAL: FaultKind.ILLEGAL,
    pb.FAILURE_KIND_TIMEOUT: FaultKind.TIMEOUT,
    pb.FAILURE_KIND_RESOURCE: FaultKind.RESOURCE,
}
_WELCOME = pb.PlayResponse(welcome=pb.Welcome(arena_version=__version__)).SerializeToString()

Context = grpc.aio.ServicerContext[bytes, bytes]


class GrpcTransport(Transport):
    """An accepted stream, apart from the handler that moves its bytes, which gRPC may cancel."""

    def __init__(self, hello: pb.Hello) -> None:
        self.concurrency = max(1, hello.concurrency)
        self.wants_round_results = hello.wants_round_results
        self.outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.outbox.put_nowait(_WELCOME)
        self.sent = self.answered = 0
        self._packs = hello.packed_format == packed.FORMAT

    def send(self, turns: Sequence[Turn], ended: Sequence[GameOver]) -> None:
        message = self._encode(turns, ended)
        if len(message) <= MAX_MESSAGE_BYTES or len(turns) + len(ended) == 1:
            self.sent += len(turns)
            self.outbox.put_nowait(message)
            return
        half = (len(ended) + len(turns)) // 2
        first_turns = max(half - len(ended), 0)
        self.send(turns[:first_turns], ended[:half])
        self.send(turns[first_turns:], ended[half:])

    def pass_on(self, batch: pb.Batch) -> None:
        """Send another referee's batch, with its turns numbered as ours."""
        for turn in batch.turns:
            turn.id, self.sent = self.sent & ID_MASK, self.sent + 1
        self._put(pb.PlayResponse(batch=batch))

    def time_up(self) -> None:
        self._put(pb.PlayResponse(time_up=pb.TimeUp(turn=self.answered & ID_MASK)))

    def tell(self, text: str, final: bool = False) -> None:
        self._put(pb.PlayResponse(notice=pb.Notice(text=text, final=final)))

    def close(self) -> None:
        super().close()
        self.outbox.put_nowait(None)

    def decode(self, data: bytes) -> Answers | Cause:
        """A message that breaks the protocol counts for nothing."""
        if len(data) > MAX_MESSAGE_BYTES:
            return Cause(reasons.OVERSIZE(bytes=len(data)))
        try:
            message = pb.PlayRequest.FromString(data).answers
        except DecodeError:
            return Cause(reasons.GARBAGE)
        if moves := message.packed_moves:
            if self.answered + len(moves) > self.sent:
                return Cause(reasons.NO_OPEN_TURN(turn=self.sent & ID_MASK))
            self.answered += len(moves)
            return Answers(moves, message.held_up)
        results: list[int | Cause] = []
        for due, answer in enumerate(message.answers, self.answered):
            if due == self.sent:
                return Cause(reasons.NO_OPEN_TURN(turn=answer.turn))
            if answer.turn != due & ID_MASK:
                return Cause(reasons.WRONG_TURN(turn=answer.turn, due=due & ID_MASK))
            move = answer.move
            results.append(move if move or answer.HasField("move") else _why_no_move(answer))
        self.answered += len(results)
        return Answers(results, message.held_up) if results else Cause(reasons.NO_ANSWERS)

    def _encode(self, turns: Sequence[Turn], ended: Sequence[GameOver]) -> bytes:
        if not self._packs:
            return whole.response(turns, ended, self.sent)
        response = pb.PlayResponse()
        response.batch.packed_turns = _WRITER.turns(turns)
        response.batch.packed_games_ended = _WRITER.games_over(ended)
        return response.SerializeToString()

    def _put(self, response: pb.PlayResponse) -> None:
        self.outbox.put_nowait(response.SerializeToString())


Admit = Callable[[pb.Hello, Transport], Awaitable[None]]
"""Takes charge of a new transport, or raises `Refused`."""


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
        raise Refused(reasons.OTHER_PROTOCOL(theirs=hello.protocol_version, ours=PROTOCOL_VERSION))


async def refuse(context: Context, reason: Reason[RefusalKind]) -> Any:
    """Ends the call, by raising."""
    await context.abort(grpc.StatusCode[reason.kind.name], str(reason).rstrip("."))


async def _play(admit: Admit, context: Context) -> None:
    try:
        hello = await _read_hello(context)
        transport = GrpcTransport(hello)
        await admit(hello, transport)
    except Refused as refusal:
        await refuse(context, refusal.reason)
    reader = asyncio.create_task(_read(context, transport))
    try:
        with contextlib.suppress(grpc.aio.BaseError):
            while (message := await transport.outbox.get()) is not None:
                await context.write(message)
    finally:
        reader.cancel()
        if transport.open:
            transport.hear(None)


async def _read_hello(context: Context) -> pb.Hello:
    with contextlib.suppress(TimeoutError, DecodeError):
        data = await asyncio.wait_for(context.read(), _HELLO_SECONDS)
        if isinstance(data, bytes):
            request = pb.PlayRequest.FromString(data)
            if request.HasField("hello"):
                return request.hello
    raise Refused(reasons.HELLO_FIRST)


async def _read(context: Context, transport: GrpcTransport) -> None:
    with contextlib.suppress(grpc.aio.BaseError):
        while transport.open and isinstance(data := await context.read(), bytes):
            transport.hear(transport.decode(data))
    if transport.open:
        transport.hear(None)


def failure_of(cause: Cause) -> pb.Failure:
    """What a bot would send to be given this `cause`."""
    kinds = {ours: theirs for theirs, ours in _FAILURE_KINDS.items()}
    kind = kinds.get(cause.kind, pb.FAILURE_KIND_ERROR)
    return pb.Failure(kind=kind, message=printable(cause.message), detail=cause.detail)


def _why_no_move(answer: pb.Answer) -> Cause:
    if not answer.HasField("failure"):
        return Cause(reasons.NO_MOVE)
    failure = answer.failure
    kind = _FAILURE_KINDS.get(failure.kind, FaultKind.ERROR)
    message = one_line(failure.message) or "failed, and gave no reason"
    return Cause(reasons.quoted(kind, message), shortened(printable(failure.detail), 8000))
