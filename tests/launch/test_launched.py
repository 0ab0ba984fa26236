"""A launch that is broken off, as when another table withdraws its bot."""

import asyncio
import gc
import os
import time
from pathlib import Path

import psutil
import pytest

from arena.launch.build.install import Program
from arena.launch.launched import Launched
from arena.model import Limits
from arena.model.bots import Protocol
from tests.launch.boxes import need_sandbox, python


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_launch_can_be_cancelled_at_any_step_and_leaves_nothing(tmp_path, sandbox):
    need_sandbox()
    (folder := tmp_path / "bot").mkdir()
    command = python(f"import time; time.sleep(20)  # {tmp_path}")
    program = Program(folder, command, protocol=Protocol.STDIO)

    async def cancel_after(steps):
        launch = asyncio.create_task(Launched(program, Limits(sandbox=sandbox), None).connect())
        for _ in range(steps):
            await asyncio.sleep(0)
        time.sleep(0.1 * bool(running()))  # for its keeper to start the bot
        for _ in range(2):
            launch.cancel()
            await asyncio.sleep(0)
        await asyncio.wait([launch], timeout=10)
        assert launch.cancelled(), steps
        while running():
            await asyncio.sleep(0.02)

    def running():
        everyone = psutil.process_iter(["cmdline"])
        return [each for each in everyone if command[-1] in (each.info["cmdline"] or ())]

    def pipes():
        gc.collect()
        targets = map(os.path.realpath, Path("/proc/self/fd").iterdir())
        return {each for each in targets if "pipe:" in each}

    async def every_step():
        before = pipes()
        for steps in range(20):
            await asyncio.wait_for(cancel_after(steps), 15)
        await asyncio.sleep(0.1)
        assert pipes() <= before

    asyncio.run(every_step())
