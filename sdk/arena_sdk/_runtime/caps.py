"""Which cap an exception stands for. Most errors have other causes too, so they are checked."""

import errno
import shutil
import sys
import threading

if sys.platform != "win32":
    import resource


def reached(error: BaseException) -> str | None:
    """Words such as "reached its cap of 64MB for one file", or `None` if it reached none."""
    if isinstance(error, MemoryError):
        return "asked for more memory than there is (--memory is its cap)"
    number = error.errno if isinstance(error, OSError) else None
    if number == errno.EMFILE and (files := _limit("RLIMIT_NOFILE")):
        return f"reached its cap of {files} open files"
    if number == errno.EFBIG and (size := _limit("RLIMIT_FSIZE")):
        return f"reached its cap of {size >> 20}MB for one file"
    if number == errno.ENOSPC and sys.platform == "linux":
        for disk in map(shutil.disk_usage, ("/tmp", "/dev/shm")):
            if not disk.free:
                return f"reached its cap of {disk.total >> 20}MB of temporary files"
    could_not_start = number == errno.EAGAIN or type(error) is RuntimeError
    if could_not_start and (tasks := _limit("RLIMIT_NPROC")) and not _can_start_a_thread():
        return f"reached its cap of {tasks} processes and threads"
    return None


def _limit(name: str) -> int:
    """0 where there is none."""
    return max(resource.getrlimit(getattr(resource, name))[0], 0) if sys.platform != "win32" else 0


def _can_start_a_thread() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True
