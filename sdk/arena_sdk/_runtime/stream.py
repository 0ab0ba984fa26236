"""A bot's end of one Play stream.

The bot's code has the calling thread to itself. Two others read and write, so that finished
answers leave, and a TimeUp is heard, while it is busy.
"""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from queue import SimpleQueue
from time import monotonic

import grpc

from arena_sdk._runtime.runner import Runner
from arena_sdk._wire import codec, messages, reading
from arena_sdk.bot import Bot
from arena_sdk.v1 import referee_pb2 as pb

_MESSAGE_BYTES = 1 << 19  # half of what the referee takes
_HELD_UP_SECONDS = 0.03


class Stream:
    """Plays until the referee ends the stream. It is `dismissed` if told not to open another."""

    def __init__(self, bot_class: type[Bot], token: str, name: str = "", version: str = "") -> None:
        self.welcomed = self.dismissed = False
        self._runner = Runner(bot_class)
        self._hello = pb.Hello(
            token=token,
            protocol_version=messages.PROTOCOL_VERSION,
            concurrency=min(bot_class.concurrency, 1 << 16),
            wants_round_results=self._runner.wants_round_results,
            name=name,
            version=version,
        )
        self._batches: SimpleQueue[pb.Batch | grpc.RpcError | None] = SimpleQueue()
        self._answers: deque[bytes] = deque()
        self._wake_writer: SimpleQueue[float | None] = SimpleQueue()
        self._writer_is_awake = False

    def play(self, channel: grpc.Channel) -> None:
        """Raises `grpc.RpcError` if the stream is refused or breaks."""
        start: grpc.StreamStreamMultiCallable[bytes, pb.PlayResponse]
        start = channel.stream_stream(messages.PLAY_METHOD, None, reading.parser(pb.PlayResponse))
        responses = start(self._write())
        threading.Thread(target=self._read, args=(responses,), daemon=True).start()
        try:
            while (batch := self._batches.get()) is not None:
                if isinstance(batch, grpc.RpcError):
                    raise batch
                self._answer(batch)
        finally:
            self._wake_writer.put(None)

    def _answer(self, batch: pb.Batch) -> None:
        runner, turns = self._runner, batch.turns
        next_turn = turns[0].id if turns else None
        for notice in batch.games_ended:
            runner.end_game(notice, next_turn)
        for turn in turns[:]:
            self._answers.append(codec.pack_answer(turn.id, runner.answer(turn)))
            if not self._writer_is_awake:
                self._writer_is_awake = True
                self._wake_writer.put(monotonic())

    def _read(self, responses: Iterator[pb.PlayResponse]) -> None:
        try:
            for response in responses:
                kind = response.WhichOneof("message")
                if kind == "batch":
                    self._batches.put(response.batch)
                elif kind == "time_up":
                    self._runner.interrupt(response.time_up.turn)
                elif kind == "welcome":
                    self.welcomed = True
                elif kind == "notice":
                    print_notice(response.notice.text)
                    self.dismissed |= response.notice.final
        except grpc.RpcError as error:
            self._batches.put(error)
        self._batches.put(None)

    def _write(self) -> Iterator[bytes]:
        # The interpreter hands this thread its turn every few milliseconds, and that is what
        # gathers answers into batches.
        yield pb.PlayRequest(hello=self._hello).SerializeToString()
        while (ready_since := self._wake_writer.get()) is not None:
            self._writer_is_awake = False
            while self._answers:
                message = bytearray()
                while self._answers and len(message) < _MESSAGE_BYTES:
                    message += self._answers.popleft()
                if monotonic() - ready_since > _HELD_UP_SECONDS:
                    message += codec.HELD_UP
                yield codec.pack_answers(bytes(message))


def print_notice(text: str) -> None:
    print("".join(c if c.isprintable() else " " for c in text), file=sys.stderr, flush=True)
