"""What the sandbox and a bot's output cost in CPU time: python -m benchmarks.sandbox"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from arena.builtins.bots import built_in
from arena.launch.build.install import install
from arena.launch.launched import Launched
from arena.launch.lobby import Lobby
from arena.launch.output import Output
from arena.launch.process import Process
from arena.launch.sandbox import invocation
from arena.launch.sandbox.caps import Caps
from arena.model import Limits

LAUNCHES = 25
SECONDS = 4


def family():
    return psutil.Process().children(recursive=True)


def spent(processes):
    """Seconds on a CPU, to the nanosecond."""
    threads = [path for each in processes for path in Path(f"/proc/{each.pid}/task").iterdir()]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


async def launch(program, limits, lobby):
    """The time of the arena and all its processes until the bot has said Hello, and their PSS."""
    before = family()
    bot, began = Launched(program, limits, lobby), time.process_time() + spent(before)
    await bot.connect()
    cost = time.process_time() + spent(family()) - began
    memory = sum(each.memory_full_info().pss for each in family() if each not in before)
    await bot.close()
    return cost, memory


async def load(command, folder, lobby, measure):
    """The share of a core that `measure` grows by while `command` runs in the sandbox."""
    caps = Caps.of_bot(Limits(sandbox=True))
    how = invocation.for_bot(command, folder, caps, {"ARENA_ADDRESS": lobby.address})
    process = await Process.start(how, caps, Output())
    await asyncio.sleep(1)
    before = measure()
    await asyncio.sleep(SECONDS)
    share = (measure() - before) / SECONDS
    await process.kill()
    return share


async def main(scratch):
    lobby = Lobby()
    await lobby.open(scratch)
    program = install(built_in("random"), scratch / "bots", Limits())
    anew = replace(program, command=(sys.executable, "-B", *program.command[1:]))
    ways = {
        "without the sandbox": (program, Limits(sandbox=False)),
        "in the sandbox, started anew": (anew, Limits(sandbox=True)),
        "in the sandbox, forked": (program, Limits(sandbox=True)),
    }
    costs = {name: [] for name in ways}
    for _ in range(LAUNCHES):
        for name, way in ways.items():
            costs[name].append(await launch(*way, lobby))
    for name, each in costs.items():
        seconds, memory = map(statistics.median, zip(*each, strict=True))
        print(f"a launch {name}: {seconds * 1e3:.0f} ms, {memory / 2**20:.1f} MB")
    idle = await load(("sleep", "100"), program.folder, lobby, lambda: spent(family()))
    print(f"watching an idle bot: {idle:.2%} of a core")
    for name, command in {
        "short lines": (sys.executable, "-c", "while True: print('thinking')"),
        "as fast as it can": ("yes",),
    }.items():
        share = await load(command, program.folder, lobby, time.process_time)
        print(f"the referee, while a bot prints {name}: {share:.1%} of a core")
    await lobby.close()


if __name__ == "__main__":
    os.environ["GRPC_VERBOSITY"] = "NONE"
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
