"""Takes a Python bot through a stored game's turns in the sandbox."""

import pickle
import sys
from dataclasses import replace

from arena.errors import Failure
from arena.launch.attached import run_attached
from arena.launch.scratch import scratch_folder
from arena.model import Limits, Snapshot
from arena.workbench.loading import python_program
from arena_sdk._runtime import rerun

_MAIN = (sys.executable, "-P", "-c", f"from {rerun.__name__} import main; main()")


def rerun_in_sandbox(bot: Snapshot, turns: rerun.Rerun, limits: Limits) -> None:
    limits, packed = limits.but(sandbox=True), {**bot.files, rerun.FILE: pickle.dumps(turns)}
    with scratch_folder() as scratch:
        program, argv = python_program(replace(bot, files=packed), scratch, limits)
        if death := run_attached(replace(program, command=(*_MAIN, *argv)), limits):
            raise Failure(f"{bot.name} {death.message}.")
