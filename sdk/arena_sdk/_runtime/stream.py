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
from arena_sdk._wire import messages, packed, reading
from arena_sdk._wire.messages import ID_MASK
from arena_sdk.bot import Bot
from arena_sdk.v1 import referee_pb2 as pb

_MOST_ANSWERS = 25  # so that a message of the longest failures stays within 1 MiB
_HELD_UP_SECONDS = 0.03
# A message costs as much as a hundred quick moves, so their answers gather for a small share of
# the limit. That is over before the referee starts a turn's clock.
_GATHERING_SHARE, _LONGEST_GATHERING = 0.02, 0.02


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
            packed_format=packed.FORMAT,
        )
        self._batches: SimpleQueue[pb.Batch | grpc.RpcError | None] = SimpleQueue()
        self._answers: deque[int | pb.Failure] = deque()
        self._wake_writer: SimpleQueue[float | None] = SimpleQueue()
        self._writer_is_awake = self._packed = False
        self._asked = self._answered = 0
        self._idle = threading.Event()
        self._gathering_since = self._limit = 0.0

    def play(self, channel: grpc.Channel) -> None:
        """Raises `grpc.RpcError` if the stream is refused or breaks."""
        start: grpc.StreamStreamMultiCallable[bytes, pb.PlayResponse]
        start = channel.stream_stream(messages.PLAY_METHOD, None, pb.PlayResponse.FromString)
        responses = start(self._write())
        threading.Thread(target=self._read, args=(responses,), daemon=True).start()
        try:
            while (batch := self._batches.get()) is not None:
                if isinstance(batch, grpc.RpcError):
                    raise batch
                self._idle.clear()
                self._gathering_since = monotonic()
                self._answer(batch)
                self._idle.set()
        finally:
            self._wake_writer.put(None)

    def _answer(self, batch: pb.Batch) -> None:
        packed_turns, packed_ends = batch.packed_turns, batch.packed_games_ended
        if packed_turns or packed_ends:
            self._packed = True
            turns, ends = (
                packed.Reader(packed_turns).turns(),
                packed.Reader(packed_ends).games_over(),
            )
        else:
            turns, ends = reading.turns(batch), reading.games_over(batch)
        next_turn = self._asked if packed_turns or batch.turns else None
        for game, seed, rounds_ended, result in ends:
            self._runner.end_game(next_turn, game, seed, rounds_ended, result)
        for game, seed, milliseconds, rounds_ended, view in turns:
            answer = self._runner.answer(self._asked, game, seed, milliseconds, rounds_ended, view)
            self._answers.append(answer)
            self._asked = (self._asked + 1) & ID_MASK
            if not self._writer_is_awake:
                self._writer_is_awake, self._limit = True, milliseconds / 1000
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
        yield pb.PlayRequest(hello=self._hello).SerializeToString()
        while (ready_since := self._wake_writer.get()) is not None:
            due = self._gathering_since + min(_GATHERING_SHARE * self._limit, _LONGEST_GATHERING)
            self._idle.wait(due - monotonic())
            self._writer_is_awake, self._gathering_since = False, monotonic()
            while self._answers:
                message = self._take_answers()
                message.held_up = monotonic() - ready_since > _HELD_UP_SECONDS
                yield pb.PlayRequest(answers=message).SerializeToString()

    def _take_answers(self) -> pb.Answers:
        """The oldest answers: a run of moves, or else a few of any kind."""
        waiting, first, moves = self._answers, self._answered, bytearray()
        while self._packed and waiting and isinstance(move := waiting[0], int):
            moves.append(move)
            waiting.popleft()
        message = pb.Answers(packed_moves=bytes(moves))
        for number in range(first, first + (0 if moves else min(len(waiting), _MOST_ANSWERS))):
            if isinstance(answer := waiting.popleft(), int):
                message.answers.add(turn=number & ID_MASK, move=answer)
            else:
                message.answers.add(turn=number & ID_MASK, failure=answer)
        self._answered = (first + len(moves) + len(message.answers)) & ID_MASK
        return message


def print_notice(text: str) -> None:
    print("".join(c if c.isprintable() else " " for c in text), file=sys.stderr, flush=True)
