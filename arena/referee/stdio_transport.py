"""Carries turns to a bot's standard input, a line each, and reads answers from its output."""

import asyncio
import re
from collections.abc import Collection, Sequence

from arena.model import Cause, reasons
from arena.model.bots import Notice
from arena.referee.transport import Answers, GameOver, Transport, Turn
from arena_sdk._wire import lines
from arena_sdk._wire.messages import ID_MASK
from arena_sdk.v1 import referee_pb2 as pb

_LONGEST_LINE = 200
_MOST_CHATTER = 4000
_MOST_UNREAD = 16 << 20
# Programs on Windows end a line with \r, and some begin their output with a byte-order mark.
_ANSWER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(-?[0-9]{1,20})\s*")


class StdioTransport(Transport, asyncio.Protocol):
    """It writes to `inlet`, and is the protocol of the pipe that comes back."""

    _outlet: asyncio.BaseTransport

    def __init__(self, inlet: asyncio.WriteTransport, notices: Collection[Notice]) -> None:
        self.wants_round_results = Notice.ROUNDS_ENDED in notices
        self.unfinished = b""
        """What the bot has printed since its last end of line."""
        self.chatter = b""
        """Its output from the first line that was no answer. A runtime may explain itself there."""
        self._inlet, self._notices = inlet, notices
        self._sent = self._answered = 0

    def send(self, turns: Sequence[Turn], ended: Sequence[GameOver]) -> None:
        self._write(encode(turns, ended, self._notices, self._sent))
        self._sent += len(turns)

    def pass_on(self, batch: pb.Batch) -> None:
        """Send another referee's batch, with its turns numbered as ours."""
        for turn in batch.turns:
            turn.id, self._sent = self._sent & ID_MASK, self._sent + 1
        ended = batch.games_ended if Notice.GAMES_ENDED in self._notices else ()
        self._write(lines.lines_of(batch.turns, ended))

    def time_up(self) -> None:
        if Notice.TIME_UP in self._notices:
            self._write(lines.time_up_line(self._answered & ID_MASK))

    def close(self) -> None:
        super().close()
        self._inlet.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._outlet = transport

    def data_received(self, data: bytes) -> None:
        if 0 < len(self.chatter) < _MOST_CHATTER:
            self.chatter += data[:_MOST_CHATTER]
        elif not self.open:
            self._outlet.close()
        elif news := self.decode(data):
            self.hear(news)
            if isinstance(news, Cause):
                self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.open:
            self.hear(None)

    def decode(self, data: bytes) -> Answers | Cause | None:
        """`None` until a line is whole. Answers that come with a breach count for nothing."""
        *whole, self.unfinished = (self.unfinished + data).split(b"\n")
        results: list[int | Cause] = []
        for number, line in enumerate(whole):
            if len(line) > _LONGEST_LINE or not (found := _ANSWER.fullmatch(line)):
                return self._breach(b"\n".join([*whole[number:], self.unfinished]))
            index = int(found[1])
            results.append(index if index >= 0 else Cause(reasons.BELOW_ZERO(index=index)))
        if len(self.unfinished) > _LONGEST_LINE:
            return self._breach(self.unfinished)
        self._answered += len(results)
        # One that answered without reading would have us keep its turns for ever.
        blind = self._answered == self._sent and self._inlet.get_write_buffer_size() > _MOST_UNREAD
        if blind or self._answered > self._sent:
            return Cause(reasons.EXTRA_ANSWER)
        return Answers(results) if results else None

    def _breach(self, chatter: bytes) -> Cause:
        self.chatter = chatter[:_MOST_CHATTER]
        return quote(self.chatter)

    def _write(self, text: str) -> None:
        if not self._inlet.is_closing():
            self._inlet.write(text.encode())


def encode(
    turns: Sequence[Turn], ended: Sequence[GameOver], notices: Collection[Notice], first: int
) -> str:
    """The lines for a bot that asks for `notices`. Its turns are numbered from `first`."""
    told = [lines.game_over_line(each) for each in ended if Notice.GAMES_ENDED in notices]
    asked = [lines.turn_line(turn, n & ID_MASK) for n, turn in enumerate(turns, first)]
    return "".join(told + asked)


def quote(chatter: bytes) -> Cause:
    said = [line.strip() for line in chatter.splitlines() if not _ANSWER.fullmatch(line)]
    text = b" / ".join(filter(None, said)) or chatter.strip()
    return Cause(reasons.CHATTER(line=text[:_LONGEST_LINE].decode(errors="backslashreplace")))
