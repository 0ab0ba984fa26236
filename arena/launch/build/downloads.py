"""Runs a package manager, and keeps what it fetched in the user's cache."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from arena.errors import Failure
from arena.quantities import duration
from arena.text import printable, shortened

_PATIENCE_SECONDS = 1800


def cached(kind: str, key: str, fill: Callable[[Path], Path]) -> Path:
    """The folder for `key`. If it is new, `fill` makes it somewhere in an empty folder."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = home / "loveletter-arena" / kind / sha256(key.encode()).hexdigest()[:32]
    if folder.is_dir():
        return folder
    work = folder.with_suffix(".part")
    try:
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                shutil.rmtree(work, ignore_errors=True)
                work.mkdir()
                try:
                    fill(work).rename(folder)
                finally:
                    shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise Failure(
            f"Could not keep a bot's packages in {folder.parent}: {error.strerror}. "
            "XDG_CACHE_HOME chooses another place."
        ) from None
    return folder


def run_fetcher(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> str | None:
    """What `command` printed, if it failed."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failure(
            f"Fetching a bot's packages took more than {duration(_PATIENCE_SECONDS)}. "
            "Check the network, and run again."
        ) from None
    except OSError as error:
        raise Failure(f"This machine could not run {command[0]}: {error.strerror}.") from None
    if done.returncode == 0:
        return None
    # An index's address may hold a password, and the bot's author may come to read this.
    text = re.sub(r"://[^/\s]*@", "://", printable(done.stdout.decode(errors="replace")))
    if done.returncode < 0:
        raise host_failure(f"{text}\nIt was killed by signal {-done.returncode}.")
    return shortened(text, 8000)


def host_failure(output: str) -> Failure:
    """The fetch failed through no fault of the bot's, so it must not be withdrawn."""
    return Failure(
        "This machine could not fetch a bot's packages. Check its network and its disk, and run "
        f"again. The package manager said:\n{shortened(output.strip(), 1000)}"
    )
