"""Which of the machine's caps an exception stands for, with its figure."""

from __future__ import annotations

import errno
import os
import sys

if sys.platform != "win32":
    import resource


def reached(error: BaseException) -> str | None:
    """Words such as "reached its cap of 64MB for one file", or `None` for any other error."""
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        return "asked for more memory than there is (--memory is its cap)"
    if number == errno.EAGAIN or (
        isinstance(error, RuntimeError) and "can't start new thread" in str(error)
    ):
        return _cap(_limit("RLIMIT_NPROC"), "{} processes and threads", "processes and threads")
    if number == errno.EMFILE:
        return _cap(_limit("RLIMIT_NOFILE"), "{} open files", "open files")
    if number == errno.EFBIG:
        return _cap(_limit("RLIMIT_FSIZE") >> 20, "{}MB for one file", "the size of a file")
    if number in (errno.ENOSPC, errno.EDQUOT):
        return _cap(_temporary_space() >> 20, "{}MB of temporary files", "disk space")
    return None


def _cap(figure: int, template: str, thing: str) -> str:
    if figure > 0:
        return f"reached its cap of {template.format(figure)}"
    return f"reached a cap on {thing}"


def _limit(name: str) -> int:
    return resource.getrlimit(getattr(resource, name))[0] if sys.platform != "win32" else 0


def _temporary_space() -> int:
    try:
        disk = os.statvfs(os.environ.get("TMPDIR", "/tmp"))
    except (OSError, AttributeError):  # Windows cannot tell
        return 0
    return disk.f_blocks * disk.f_frsize
