"""Runs a bot for a person to talk to. It gets pipes, and never their terminal itself."""

import codecs
import contextlib
import os
import sys
from functools import partial

from arena.launch.build.install import Program
from arena.launch.output import Output
from arena.launch.process import Process
from arena.launch.sandbox import invocation
from arena.launch.sandbox.caps import Caps
from arena.launch.threads import in_background, on_referee_thread
from arena.model import Cause, Limits
from arena.text import printable

_PIPE_BYTES = 1 << 16
_LAST_WORDS_SECONDS = 2


def run_attached(program: Program, limits: Limits) -> Cause | None:
    """Run it to its end, with no clock. Returns why it failed, if it did."""
    caps = Caps.of_bot(limits)
    how = invocation.for_bot(program.command, program.folder, caps, dict(program.environment))
    (its_input, typed), (printed, its_output) = os.pipe(), os.pipe()
    in_background(partial(_pass_on_typing, typed))
    try:
        starting = Process.start(how, caps, Output(), [its_input, its_output])
        process = on_referee_thread(starting).result()
    finally:
        os.close(its_input)
        os.close(its_output)
    _follow(process, printed)
    return process.death() if process.status else None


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
