"""Each process of a bot has a folder of its own to write in, which starts as the installed one.

Small files are copied into it. The rest are shared, and cannot be changed.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

PYTHON_PACKAGES, NODE_PACKAGES = ".arena-packages", "node_modules"
_COPIED_BYTES = 4 << 20
_BLOCK = 4096
_LONGEST_PATH = 800
_MOST_SHARED = 64  # each is a mount, which slows a launch


def contents(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """`folder` and all within it, following no link. A build may be changing it meanwhile."""
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        with contextlib.suppress(OSError):
            status = path.lstat()
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                waiting += path.iterdir()


def shared(folder: Path) -> tuple[Path, ...]:
    """The files and folders that are not copied: `folder` itself, if they would be too many."""
    return _shared(folder, folder.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _shared(folder: Path, _version: int) -> tuple[Path, ...]:
    return tuple(_plan(folder, _COPIED_BYTES)[0])


def _plan(folder: Path, room: int) -> tuple[list[Path], int]:
    """What to share, and the room that is left. The smallest files go first, and folders last."""
    left, found = room, []
    entries = [(path.lstat(), path) for path in folder.iterdir()]
    entries.sort(key=lambda each: (stat.S_ISDIR(each[0].st_mode), each[0].st_size, each[1]))
    for status, path in entries:
        left -= _BLOCK
        if stat.S_ISDIR(status.st_mode):
            whole = left < 0 or len(bytes(path)) > _LONGEST_PATH
            whole |= path.name in (PYTHON_PACKAGES, NODE_PACKAGES)
            within, left = ([path], left) if whole else _plan(path, left)
            found += within
        elif status.st_size <= left:
            left -= status.st_size
        elif stat.S_ISREG(status.st_mode):
            found.append(path)
        else:  # a link, which bubblewrap would follow
            return [folder], room
    return ([folder], room) if len(found) > _MOST_SHARED else (found, left)


def mounts(folder: Path, paths: Sequence[Path]) -> list[str]:
    """bubblewrap's arguments to show `paths` read-only, in folders that any user can write in."""
    above = {each for path in paths for each in path.parents if folder in each.parents}
    return [
        *(word for each in sorted(above) for word in ("--perms", "0777", "--dir", str(each))),
        *(word for path in paths for word in ("--ro-bind", str(path), str(path))),
    ]


def copy(folder: Path, target: Path) -> None:
    """Make a process's folder where there is no sandbox, and so no mounts."""
    skipped = shared(folder)
    if folder in skipped:
        _share(folder, target)
        return
    shutil.copytree(
        folder,
        target,
        symlinks=True,
        ignore=lambda above, names: [name for name in names if Path(above, name) in skipped],
    )
    for path in skipped:
        if path.name != PYTHON_PACKAGES:  # PYTHONPATH leads to those
            _share(path, target / path.relative_to(folder))


def _share(path: Path, target: Path) -> None:
    if path.is_file():
        if os.name == "posix":  # Windows could not delete it afterwards
            path.chmod(path.stat().st_mode & ~0o222)
        link(path, target)
    elif os.name == "posix":
        target.symlink_to(path)
    else:
        shutil.copytree(path, target, copy_function=link)


def link(source: Path | str, target: Path | str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
