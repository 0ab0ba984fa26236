"""A bot that we run ourselves, as the referee's contestant."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any

from arena.errors import CannotStart
from arena.launch.build.install import Program
from arena.launch.lobby import Lobby
from arena.launch.output import Output
from arena.launch.process import Process
from arena.model.games import Cause, FaultKind, Limits, Usage
from arena.quantities import duration
from arena.referee.clock import Stopwatch
from arena.referee.transport import Link

_TICK = 0.05
_EXIT_SECONDS = 1.0
_SET_UP_SECONDS = 60.0


class Launched:
    """One process at a time. It is started when it is needed, and again after it is stopped."""

    def __init__(
        self, program: Program, limits: Limits, lobby: Lobby, stalled: Callable[[], float] = float
    ) -> None:
        self.program, self.limits = program, limits
        self._lobby, self._stalled = lobby, stalled
        self._output = Output()
        self._process: Process | None = None
        self._link: Link | None = None

    async def connect(self) -> Link:
        if self._link is None or not self._link.open:
            await self.close()
            self._link = await self._start()
            if self.program.concurrency:
                self._link.concurrency = self.program.concurrency
        return self._link

    async def stop(self, breach: Cause | None) -> Cause:
        process = self._process
        if process and breach is None:
            await self._wait(process, process.end, _EXIT_SECONDS)
        if process:
            process.drain()
        if process and (process.capped or (breach is None and process.end.done())):
            cause = process.death()
        else:
            hung_up = "closed its side of the stream, or sent a message far above 1 MiB"
            cause = replace(breach or Cause(FaultKind.ILLEGAL, hung_up), detail=self._output.last)
        await self.close()
        return cause

    async def close(self, grace: float = 0) -> None:
        """End the process, after `grace` seconds in which it may hear of its last games."""
        if self._link and grace:
            self._link.close()
        if self._process:
            await self._process.ended(grace)
            await self._process.kill()
        if self._link:
            self._link.close()
        self._process = self._link = None

    def usage(self) -> Usage | None:
        usage = self._process.usage() if self._process else None
        return usage and usage._replace(waiting=usage.waiting + self._stalled())

    def take_output(self) -> str:
        if self._process:
            self._process.drain()
        return self._output.take()

    async def _start(self) -> Link:
        token, arrival = self._lobby.invite()
        try:
            self._process = await Process.launch(
                self.program, self.limits, self._lobby.address, token, self._output
            )
            return await self._arrive(self._process, arrival)
        except CannotStart as error:
            await self.close()
            raise CannotStart(f"could not start: it {error.reason}", self._output.last) from None
        except BaseException:
            await self.close()
            raise
        finally:
            arrival.cancel()

    async def _arrive(self, process: Process, arrival: asyncio.Future[Link]) -> Link:
        await self._wait(process, process.beginning, _SET_UP_SECONDS)  # our time, not the bot's
        process.check_set_up()
        await self._wait(process, arrival, self.limits.start_time)
        if arrival.done():
            return arrival.result()
        if process.end.done():
            raise CannotStart(process.death().message)
        raise CannotStart(
            f"had not said Hello to the referee after {duration(self.limits.start_time)} "
            "(--start-time allows more)"
        )

    async def _wait(self, process: Process, event: asyncio.Future[Any], seconds: float) -> None:
        """Until `event`, or the process's end, or `seconds` not spent waiting for a CPU or us."""
        stopwatch, ticked = Stopwatch(_TICK, Usage(0, 0, True)), monotonic()
        either = {event, process.end}
        while stopwatch.used <= seconds:
            if (await asyncio.wait(either, timeout=_TICK, return_when=asyncio.FIRST_COMPLETED))[0]:
                return
            before, ticked = ticked, monotonic()
            stopwatch.tick(ticked - before, self.usage())
