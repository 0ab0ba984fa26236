"""One launch of a bot."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
from typing import cast

from arena.launch.build.install import Program
from arena.launch.output import Output
from arena.launch.pipe import Reader
from arena.launch.sandbox import keeper, probe
from arena.launch.sandbox.caps import Caps
from arena.launch.usage import Meter
from arena.model.games import Cause, Limits, Usage

_LIFELINE, _PRINTED, _REPORT = 0, 1, 2
_GRACE_SECONDS = 2


class Process(asyncio.SubprocessProtocol):
    """A running bot and all its descendants.

    `beginning` is done when the bot's own command has been reached, and `end` when none is left.
    """

    _transport: asyncio.SubprocessTransport
    _reader: Reader
    _meter: Meter

    def __init__(self, caps: Caps, kept: bool, output: Output) -> None:
        self.beginning = asyncio.Future[None]()
        self.end = asyncio.Future[None]()
        if not kept:
            self.beginning.set_result(None)
        self._caps, self._kept = caps, kept
        self._output = output
        self._last_words, self._report = Output(), Output()

    @classmethod
    async def launch(
        cls, program: Program, limits: Limits, address: str, token: str, output: Output
    ) -> Process:
        """Raises `Failure` if this machine is at fault, and `CannotStart` if the command is."""
        caps = Caps.of_bot(limits)
        environment = {**dict(program.environment), "ARENA_ADDRESS": address, "ARENA_TOKEN": token}
        try:
            how = probe.for_bot(program.command, program.folder, caps, environment)
        except OSError as error:
            raise probe.not_set_up(str(error)) from None
        process, strangers = cls(caps, how.kept, output), keeper.all_pids()
        try:
            # No preexec_fn and no user: either can crash the child while gRPC is live.
            transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: process,
                *how.words,
                stderr=subprocess.PIPE if how.kept else subprocess.STDOUT,
                cwd=how.folder,
                env=how.environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise probe.spawn_error(how, error) from None
        process._meter = Meter(transport.get_pid(), strangers, wrappers=1 + caps.sandbox)
        return process

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        printed = cast(asyncio.ReadTransport, transport.get_pipe_transport(_PRINTED))
        self._reader = Reader(printed, self._keep)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == _PRINTED:  # before the reader took over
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
        return self._meter.usage()

    async def ended(self, within: float) -> bool:
        """Wait for it to end by itself, and say whether it did."""
        if within:
            await asyncio.wait([self.end], timeout=within)
        return self.end.done()

    async def kill(self) -> None:
        if lifeline := self._transport.get_pipe_transport(_LIFELINE):
            lifeline.close()
        if not self._kept:
            probe.kill_tree(self._transport.get_pid())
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
        return bool({keeper.MEMORY, keeper.TASKS, keeper.SPACE} & set(self._reported()))

    def check_set_up(self) -> None:
        """Raise `Failure` if the bot's own command was never reached."""
        if not self.beginning.done():
            raise probe.not_set_up(self._report.last)

    def death(self) -> Cause:
        """Why it ended by itself. Raises `Failure` if it never began."""
        self.check_set_up()
        status = self._transport.get_returncode() or 0
        return self._caps.cause(status, self._report.last, self._last_words.last)

    def _reported(self) -> list[str]:
        return self._report.last.splitlines()

    def _keep(self, data: bytes) -> None:
        self._output.add(data)
        self._last_words.add(data)  # `_output` also holds those of the launches before

    def _signal(self, number: int) -> None:
        if self._transport.get_returncode() is None:
            with contextlib.suppress(OSError):
                os.killpg(self._transport.get_pid(), number)
