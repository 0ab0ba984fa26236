"""The temporary folder that holds installed bots, and the referee's sockets."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from arena.errors import Failure

# A unix socket's whole path must fit in about 104 bytes. gRPC reads it as a list of URIs, each
# language in its own way, and PYTHONPATH is split at colons.
_LONGEST_PARENT = 70
_PLAIN = re.compile(r"[\w /.+@~-]+")
_PREFIX = "arena-"
_LOCK, _LOCKED = "arena.lock", "arena.locked"


@contextlib.contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """A private folder, in `parent` or else where the system keeps such."""
    parents = filter(None, [parent, tempfile.gettempdir()])
    fitting = Path(next(filter(_fits_a_socket, parents), "/tmp"))
    _remove_abandoned(fitting)
    with contextlib.ExitStack() as stack:
        try:
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=fitting))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            stack.enter_context(FileLock(folder / _LOCK, thread_local=False))
            (folder / _LOCKED).touch()
        except OSError as error:
            raise Failure(f"Cannot make a temporary folder: {error}. Check TMPDIR.") from None
        yield folder


def tampered_with(folder: Path) -> Failure:
    return Failure(
        f"Files have been deleted from the arena's temporary folder, {folder}. No bot is to blame. "
        "If a cleaner did it, set TMPDIR to a folder that it leaves alone."
    )


def _fits_a_socket(parent: str) -> bool:
    plain = _PLAIN.fullmatch(parent) and len(os.fsencode(parent)) <= _LONGEST_PARENT
    return os.name != "posix" or bool(plain)


def _remove_abandoned(parent: Path) -> None:
    """A folder that was locked once, and is no longer, belonged to an arena that was killed."""
    with contextlib.suppress(OSError):
        for folder in parent.glob(f"{_PREFIX}*"):
            with contextlib.suppress(OSError):  # as when it is in use
                ours = os.name != "posix" or folder.lstat().st_uid == os.geteuid()
                if ours and (folder / _LOCKED).exists():
                    with FileLock(folder / _LOCK, blocking=False):
                        pass
                    shutil.rmtree(folder, ignore_errors=True)
