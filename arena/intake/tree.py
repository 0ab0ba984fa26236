"""A folder or a zip as one kind of tree, which is listed and read only as far as it is needed."""

from __future__ import annotations

import os
import posixpath
import stat
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path

from arena.model import CannotStart, reasons
from arena.textfiles.decoding import FILE_NAMES, encoding_of


@dataclass(frozen=True)
class File:
    """`read` returns no more than `size` bytes, or raises `CannotStart`."""

    name: str
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Link:
    """A symbolic link. `target` is relative to the link's folder."""

    name: str
    target: str


@dataclass(frozen=True)
class Folder:
    name: str
    listing: Callable[[], list[Entry]]

    @cached_property
    def entries(self) -> list[Entry]:
        """In order of name. Two may share one, if they were only spelled differently."""
        return sorted(self.listing(), key=attrgetter("name"))


Entry = File | Link | Folder


def on_disk(path: Path) -> File | Folder:
    """What is at `path`, which may itself be a link, since the user chose it."""
    name = Path(os.path.abspath(path)).name  # noqa: PTH100
    with _reading(name):
        return _real(path, _text(name), path.stat())


def follow(root: Folder, path: str, link: Link) -> File | Folder:
    """What `link`, at `path` in `root`, points to. That must be in `root` too."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target))
    if target.startswith("/") or target.split("/")[0] == "..":
        raise CannotStart(reasons.LINK_OUTSIDE(path=path))
    found: Entry | None = root
    for part in unicodedata.normalize("NFC", target).split("/"):
        entries = found.entries if isinstance(found, Folder) else []
        index = bisect_left(entries, part, key=attrgetter("name"))
        found = entries[index] if index < len(entries) and entries[index].name == part else None
    if found is None or isinstance(found, Link) or path.startswith(f"{target}/"):
        raise CannotStart(reasons.LINK_BROKEN(path=path))
    return found


def _real(path: Path, name: str, status: os.stat_result) -> File | Folder:
    if stat.S_ISDIR(status.st_mode):
        return Folder(name, partial(_list, path, name))
    return File(name, status.st_size, partial(_read, path, name, status))


def _list(path: Path, name: str) -> list[Entry]:
    entries: list[Entry] = []
    with _reading(name), os.scandir(path) as found:
        for each in found:
            if each.is_symlink():
                target = os.path.relpath(os.path.realpath(each), os.path.realpath(path))
                entries.append(Link(_text(each.name), _text(target)))
            else:
                entries.append(_real(Path(each), _text(each.name), each.stat()))
    return entries


def _read(path: Path, name: str, status: os.stat_result) -> bytes:
    if not stat.S_ISREG(status.st_mode):  # reading a pipe would wait for ever
        raise CannotStart(reasons.SPECIAL_FILE(path=name))
    with _reading(name), path.open("rb") as file:
        return file.read(status.st_size)


def _text(name: str) -> str:
    """`unzip` may keep the code page of DOS, in which Windows names the files of a zip."""
    raw = os.fsencode(name)
    encoding = encoding_of(raw, FILE_NAMES, f"the name {name}")
    return unicodedata.normalize("NFC", raw.decode(encoding, "replace"))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotStart(reasons.UNREADABLE(path=name, error=error.strerror)) from None
