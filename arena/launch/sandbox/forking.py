"""Starts a template (see template.py) for this process and its forks, and lets keepers reach it."""

import os
import select
import site
import socket
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import arena

LOADER = (sys.executable, "-P", "-m", "arena_sdk._runtime.loader")
"""How a bot on the SDK starts. The template does the same, sooner."""

_MAIN = "import sys; sys.path.append({!r}); from arena.launch.sandbox.template import main; main()"


def template(bwrap: str, variables: Mapping[str, str]) -> tuple[int, ...]:
    """The descriptor on which to ask for a bot, if any. Python starts with `variables`."""
    started = _start(bwrap, tuple(variables.items()))
    if started and _has_ended(started[0]):
        _start.cache_clear()
        return ()
    return (started[0].fileno(),) if started else ()


def _has_ended(line: socket.socket) -> bool:
    """A template never writes. A fork of its parent shares it, and cannot ask after it by pid."""
    watch = select.poll()
    watch.register(line, select.POLLIN)
    return bool(watch.poll(0))


@cache
def _start(
    bwrap: str, variables: tuple[tuple[str, str], ...]
) -> tuple[socket.socket, Popen[bytes], Popen[bytes]] | None:
    # A bot can reach its program as /proc/self/exe, on whichever mount that was run from. So ours
    # is run from a read-only view of this machine, which lasts while the template holds its pipe.
    showing = [bwrap, "--ro-bind", "/", "/", "/bin/sh", "-c", "echo $$; while read _; do :; done"]
    view = Popen(showing, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
    assert view.stdin and view.stdout
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    flags = ["-P"] if site.ENABLE_USER_SITE else ["-P", "-s"]
    with view.stdin, view.stdout, theirs:
        try:
            process = Popen(
                [sys.executable, *flags, "-c", _MAIN.format(str(Path(arena.__file__).parents[1]))],
                executable=f"/proc/{int(view.stdout.readline())}/root{os.path.realpath(sys.executable)}",
                stdin=theirs.fileno(),
                stdout=view.stdin,
                stderr=view.stdin,
                cwd="/",
                env=dict(variables),
                start_new_session=True,
            )
        except (OSError, ValueError):
            return None
    return ours, process, view
