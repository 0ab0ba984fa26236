"""What the sandbox's tests share."""

import asyncio
import os
import socket
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from arena.launch import probe
from arena.launch.build.install import Program
from arena.launch.output import Output
from arena.launch.process import Process
from arena.launch.sandbox import invocation
from arena.launch.sandbox.caps import Caps
from arena.model import Limits
from tests.support import ROOT

CONFINED = ROOT / "tests" / "zoo" / "confined"
SANDBOXED = Limits(sandbox=True)


def need_sandbox():
    """Skip where there is none, except in CI, which must have one."""
    if problem := probe.problem():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)


def python(code):
    return (sys.executable, "-S", "-c", textwrap.dedent(code))


async def launched(program, limits, then):
    """Launch `program` as a bot, with a socket that nobody answers, and await `then`."""
    output = Output()
    with tempfile.TemporaryDirectory() as scratch, socket.socket(socket.AF_UNIX) as referee:
        referee.bind(f"{scratch}/socket")
        Path(scratch, "neighbour").touch()
        caps = Caps.of_bot(limits)
        variables = dict(
            program.environment, ARENA_ADDRESS=f"unix:{scratch}/socket", ARENA_TOKEN="a"
        )
        how = invocation.for_bot(program.command, program.folder, caps, variables)
        process = await Process.start(how, caps, output)
        try:
            return await then(process, output)
        finally:
            await process.kill()


async def printed(process, output, words):
    while words not in output.last:
        assert not await process.ended(0.01) or words in output.last, output.last


def run(command, folder, limits=SANDBOXED, environment=()):
    """How a command that is launched as a bot ends. The cause's detail is what it printed."""

    async def to_its_end(process, output):
        await process.end
        return process.death()

    return asyncio.run(launched(Program(folder, command, None, environment), limits, to_its_end))
