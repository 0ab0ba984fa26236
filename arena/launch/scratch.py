"""The temporary folder that holds installed bots, and the referee's sockets."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arena.errors import Failure

_LONGEST_PARENT = 70  # a unix socket's whole path must fit in about 104 bytes


@contextlib.contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """A private folder, in `parent` or else where the system keeps such."""
    parents = filter(None, [parent, tempfile.gettempdir()])
    fitting = next((each for each in parents if len(os.fsencode(each)) <= _LONGEST_PARENT), "/tmp")
    try:
        folder = Path(tempfile.mkdtemp(prefix="arena-", dir=fitting))
    except OSError as error:
        raise Failure(f"Cannot make a temporary folder: {error}. Check TMPDIR.") from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
