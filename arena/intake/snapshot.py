"""Takes one bot's files, within limits, and checks that they can be stored and laid out."""

import re
from collections.abc import Iterator, Mapping

from arena.intake import allowance, notebooks, scripts, tree
from arena.intake.contents import Contents, is_notebook
from arena.intake.manifest import manifest_of
from arena.intake.names import bot_name
from arena.intake.tree import File, Folder, Link
from arena.model import CannotStart, Snapshot, WithdrawalKind, reasons
from arena.textfiles.decoding import TEXT, encoding_of

MAX_BYTES = 512 << 20
MAX_FILES = 10_000
MAX_DEPTH = 40
_WORK_OF_A_GUESS = 1 << 20
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 800
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def from_files(name: str, files: Mapping[str, bytes]) -> Snapshot:
    """A bot from files that came from anywhere. Raises `CannotStart`."""
    check_amount(len(files), sum(map(len, files.values())))
    check_paths(files)
    manifest_of(files)
    for path, content in files.items():  # so that the user hears of any code page
        if path.lower() in ("bot.toml", "requirements.txt"):
            encoding_of(content, TEXT, f"{name}/{path}")
        elif scripts.is_script(path) and scripts.runnable(content, f"{name}/{path}") != content:
            allowance.spend(_WORK_OF_A_GUESS)
    return Snapshot(bot_name(name), dict(sorted(files.items())))


def from_folder(name: str, here: Contents) -> tuple[Snapshot, list[str]]:
    """The bot, called `name` unless it names itself, and the paths of the clutter beside it."""
    found: dict[str, File] = {}
    clutter, total, count = [], 0, 0
    for path, entry in _walk(here.folder, here, ""):
        if entry is None:
            clutter.append(path)
            continue
        if isinstance(entry, File):
            if found.setdefault(path, entry) is not entry:
                raise CannotStart(reasons.TWO_FILES(path=path))
            total += entry.size
        check_amount(count := count + 1, total)
    _check_notebooks(here)
    files = {path: file.read() for path, file in found.items()}
    return from_files(manifest_of(files).name or name, files), clutter


def _check_notebooks(here: Contents) -> None:
    """Where the bot must be in a notebook, raises the reason why that could not be read."""
    unread = [entry for entry in here.meant if isinstance(entry, File) and is_notebook(entry)]
    if unread and not here.has_own_bot:
        for notebook in unread:
            try:
                notebooks.files_of(notebook)
            except CannotStart as error:
                if error.reason.kind is WithdrawalKind.TOO_LARGE or len(unread) == len(here.meant):
                    raise


def check_paths(files: Mapping[str, bytes]) -> None:
    """Raises `CannotStart` unless every file has a place of its own inside the bot's folder."""
    for path in files:
        parts = path.split("/")
        if ".." in parts or path.startswith("/"):
            raise CannotStart(reasons.PATH_OUTSIDE(path=path))
        if "" in parts or "." in parts or _UNSTORABLE.search(path):
            raise CannotStart(reasons.PATH_IMPOSSIBLE(path=path))
        long_name = any(len(part.encode()) > _MAX_NAME_BYTES for part in parts)
        if long_name or len(parts) > MAX_DEPTH or len(path.encode()) > _MAX_PATH_BYTES:
            raise CannotStart(reasons.PATH_TOO_LONG(path=path))
        if any("/".join(parts[:end]) in files for end in range(1, len(parts))):
            raise CannotStart(reasons.PATH_IN_FILE(path=path))


def _walk(root: Folder, here: Contents, prefix: str) -> Iterator[tuple[str, File | Folder | None]]:
    """Every path, with links followed. Clutter is `None`."""
    if prefix.count("/") >= MAX_DEPTH:
        raise CannotStart(reasons.TOO_DEEP(limit=MAX_DEPTH))
    yield from ((prefix + entry.name, None) for entry in here.clutter)
    for entry in here.kept:
        path = prefix + entry.name
        real = tree.follow(root, path, entry) if isinstance(entry, Link) else entry
        yield path, real
        if isinstance(real, Folder):
            yield from _walk(root, Contents.of(real), f"{path}/")


def check_amount(files: int, total: int) -> None:
    if files > MAX_FILES:
        raise CannotStart(reasons.TOO_MANY_FILES(limit=MAX_FILES))
    if total > MAX_BYTES:
        raise CannotStart(reasons.TOO_MANY_BYTES(limit=MAX_BYTES))
