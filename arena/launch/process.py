"""One process of a bot or a build, under its keeper."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Awaitable, Sequence
from typing import Any, cast

import psutil

from arena.errors import Failure
from arena.launch.meter import Meter
from arena.launch.output import Output, PipeReader
from arena.launch.sandbox import keeper
from arena.launch.sandbox.caps import Caps
from arena.launch.sandbox.invocation import Invocation
from arena.model import CannotStart, Cause, reasons
from arena.referee.clock import Usage
from arena.text import one_line

_LIFELINE, _PRINTED, _REPORT = 0, 1, 2
_GRACE_SECONDS = 2


class NotSetUp(Failure):
    """A keeper never started its command, which is no fault of the bot's."""

    def __str__(self) -> str:
        return f"This machine could not start a bot: {self.args[0]}"


class Process(asyncio.SubprocessProtocol):
    """A running bot and all its descendants.

    `beginning` is done when the bot's own command has been reached, and `end` when none is left.
    """

    _transport: asyncio.SubprocessTransport
    _reader: PipeReader
    _meter: Meter
    _printed = _PRINTED

    def __init__(self, caps: Caps, kept: bool, output: Output) -> None:
        self.beginning = asyncio.Future[None]()
        self.end = asyncio.Future[None]()
        if not kept:
            self.beginning.set_result(None)
        self._caps, self._kept = caps, kept
        self._output = output
        self._last_words, self._report = Output(), Output()

    @classmethod
    async def start(
        cls, how: Invocation, caps: Caps, output: Output, streams: Sequence[int] = ()
    ) -> Process:
        """Raises `Failure` if this machine is at fault, and `CannotStart` if the command is.

        `streams` become the bot's standard input and output, and leave its errors for `output`.
        """
        # Cancelled, asyncio would kill only the outermost process, and wait for ever for the rest.
        starting = asyncio.create_task(cls._start(how, caps, output, streams))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            await asyncio.shield(_discard(starting))
            raise

    @classmethod
    async def _start(
        cls, how: Invocation, caps: Caps, output: Output, streams: Sequence[int]
    ) -> Process:
        process, strangers = cls(caps, how.kept, output), keeper.all_pids()
        if how.private:
            process.end.add_done_callback(lambda _: shutil.rmtree(how.folder, ignore_errors=True))
        wiring: dict[str, Any] = {"stderr": subprocess.STDOUT, "env": how.environment}
        if how.kept:
            named = {**how.environment, keeper.STREAMS: " ".join(map(str, streams))}
            wiring.update(stderr=subprocess.PIPE, env=named, pass_fds=[*streams, *how.descriptors])
        elif streams:
            wiring.update(stdin=streams[0], stdout=streams[1], stderr=subprocess.PIPE)
            process._printed = _REPORT
        try:
            # No preexec_fn and no user: either can crash the child while gRPC is live.
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: process, *how.words, cwd=how.folder, start_new_session=True, **wiring
            )
        except (OSError, ValueError) as error:
            process.end.set_result(None)
            # Under a keeper, only the bot's own words can make this the bot's fault.
            if how.kept and isinstance(error, OSError) and error.errno != errno.E2BIG:
                raise NotSetUp(str(error)) from None
            raise CannotStart(reasons.BAD_COMMAND(error=str(error))) from None
        process._meter = Meter(transport.get_pid(), strangers, wrappers=1 + caps.sandbox)
        return process

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        printed = cast(asyncio.ReadTransport, transport.get_pipe_transport(self._printed))
        self._reader = PipeReader(printed, self._keep)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == self._printed:  # before the reader took over
            self._keep(data)
            return
        self._report.add(data)
        if keeper.STARTED in self._reported() and not self.beginning.done():
            self.beginning.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.end.set_result(None)

    def drain(self) -> None:
        """Take in what it has printed so far."""
        self._reader.drain()

    def usage(self) -> Usage | None:
        # Until then a forked bot has another parent, and would be taken for a stranger.
        return self._meter.usage() if self.beginning.done() else None

    def memory(self) -> int:
        """The bytes that its processes hold, without the files that they have mapped."""
        total = 0
        with contextlib.suppress(psutil.Error):
            # psutil asks every process on the machine whose child it is, every time.
            quick = sys.platform == "linux" and self.beginning.done()
            pid = self._transport.get_pid()
            for each in map(psutil.Process, self._meter.pids()) if quick else _family(pid):
                held = each.memory_info()
                total += held.rss - getattr(held, "shared", 0)
        return total

    async def ended(self, within: float) -> bool:
        """Wait for it to end by itself, and say whether it did."""
        if within:
            await asyncio.wait([self.end], timeout=within)
        return self.end.done()

    def interrupt(self) -> None:
        """Give the bot a Ctrl-C. Its keeper and bubblewrap get none, since it would end them."""
        with contextlib.suppress(psutil.Error):
            for process in _family(self._transport.get_pid())[self._caps.sandbox : -1]:
                process.send_signal(signal.SIGINT)

    async def kill(self) -> None:
        if lifeline := self._transport.get_pipe_transport(_LIFELINE):
            lifeline.close()
        if not self._kept:
            _kill_tree(self._transport.get_pid())
        elif not self._caps.sandbox:
            self._signal(signal.SIGCONT)  # a bot may have stopped its keeper
        # Without the sandbox, a keeper that is merely slow must live to kill detached children.
        if not await self.ended(_GRACE_SECONDS) and self._caps.sandbox:
            self._signal(signal.SIGKILL)
        if self._transport.get_returncode() is None:
            self.end.add_done_callback(lambda _: self._transport.close())
        else:
            self._transport.close()

    @property
    def capped(self) -> bool:
        """Whether its keeper has ruled that it reached a cap."""
        return self._caps.reached(self._reported()) is not None

    @property
    def status(self) -> int:
        return self._transport.get_returncode() or 0

    def check_set_up(self) -> None:
        """Raise `Failure` if the bot's own command was never reached."""
        if not self.beginning.done():
            last_line = self._report.last.strip().rpartition("\n")[2]
            raise NotSetUp(one_line(last_line) or "it ended without a word")

    def death(self) -> Cause:
        """Why it ended by itself. Raises `Failure` if it never began."""
        self.check_set_up()
        printed = self._last_words.last
        return Cause(self._caps.why_ended(self.status, self._reported(), printed), printed)

    def _reported(self) -> list[str]:
        return self._report.last.splitlines()

    def _keep(self, data: bytes) -> None:
        self._output.add(data)
        self._last_words.add(data)  # `_output` also holds those of the launches before

    def _signal(self, number: int) -> None:
        if self._transport.get_returncode() is None:
            with contextlib.suppress(OSError):
                os.killpg(self._transport.get_pid(), number)


async def _discard(starting: Awaitable[Process]) -> None:
    with contextlib.suppress(Failure, CannotStart):
        await (await starting).kill()


def _family(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [*root.children(recursive=True), root]


def _kill_tree(pid: int) -> None:
    """The best that can be done where there is no keeper."""
    with contextlib.suppress(psutil.Error):
        for process in _family(pid):
            with contextlib.suppress(psutil.Error):
                process.kill()
