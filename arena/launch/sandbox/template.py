"""A Python that has imported the SDK and gRPC, from which sandboxed Python bots are forked.

Importing them is most of a launch's time, and of a small bot's memory. The template runs no bot's
code, and reads no bot's token. A keeper sends it three descriptors: itself, its standard output,
and a line to talk on. A child enters that keeper's namespaces, takes on the same confinement, and
leaves the bot as an orphan, which Linux hands to the keeper.

Bots share only pages that none can change for another, and the layout of their addresses. A bot is
started anew if there is no sandbox, if Linux is older than 5.8, or if its requirements include a
library that the template has.
"""

import atexit
import contextlib
import ctypes
import gc
import importlib
import marshal
import os
import signal
import socket
import sys

from arena.launch.sandbox import keeper
from arena_sdk._runtime import loader

_PRELOADED = ("arena_sdk._runtime.connection", "grpc._channel")
_NAMESPACES = 0x6E020000  # mount, cgroup, UTS, IPC, PID and network
_USER_NAMESPACE = 0x10000000
_PR_CAPBSET_DROP, _PR_SET_NO_NEW_PRIVS = 24, 38
_CAPABILITY_VERSION = 0x20080522

Request = tuple[dict[str, str], list[str], dict[str, str]]
"""A keeper's options, and its bot's command and variables."""


def main() -> None:
    """The folder from which the arena was imported must be last in `sys.path`."""
    finished: list[bool] = []
    # The last to run. Taking the interpreter apart would cost as much as the launch did.
    atexit.register(_exit_if, finished)
    for name in _PRELOADED:
        importlib.import_module(name)
    # A bot may have an `arena` of its own.
    del sys.path[-1]
    for name in [name for name in sys.modules if name.partition(".")[0] == "arena"]:
        del sys.modules[name]
    sys.path_importer_cache.clear()  # it lists folders that a sandbox does not show
    gc.collect()
    gc.freeze()  # or each bot's first collection would copy every page
    descriptors = _fork_on_request()
    try:
        _, command, variables = _enter(*descriptors)
    except BaseException:
        os._exit(1)  # the keeper hears of no bot, and starts it the slow way
    _run(command, variables)
    finished.append(True)


def _exit_if(finished: list[bool]) -> None:
    if finished:
        sys.stdout.flush()
        os._exit(0)


def _fork_on_request() -> list[int]:
    """Returns only in a child. The template ends with the arena, which holds the other end."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as requests:
        while descriptors := socket.recv_fds(requests, 1, 3)[1]:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return descriptors
            for descriptor in descriptors:
                os.close(descriptor)
    os._exit(0)


def _enter(its_keeper: int, printed: int, line: int) -> Request:
    """Returns only in the bot's process, once that is the keeper's child."""
    with open(line, "rb", closefd=False) as stream:
        request: Request = marshal.loads(stream.read())
    options = request[0]
    keeper.call("setns", its_keeper, _NAMESPACES | (0 if "user" in options else _USER_NAMESPACE))
    adopted, unadopted = os.pipe()
    if inside := os.fork():  # only children are born in the new PID namespace
        os.waitpid(inside, 0)
        os._exit(0)
    _give_up_privileges(options)
    if bot := os.fork():
        os.write(line, b"%d" % bot)
        os._exit(0)
    os.close(unadopted)
    os.read(adopted, 1)
    os.dup2(printed, 1)
    keeper.detach()
    os.closerange(3, 1 << 16)
    keeper.prctl(keeper.PR_SET_DUMPABLE, 1)  # so that the keeper can measure it
    return request


def _give_up_privileges(options: dict[str, str]) -> None:
    """What bubblewrap did to the keeper, and then what the keeper did to itself."""
    keeper.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    for capability in range(int(keeper.read_proc("sys/kernel/cap_last_cap")) + 1):
        keeper.prctl(_PR_CAPBSET_DROP, capability)
    keeper.confine(options)
    keeper.call("capset", (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION), (ctypes.c_uint32 * 6)())


def _run(command: list[str], variables: dict[str, str]) -> None:
    own = [path for path in variables["PYTHONPATH"].split(os.pathsep) if path not in sys.path]
    for folder in own:
        with contextlib.suppress(OSError):
            if any(name.partition(".")[0] in sys.modules for name in os.listdir(folder)):  # noqa: PTH208
                keeper.execute(command, variables)  # it brings its own copy of something of ours
    sys.path[:0] = own
    os.environ.clear()
    os.environ.update(variables)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    sys.orig_argv, sys.argv = command, command[command.index(loader.__name__) :]
    loader.main()
