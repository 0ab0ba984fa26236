"""A bot's end of one Play stream.

The bot's code has the calling thread to itself. Two others read and write, so that finished
answers leave, and a TimeUp is heard, while it is busy.
"""

from __future__ import annotations

import struct
import threading
from collections import deque
from collections.abc import Iterator
from queue import SimpleQueue
from time import monotonic

import grpc

from arena_sdk._runtime.runner import Runner
from arena_sdk._wire import messages
from arena_sdk._wire.codec import nested
from arena_sdk.v1 import referee_pb2 as pb

_MESSAGE_BYTES = 1 << 19  # half of what the referee takes
_HELD_UP_SECONDS = 0.03
_HELD_UP = pb.Answers(held_up=True).SerializeToString()
# Answers(answers=[Answer(turn=, move=)]), for a move below 128: there are never as many.
_pack_move = struct.Struct("<3sIBB").pack
_MOVE_START, _MOVE_TAG = b"\x0a\x07\x0d", 0x10


class Stream:
    """Plays on `channel` until the referee ends the stream."""

    def __init__(self, channel: grpc.Channel, hello: pb.Hello, runner: Runner) -> None:
        self.welcome: pb.Welcome | None = None
        self._channel, self._hello, self._runner = channel, hello, runner
        self._batches: SimpleQueue[pb.Batch | grpc.RpcError | None] = SimpleQueue()
        self._answers: deque[bytes] = deque()
        self._wake_writer: SimpleQueue[float | None] = SimpleQueue()
        self._writer_is_awake = False

    def play(self) -> None:
        """Raises `grpc.RpcError` if the stream is refused or breaks."""
        start: grpc.StreamStreamMultiCallable[bytes, pb.PlayResponse]
        start = self._channel.stream_stream(messages.PLAY_METHOD, None, pb.PlayResponse.FromString)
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
        for turn in turns:
            result = runner.answer(turn)
            if isinstance(result, int):
                self._answers.append(_pack_move(_MOVE_START, turn.id, _MOVE_TAG, result))
            else:
                answer = pb.Answer(turn=turn.id, failure=result)
                self._answers.append(pb.Answers(answers=[answer]).SerializeToString())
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
                    self.welcome = response.welcome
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
                    message += _HELD_UP
                yield nested(pb.PlayRequest.ANSWERS_FIELD_NUMBER, bytes(message))
