"""Takes one bot's files, within limits, and checks that they can be stored and laid out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from importlib import resources

from arena.errors import CannotStart
from arena.intake import clutter, tree
from arena.intake.manifest import manifest_of
from arena.intake.tree import File, Folder, Link
from arena.model.games import Snapshot
from arena.quantities import size
from arena.text import one_line

DEFAULT_FIELD = ("random", "cautious", "greedy", "counting")
BUILT_IN = (*DEFAULT_FIELD, "search")

MAX_BYTES = 512 << 20
MAX_FILES = 10_000
MAX_DEPTH = 40
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 800
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def built_in(name: str) -> Snapshot:
    file = f"{name}_bot.py"
    return Snapshot(name, {file: resources.files("example_bots").joinpath(file).read_bytes()})


def bot_name(text: str) -> str:
    """`text` as a name that can be stored and shown."""
    return one_line(unicodedata.normalize("NFC", text), 100) or "bot"


def from_files(name: str, files: Mapping[str, bytes]) -> Snapshot:
    """A bot from files that came from anywhere. Raises `CannotStart`."""
    check_amount(len(files), sum(map(len, files.values())))
    check_paths(files)
    manifest_of(files)
    return Snapshot(bot_name(name), dict(sorted(files.items())))


def from_folder(name: str, folder: Folder, skipped: list[str]) -> Snapshot:
    """The bot in `folder`, called `name` unless it names itself. Its clutter goes in `skipped`."""
    found: dict[str, File] = {}
    total = 0
    for count, (path, entry) in enumerate(_walk(folder, folder, "", skipped), 1):
        if isinstance(entry, File):
            if found.setdefault(path, entry) is not entry:
                raise CannotStart(f"has two files called {one_line(path, 100)}. Remove one")
            total += entry.size
        check_amount(count, total)
    files = {path: file.read() for path, file in found.items()}
    return from_files(manifest_of(files).name or name, files)


def check_paths(files: Mapping[str, bytes]) -> None:
    """Raises `CannotStart` unless every file has a place of its own inside the bot's folder."""
    for path in files:
        parts = path.split("/")
        if ".." in parts or path.startswith("/"):
            trouble = "that points outside its folder"
        elif "" in parts or "." in parts or _UNSTORABLE.search(path):
            trouble = "that no file can have"
        elif (
            len(parts) > MAX_DEPTH
            or len(path.encode()) > _MAX_PATH_BYTES
            or any(len(part.encode()) > _MAX_NAME_BYTES for part in parts)
        ):
            trouble = "that is too long"
        elif any("/".join(parts[:end]) in files for end in range(1, len(parts))):
            trouble = "whose folder is also a file"
        else:
            continue
        raise CannotStart(f"has a path, {one_line(path, 100)}, {trouble}")


def _walk(
    root: Folder, folder: Folder, prefix: str, skipped: list[str]
) -> Iterator[tuple[str, File | Folder]]:
    if prefix.count("/") >= MAX_DEPTH:
        raise CannotStart(f"has folders more than {MAX_DEPTH} deep, which is the limit")
    kept, unwanted = clutter.sift(folder)
    skipped += [prefix + entry.name for entry in unwanted]
    for entry in kept:
        path = prefix + entry.name
        real = tree.follow(root, path, entry) if isinstance(entry, Link) else entry
        yield path, real
        if isinstance(real, Folder):
            yield from _walk(root, real, f"{path}/", skipped)


def check_amount(files: int, total: int) -> None:
    cure = "which is the limit. Leave out what it does not need to play"
    if files > MAX_FILES:
        raise CannotStart(f"has more than {MAX_FILES:,} files and folders, {cure}")
    if total > MAX_BYTES:
        raise CannotStart(f"is larger than {size(MAX_BYTES)} unpacked, {cure}")
