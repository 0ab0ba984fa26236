"""A bot that we run ourselves, as the referee's contestant."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

from arena.launch.build.install import Program
from arena.launch.lobby import Lobby
from arena.launch.output import Output
from arena.launch.pipes import Pipes
from arena.launch.process import NotSetUp, Process
from arena.launch.sandbox import invocation
from arena.launch.sandbox.caps import Caps
from arena.model import CannotStart, Cause, FaultKind, Limits, Reason, reasons
from arena.model.bots import Protocol
from arena.referee.clock import Stopwatch, Usage
from arena.referee.stdio_transport import StdioTransport, quote
from arena.referee.transport import Contestant, Transport

Lag = Callable[[], float]
"""A running total of the seconds for which this process has kept bots waiting."""

_TICK = 0.05
_EXIT_SECONDS = 1.0
_SET_UP_SECONDS = 60.0


class Launched(Contestant):
    """One process at a time. It is started when it is needed, and again after it is stopped."""

    def __init__(
        self, program: Program, limits: Limits, lobby: Lobby, lag: Lag | None = None
    ) -> None:
        self.program, self.limits = program, limits
        self._lobby, self._lag = lobby, lag
        self._output = Output()
        self._process: Process | None = None
        self._transport: Transport | None = None

    async def connect(self) -> Transport:
        if self._transport is None or not self._transport.open:
            await self.close()
            self._transport = await self._start()
            if self.program.concurrency:
                self._transport.concurrency = self.program.concurrency
        return self._transport

    async def stop(self, breach: Cause | None) -> Cause:
        process = self._process
        if process and breach is None:
            await self._wait(process, process.end, _EXIT_SECONDS)
        if process:
            process.drain()
        if isinstance(self._transport, StdioTransport):
            self._output.add(self._transport.chatter)
        if process and (process.capped or (breach is None and process.end.done())):
            cause = process.death()
        else:
            cause = replace(self._explained(breach), detail=self._output.last)
        await self.close()
        return cause

    async def close(self, grace: float = 0) -> None:
        """End the process, after `grace` seconds in which it may hear of its last games."""
        if self._transport and grace:
            self._transport.close()
        if self._process:
            if grace:
                await self._wait(self._process, self._process.end, grace)
            await self._process.kill()
        if self._transport:
            self._transport.close()
        self._process = self._transport = None

    def usage(self) -> Usage | None:
        usage = self._process.usage() if self._process else None
        return usage._replace(waiting=usage.waiting + self._lag()) if usage and self._lag else usage

    def memory(self) -> int:
        return self._process.memory() if self._process else 0

    def take_output(self) -> str:
        if self._process:
            self._process.drain()
        return self._output.take()

    def _explained(self, breach: Cause | None) -> Cause:
        if self.program.protocol is not Protocol.STDIO:
            return breach or Cause(reasons.HUNG_UP)
        if breach and breach.kind is FaultKind.TIMEOUT:
            return Cause(reasons.UNFLUSHED(how=breach.reason))
        return breach or Cause(reasons.CLOSED_OUTPUT)

    async def _start(self) -> Transport:
        pipes, patience = None, self.limits.start_time
        if self.program.protocol is Protocol.STDIO:
            pipes = await Pipes.open(self.program.notices, self.limits.move_time)
            variables, arrival, patience = {}, pipes.arrival, patience + self.limits.move_time
        else:
            token, arrival = self._lobby.invite()
            variables = {"ARENA_ADDRESS": self._lobby.address, "ARENA_TOKEN": token}
        try:
            process = self._process = await self._spawn(variables, pipes.streams if pipes else ())
            if pipes:
                pipes.hand_over()
            await self._wait(process, process.beginning, _SET_UP_SECONDS)  # our time, not the bot's
            process.check_set_up()
            await self._wait(process, arrival, patience)
            if pipes and pipes.transport.chatter:
                await self._hear_out(process, pipes.transport)
            if arrival.done():
                return arrival.result()
            silence = pipes.silence(patience) if pipes else reasons.NO_HELLO(limit=patience)
            how: Reason[Any] = process.death().reason if process.end.done() else silence
        except CannotStart as error:
            how = error.reason
        except BaseException:
            await self.close()
            raise
        finally:
            arrival.cancel()
        await self.close()
        raise CannotStart(reasons.NOT_STARTED(how=how), self._output.last)

    async def _hear_out(self, process: Process, transport: StdioTransport) -> None:
        """Raises `CannotStart`, with all that a bot printed in place of its first answer."""
        await self._wait(process, process.end, _EXIT_SECONDS)
        self._output.add(transport.chatter)
        raise CannotStart(reasons.FAILED_TRIAL(how=quote(transport.chatter).reason))

    async def _spawn(self, way_in: dict[str, str], streams: Sequence[int]) -> Process:
        program, caps = self.program, Caps.of_bot(self.limits)
        variables = dict(program.environment, **way_in)
        try:
            how = invocation.for_bot(program.command, program.folder, caps, variables)
        except OSError as error:
            raise NotSetUp(str(error)) from None
        return await Process.start(how, caps, self._output, streams)

    async def _wait(self, process: Process, event: asyncio.Future[Any], seconds: float) -> None:
        """Until `event`, or the process's end, or `seconds` not spent waiting for a CPU or us."""
        stopwatch, ticked = Stopwatch(_TICK, Usage(0, 0, True)), monotonic()
        either = {event, process.end}
        while stopwatch.used <= seconds:
            if (await asyncio.wait(either, timeout=_TICK, return_when=asyncio.FIRST_COMPLETED))[0]:
                return
            before, ticked = ticked, monotonic()
            stopwatch.tick(ticked - before, self.usage())
