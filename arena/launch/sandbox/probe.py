"""Whether the sandbox works here, and how a bot or a build is started in it or without it."""

from __future__ import annotations

import compileall
import contextlib
import errno
import os
import platform
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from time import monotonic
from typing import IO

import psutil

import arena_sdk
from arena.errors import CannotStart, Failure
from arena.launch.output import Output
from arena.launch.sandbox import invocation, keeper, seccomp
from arena.launch.sandbox.caps import Caps
from arena.launch.sandbox.invocation import Invocation
from arena.model.games import Limits
from arena.quantities import duration, size
from arena.text import one_line

BUILD_SECONDS = 300.0
BUILD_BYTES = 2 << 30
_BUILD_TICK = 0.25
_BLOCK = 4096
_PROBE = "import importlib.util as u; assert u.find_spec('grpc') and u.find_spec('arena_sdk')"
_RESTRICTIONS = (
    ("kernel.apparmor_restrict_unprivileged_userns", b"1", 0),
    ("kernel.unprivileged_userns_clone", b"0", 1),
    ("user.max_user_namespaces", b"0", 15000),
)


def problem() -> str | None:
    """Why the sandbox cannot work here, and the cure, in whole sentences. It is really tried."""
    if sys.platform != "linux":
        return "The sandbox needs Linux. Use a Linux machine, a virtual one, or WSL 2."
    if not seccomp.supported():
        return f"The sandbox needs 64-bit x86, ARM or RISC-V, and this is {platform.machine()}."
    if bwrap := shutil.which("bwrap"):
        return _probe(bwrap)
    return "bubblewrap is not installed. Install it: sudo apt install bubblewrap (or dnf, pacman)."


@cache
def _probe(_bwrap: str) -> str | None:
    try:
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            _build([sys.executable, "-c", _PROBE], Path(folder), Limits(sandbox=True), {})
    except OSError as error:
        return f"The sandbox could not be tried: {error}. Check TMPDIR."
    except _NotSetUp as error:
        return f"bubblewrap does not work here ({error}). {_cure()}"
    except CannotStart as error:
        return (
            f"Python {error.reason} in the sandbox. Let every user read the installation: "
            f"chmod -R a+rX {' '.join(sorted({sys.prefix, sys.base_prefix}))}"
        )
    return None


def _cure() -> str:
    for setting, refusing, allowing in _RESTRICTIONS if os.geteuid() else ():
        if keeper.read_proc(f"sys/{setting.replace('.', '/')}").strip() == refusing:
            return f"Allow it user namespaces: sudo sysctl -w {setting}={allowing}"
    return (
        "It needs version 0.5 or later, and the right to make namespaces, which a container "
        "has only if it is started with --privileged."
    )


def not_set_up(report: str) -> Failure:
    """A keeper never started its command, which is no fault of the bot's."""
    return Failure(f"This machine could not start a bot: {_last_line(report)}")


def _require() -> None:
    if reason := problem():
        raise Failure(f"These bots must run in the sandbox, and it is not available. {reason}")


def for_bot(
    command: Sequence[str], folder: Path, caps: Caps, environment: Mapping[str, str]
) -> Invocation:
    """How to start a bot that is to reach the `ARENA_ADDRESS` in its `environment`."""
    if not caps.sandbox:
        return invocation.unconfined(command, folder, caps, environment)
    if sys.platform != "linux" or not seccomp.supported() or not shutil.which("bwrap"):
        _require()
    _compile_sdk()
    socket = Path(environment["ARENA_ADDRESS"].removeprefix("unix:"))
    if user := invocation.spare_user():
        socket.chmod(0o666)  # its folder keeps other users out
        _let_others_read(folder, folder.stat().st_ino)
    return invocation.confined(command, folder, caps, environment, user, socket=socket)


@cache
def _compile_sdk() -> None:
    """A bot cannot store bytecode, and would compile the SDK at every launch."""
    if not sys.dont_write_bytecode:
        compileall.compile_dir(Path(arena_sdk.__file__).parent, quiet=2)


@lru_cache(maxsize=1024)
def _let_others_read(folder: Path, _inode: int) -> None:
    for path, status in _contents(folder):
        runs = stat.S_ISDIR(status.st_mode) or status.st_mode & stat.S_IXUSR
        mode = status.st_mode | stat.S_IROTH | (stat.S_IXOTH if runs else 0)
        if mode != status.st_mode and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode))


def run_build(
    command: Sequence[str], folder: Path, limits: Limits, environment: Mapping[str, str]
) -> None:
    """Run a build in `folder`, which it may write to. In the sandbox it has no network.

    Raises `CannotStart` if the build fails, and `Failure` if this machine does.
    """
    if limits.sandbox:
        _require()
    try:
        _build(command, folder, limits, environment)
    except (_NotSetUp, OSError) as error:
        raise not_set_up(str(error)) from None
    except CannotStart as error:
        raise CannotStart(f"could not be built: its build {error.reason}", error.output) from None


class _NotSetUp(Exception):
    pass


def _build(
    command: Sequence[str], folder: Path, limits: Limits, environment: Mapping[str, str]
) -> None:
    caps = Caps.of_build(limits)
    if not caps.sandbox:
        _run(invocation.unconfined(command, folder, caps, environment), folder, caps)
        return
    user = invocation.spare_user()
    try:
        if user:
            _give(folder, user, user)
        how = invocation.confined(command, folder, caps, environment, user, building=True)
        _run(how, folder, caps)
    finally:
        if user:
            _give(folder, os.geteuid(), os.getegid())


def _give(folder: Path, user: int, group: int) -> None:
    for path, _ in _contents(folder):
        os.chown(path, user, group, follow_symlinks=False)


def _run(how: Invocation, folder: Path, caps: Caps) -> None:
    output, report = Output(), Output()
    try:
        process = subprocess.Popen(
            how.words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if how.kept else subprocess.STDOUT,
            bufsize=0,
            cwd=how.folder,
            env=how.environment,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise spawn_error(how, error) from None
    readers = [_drain(process.stdout, output.add), _drain(process.stderr, report.add)]
    try:
        excess = _supervise(readers[0], process, folder)
    finally:
        if process.stdin:
            process.stdin.close()
        if not how.kept:
            kill_tree(process.pid)
        process.wait()
        for reader in readers:
            reader.join(_BUILD_TICK * 20)
    if how.kept and keeper.STARTED not in report.last.splitlines():
        raise _NotSetUp(_last_line(report.last))
    if excess or process.returncode:
        reason = excess or caps.cause(process.returncode, report.last, output.last).message
        raise CannotStart(reason, output.take())


def spawn_error(how: Invocation, error: OSError | ValueError) -> Exception:
    """Whose fault it is that nothing could be spawned: only a bot's own words can be the bot's."""
    too_long = isinstance(error, OSError) and error.errno == errno.E2BIG
    if isinstance(error, ValueError) or too_long or not how.kept:
        return CannotStart(f"has a command that cannot be run: {one_line(str(error))}")
    return Failure(f"This machine could not start a process: {error}")


def kill_tree(pid: int) -> None:
    """The best that can be done where there is no keeper."""
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _drain(pipe: IO[bytes] | None, keep: Callable[[bytes], None]) -> threading.Thread:
    def read() -> None:
        if pipe:
            with pipe:
                while data := pipe.read(1 << 16):
                    keep(data)

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


def _supervise(
    reader: threading.Thread, process: subprocess.Popen[bytes], folder: Path
) -> str | None:
    """Wait for a build to end, or say why it must. Ticks are capped, as a laptop may be closed."""
    used, allowed = 0.0, _disk_use(folder) + BUILD_BYTES
    while True:
        began = monotonic()
        reader.join(_BUILD_TICK)  # unlike a timed wait for the process, this does not poll
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0 if reader.is_alive() else _BUILD_TICK)
        ended = process.returncode is not None
        if _disk_use(folder) > allowed:
            return f"wrote more than the cap of {size(BUILD_BYTES)}"
        if ended:
            return None
        if not folder.exists():  # as after Ctrl-C, which reaches neither this thread nor the build
            raise Failure(f"{folder} was removed while a bot was being built in it.")
        used += min(monotonic() - began, 20 * _BUILD_TICK)
        if used > BUILD_SECONDS:
            return f"was still running after {duration(BUILD_SECONDS)}"


def _disk_use(folder: Path) -> int:
    return sum(max(status.st_size, _BLOCK) for _, status in _contents(folder))


def _contents(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """`folder` and all within it, following no link. A build may be changing it meanwhile."""
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        with contextlib.suppress(OSError):
            status = path.lstat()
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                waiting += path.iterdir()


def _last_line(report: str) -> str:
    return one_line(report.strip().rpartition("\n")[2]) or "it ended without a word"
