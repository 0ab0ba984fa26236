"""`arena connect`: launches a bot here, and passes a server's turns to it and its answers back.

The bot meets a referee on this machine, as any launched bot does. So it may speak either protocol,
and it never holds its owner's token.
"""

import asyncio
import sys
from collections import deque
from queue import SimpleQueue

import grpc

from arena.errors import BadInput, Failure
from arena.intake.find import find_bot
from arena.intake.names import bot_name
from arena.launch import probe
from arena.launch.launched import Launched
from arena.launch.launcher import Launcher, launching
from arena.launch.pool import GOODBYE_SECONDS
from arena.model import CannotStart, Cause, Limits, Settings
from arena.notes import note
from arena.referee.conduct import PATIENCE
from arena.referee.grpc_transport import GrpcTransport, failure_of
from arena.referee.stdio_transport import StdioTransport
from arena.referee.transport import Answers, News
from arena.text import one_line, printable
from arena_sdk._runtime.connection import stay_connected
from arena_sdk._wire import channels, messages
from arena_sdk.v1 import referee_pb2 as pb

_OUTPUT_SECONDS = 0.2
_STEADY_MOVES = 100
_LARGEST_INDEX = (1 << 32) - 1


def connect_named(
    server: str, word: str, name: str | None, version: str | None, limits: Limits
) -> None:
    """Play until Ctrl-C, or until the server turns the bot away for good."""
    try:  # before a build, which may be long
        channels.own_token()
        channels.open_channel(server).close()
    except ValueError as error:
        raise BadInput(str(error)) from None
    for flag, text in (("--name", name), ("--version", version)):
        if text is not None and not text.strip():
            raise BadInput(f"{flag} is empty. Give it some text, or leave the flag out.")
    bot = find_bot(word, {})
    name, version = bot_name(name or bot.name), printable(version or bot.digest)
    settled = probe.settle(Settings(limits=limits), [bot]).limits
    note(f"Starting {name}, to play on {one_line(server)}. Ctrl-C stops it.")
    try:
        with launching() as launcher:
            relay = _Relay(launcher, launcher.launch(bot, settled).result(), name, version)
            launcher.start(relay.show_output())
            stay_connected(channels.unquoted(server), name, relay.new_stream)
    except CannotStart as error:
        if error.output:
            note(error.output.rstrip("\n"))
        raise Failure(f"{name} {str(error.reason).rstrip('.')}.").suggest(
            "To try it step by step", "bot", "check", word, *limits.as_flags()
        ) from None


class _Relay:
    """What outlasts a stream. The bot has crashed so many times in a row, each after few moves."""

    def __init__(self, launcher: Launcher, bot: Launched, name: str, version: str) -> None:
        self.launcher, self.bot, self.name, self._version = launcher, bot, name, version
        self.crashes = 0

    def new_stream(self, token: str) -> "_RelayedStream":
        hello = pb.Hello(token=token, name=self.name, version=self._version)
        return _RelayedStream(self, hello)

    async def show_output(self) -> None:
        """Until the launcher closes, and then the bot ends too."""
        try:
            while True:
                await asyncio.sleep(_OUTPUT_SECONDS)
                self.flush()
        finally:
            await self.bot.close()

    def flush(self) -> None:
        print(self.bot.take_output(), end="", file=sys.stderr, flush=True)


class _RelayedStream:
    """One stream to the server. `play` has the calling thread, and the rest has the referee's."""

    _transport: GrpcTransport | StdioTransport

    def __init__(self, relay: _Relay, hello: pb.Hello) -> None:
        self.welcomed = self.dismissed = False
        self._relay, self._hello = relay, hello
        self._outbox: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
        self._open: deque[int] = deque()  # the server's ids of the turns that await an answer
        self._moves = 0
        self._losing: asyncio.Task[Cause] | None = None

    def play(self, channel: grpc.Channel) -> None:
        """Raises `grpc.RpcError` if the stream is refused or breaks, and `CannotStart`."""
        launcher = self._relay.launcher
        loop = launcher.start(self._begin()).result()  # first, so that no clock runs meanwhile
        start: grpc.StreamStreamMultiCallable[pb.PlayRequest, pb.PlayResponse]
        start = channel.stream_stream(
            messages.PLAY_METHOD, pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
        )
        try:
            for response in start(iter(self._outbox.get, None)):
                self.welcomed |= response.HasField("welcome")
                if response.HasField("notice"):
                    note(one_line(response.notice.text, 2000))
                    self.dismissed |= response.notice.final
                else:
                    loop.call_soon_threadsafe(self._pass_on, response)
        finally:
            self._outbox.put(None)
            launcher.start(self._end()).result()

    async def _begin(self) -> asyncio.AbstractEventLoop:
        transport = await self._relay.bot.connect()
        assert isinstance(transport, GrpcTransport | StdioTransport)
        self._transport, transport.listener = transport, self._hear
        self._hello.protocol_version = messages.PROTOCOL_VERSION
        self._hello.concurrency = transport.concurrency
        self._hello.wants_round_results = transport.wants_round_results
        self._outbox.put(pb.PlayRequest(hello=self._hello))
        return asyncio.get_running_loop()

    def _pass_on(self, response: pb.PlayResponse) -> None:
        if self._losing:
            return
        if response.HasField("batch"):
            self._open += [turn.id for turn in response.batch.turns]
            self._transport.pass_on(response.batch)
        elif response.HasField("time_up") and self._open and self._open[0] == response.time_up.turn:
            note(f"{self._relay.name} ran out of time, and forfeits that game.")
            self._transport.time_up()

    def _hear(self, news: News) -> None:
        if self._losing:
            return
        if not isinstance(news, Answers):
            self._losing = asyncio.create_task(self._lose(news))
            return
        for result in news.results:
            if isinstance(result, Cause):
                self._report(result, result.detail)
        self._answer(news)

    def _answer(self, answers: Answers) -> None:
        message = pb.Answers(held_up=answers.held_up)
        for result in answers.results:
            if isinstance(result, Cause):
                message.answers.add(turn=self._open.popleft(), failure=failure_of(result))
            else:
                message.answers.add(turn=self._open.popleft(), move=min(result, _LARGEST_INDEX))
                self._moves += 1
        self._outbox.put(pb.PlayRequest(answers=message))

    def _report(self, cause: Cause, detail: str = "") -> None:
        self._relay.flush()
        note(f"{detail.rstrip()}\n{self._relay.name} {cause.message}".lstrip())

    async def _lose(self, breach: Cause | None) -> Cause:
        """The server is told why, and the stream ends, since the open games cannot go on."""
        try:
            cause = await self._relay.bot.stop(breach)
            self._report(cause)
            if self._open:
                self._answer(Answers([cause]))
            return cause
        finally:
            self._outbox.put(None)

    async def _end(self) -> None:
        """A process that has played holds games that are over, so the next stream gets another."""
        relay, self._transport.listener = self._relay, None
        if self._moves >= _STEADY_MOVES:
            relay.crashes = 0
        if self._losing:
            cause = await self._losing
            relay.crashes += 1
            if relay.crashes == PATIENCE:
                raise Failure(
                    f"{relay.name} had to be restarted {PATIENCE} times, so it is off the ladder "
                    f"until you connect it again. The last time, it {cause.message}"
                )
        elif self.welcomed:
            await relay.bot.close(0 if self._open else GOODBYE_SECONDS)
        relay.flush()
