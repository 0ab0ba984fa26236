"""Debugs a Python bot in the sandbox. It gets pipes, and never the user's terminal itself."""

import codecs
import contextlib
import os
import pickle
import sys
from dataclasses import replace
from functools import partial

from arena.errors import Failure
from arena.launch.output import Output
from arena.launch.process import Process
from arena.launch.sandbox import invocation
from arena.launch.sandbox.caps import Caps
from arena.launch.scratch import scratch_folder
from arena.launch.threads import in_background, on_referee_thread
from arena.model import Limits, Snapshot
from arena.text import printable
from arena.workbench.loading import python_program
from arena_sdk._runtime import rerun

_MAIN = (sys.executable, "-P", "-c", f"from {rerun.__name__} import main; main()")
_PIPE_BYTES = 1 << 16
_LAST_WORDS_SECONDS = 2


def rerun_in_sandbox(bot: Snapshot, turns: rerun.Rerun, limits: Limits) -> None:
    limits = limits.but(sandbox=True)
    caps, packed = Caps.of_bot(limits), {**bot.files, rerun.FILE: pickle.dumps(turns)}
    with scratch_folder() as scratch:
        program, argv = python_program(replace(bot, files=packed), scratch, limits)
        how = invocation.for_bot([*_MAIN, *argv], program.folder, caps, dict(program.environment))
        (its_input, typed), (printed, its_output) = os.pipe(), os.pipe()
        in_background(partial(_pass_on_typing, typed))
        try:
            starting = Process.start(how, caps, Output(), [its_input, its_output])
            process = on_referee_thread(starting).result()
        finally:
            os.close(its_input)
            os.close(its_output)
        _follow(process, printed)
    if process.status:
        raise Failure(f"{bot.name} {process.death().message}.")


def _follow(process: Process, printed: int) -> None:
    """Until it ends. Ctrl-C is passed on, so that the bot says where it was."""
    showing = in_background(partial(_show, printed))
    try:
        showing.result()
        on_referee_thread(process.ended(_LAST_WORDS_SECONDS)).result()
    except KeyboardInterrupt:
        process.interrupt()
        with contextlib.suppress(TimeoutError):
            showing.result(_LAST_WORDS_SECONDS)
        raise
    finally:
        on_referee_thread(process.kill()).result()


def _show(printed: int) -> None:
    """Without waiting for the end of a line, since a debugger's prompt has none."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    with open(printed, "rb", buffering=0) as pipe:
        while data := pipe.read(_PIPE_BYTES):
            print(printable(decoder.decode(data)), end="", flush=True)


def _pass_on_typing(typed: int) -> None:
    # Not through sys.stdin, whose lock a waiting thread would hold as Python shuts down.
    with contextlib.suppress(OSError), open(typed, "wb", buffering=0) as pipe:
        while data := os.read(sys.stdin.fileno(), _PIPE_BYTES):
            pipe.write(data)
