"""Runs a package manager, and keeps what it fetched in the user's cache."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from arena.errors import Failure
from arena.model import CannotStart, reasons
from arena.quantities import duration
from arena.text import printable, shortened

_PATIENCE_SECONDS = 1800
_TICK = 0.5
_BLOCK = 4096


def cached(kind: str, key: str, fill: Callable[[Path], Path], cap: int) -> Path:
    """The folder for `key`. If it is new, `fill` makes it somewhere in an empty folder.

    Raises `CannotStart` if it is larger than `cap`, whoever fetched it.
    """
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = home / "loveletter-arena" / kind / sha256(key.encode()).hexdigest()[:32]
    work = folder.with_suffix(".part")
    try:
        if not folder.is_dir():
            with FileLock(folder.with_suffix(".lock")):
                if not folder.is_dir():
                    shutil.rmtree(work, ignore_errors=True)
                    work.mkdir()
                    try:
                        _within(cap, fill(work)).rename(folder)
                    finally:
                        shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise Failure(
            f"Could not keep a bot's packages in {folder.parent}: {error.strerror}. "
            "XDG_CACHE_HOME chooses another place."
        ) from None
    return _within(cap, folder)


def _within(cap: int, folder: Path, times: int = 1) -> Path:
    used = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):  # the package manager may be moving it
                used += max(Path(parent, name).lstat().st_size, _BLOCK)
        if used > times * cap:
            raise CannotStart(reasons.PACKAGES_TOO_LARGE(cap=cap))
    return folder


def run_fetcher(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], cap: int
) -> str | None:
    """What `command` printed, if it failed. It is stopped once it is clearly past `cap`."""
    with tempfile.TemporaryFile() as printed:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **environment, "TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
            )
        except OSError as error:
            raise Failure(f"This machine could not run {command[0]}: {error.strerror}.") from None
        try:
            status = _watch(process, folder, cap)
        finally:
            process.kill()
            process.wait()
        if status == 0:
            return None
        printed.seek(0)
        output = printed.read().decode(errors="replace")
    # An index's address may hold a password, and the bot's author may come to read this.
    text = re.sub(r"://[^/\s]*@", "://", printable(output))
    if status < 0:
        raise host_failure(f"{text}\nIt was killed by signal {-status}.")
    return shortened(text, 8000)


def _watch(process: subprocess.Popen[bytes], folder: Path, cap: int) -> int:
    for _ in range(round(_PATIENCE_SECONDS / _TICK)):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(_TICK)
        _within(cap, folder, times=2)  # it holds each package both packed and unpacked
    raise Failure(
        f"Fetching a bot's packages took more than {duration(_PATIENCE_SECONDS)}. "
        "Check the network, and run again."
    )


def host_failure(output: str) -> Failure:
    """The fetch failed through no fault of the bot's, so it must not be withdrawn."""
    return Failure(
        "This machine could not fetch a bot's packages. Check its network and its disk, and run "
        f"again. The package manager said:\n{shortened(output.strip(), 1000)}"
    )
