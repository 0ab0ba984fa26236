"""How a bot on standard input is met: two pipes, and a trial turn in place of a Hello.

Its answer to that shows that it has started, so no game pays for the time that it takes to load.
"""

import asyncio
import contextlib
import os
import sys
from collections.abc import Collection
from typing import Any, Self

from arena.model import CannotStart, Cause, Reason, reasons
from arena.model.bots import Notice
from arena.referee.stdio_transport import StdioTransport
from arena.referee.transport import GameOver, News, Transport, Turn
from arena_sdk.rules import Round, Rules

_TRIAL_RULES = Rules(tokens=1)
_TRIAL_END = GameOver(0, 0, 0, (1, 2), (1, 0), ())


class Pipes:
    """`streams` are the bot's ends. `arrival` is done once it has answered, well or badly."""

    def __init__(self, transport: StdioTransport, streams: list[int]) -> None:
        self.streams = streams
        self.arrival = asyncio.Future[Transport]()
        self.transport = transport
        transport.listener = self._hear
        self.arrival.add_done_callback(self._settled)

    @classmethod
    async def open(cls, notices: Collection[Notice], move_time: float) -> Self:
        loop = asyncio.get_running_loop()
        (ours_in, its_in), (ours_out, its_out) = _pipe(to_bot=True), _pipe(to_bot=False)
        with contextlib.ExitStack() as if_cancelled:
            if_cancelled.callback(os.close, its_in)
            if_cancelled.callback(os.close, its_out)
            inlet, _ = await loop.connect_write_pipe(asyncio.Protocol, ours_in)
            if_cancelled.callback(inlet.close)
            transport = StdioTransport(inlet, notices)
            await loop.connect_read_pipe(lambda: transport, ours_out)
            if_cancelled.pop_all()
        pipes = cls(transport, [its_in, its_out])
        transport.send([Turn(0, 0, move_time, Round(_TRIAL_RULES, _TRIAL_RULES.deck), ())], ())
        return pipes

    def hand_over(self) -> None:
        """Let go of the bot's ends, or we would never see it do so."""
        while self.streams:
            os.close(self.streams.pop())

    def silence(self, limit: float) -> Reason[Any]:
        """Why no answer has come from a bot that is still running."""
        if text := self.transport.unfinished.decode(errors="backslashreplace"):
            return reasons.NO_END_OF_LINE(text=text)
        if not self.transport.open:
            return reasons.FAILED_TRIAL(how=reasons.CLOSED_OUTPUT)
        return reasons.NO_FIRST_ANSWER(limit=limit)

    def _hear(self, news: News) -> None:
        if news is None or self.arrival.done():  # the way that its process ends says more
            return
        if isinstance(news, Cause):
            self.arrival.set_exception(CannotStart(reasons.FAILED_TRIAL(how=news.reason)))
        else:
            self.transport.listener = None
            self.transport.send((), [_TRIAL_END])
            self.arrival.set_result(self.transport)

    def _settled(self, arrival: asyncio.Future[Transport]) -> None:
        self.hand_over()
        if arrival.cancelled() or arrival.exception():
            self.transport.close()


def _pipe(*, to_bot: bool) -> tuple[Any, int]:
    """Our end, as asyncio takes it, and the bot's."""
    order = -1 if to_bot else 1
    if sys.platform == "win32":
        import msvcrt
        from asyncio import windows_utils

        ours, its = windows_utils.pipe(duplex=to_bot, overlapped=(not to_bot, to_bot))[::order]
        return windows_utils.PipeHandle(ours), msvcrt.open_osfhandle(its, 0)
    ours, its = os.pipe()[::order]
    with contextlib.suppress(OSError):  # only Linux has, or needs, modes on pipes
        os.fchmod(its, 0o604 if to_bot else 0o602)  # so that a spare user can open /dev/stdin
    return os.fdopen(ours, "wb" if to_bot else "rb", 0), its
