"""Finds one bot inside whatever it came wrapped in."""

import contextlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from arena.intake import archive, clutter, course, notebooks, scripts, snapshot
from arena.intake.tree import Entry, File, Folder, Link
from arena.model import CannotStart, Reason, Snapshot, WithdrawalKind, reasons
from arena.text import one_line, some

_MOST_WRAPPINGS = 10
_MOST_ZIPS = 3
_LARGEST_EXAMINED = 1 << 20
_NAMES_SHOWN = 8
_NEVER_BOTS = ("__init__.py", "conftest.py", "setup.py")
_WRONG_KINDS = {
    r"\.(rar|7z|tar|tgz|tar\.\w+)$": reasons.OTHER_ARCHIVE,
    r"\.py\.(txt|rtf|docx?|pdf)$": reasons.DOCUMENT,
}


def read_bot(given: File | Folder, skipped: list[str]) -> Snapshot:
    """The one bot that is, or is in, `given`. Raises `CannotStart`."""
    name = name_of(given)
    if isinstance(given, Folder) or is_zip(given):
        return snapshot.from_folder(name, home(unwrapped(given, skipped), skipped), skipped)
    if notebooks.is_notebook(given.name):
        return snapshot.from_files(name, notebooks.files_of(given))
    if not scripts.is_script(given.name):
        raise CannotStart(wrong_kind(given) or reasons.NOT_A_BOT)
    # A file that was named is never clutter, whatever it is called.
    snapshot.check_amount(1, given.size)
    return snapshot.from_files(name, {given.name: given.read()})


def unwrapped(given: File | Folder, skipped: list[str]) -> Folder:
    """The folder that matters, inside any folders and zips that hold nothing else that could."""
    zips = 0
    for _ in range(_MOST_WRAPPINGS):
        if isinstance(given, File):
            if (zips := zips + 1) > _MOST_ZIPS:
                break
            given = archive.unzip(given)
        if course.read_download(given):
            return given
        if not (only := only_wrapped(given)):
            return _with_notebook(given)
        skipped += [entry.name for entry in given.entries if entry is not only]
        given = only
    raise CannotStart(reasons.WRAPPED)


def only_wrapped(folder: Folder) -> File | Folder | None:
    """The zip or the folder that is all that could matter in `folder`."""
    kept, _ = clutter.sift(folder)
    inner = [entry for entry in kept if is_submission(entry)]
    if has(kept, "bot.toml") or len(inner) != 1 or isinstance(only := inner[0], Link):
        return None
    return only if isinstance(only, Folder) or is_zip(only) else None


def _with_notebook(folder: Folder) -> Folder:
    """`folder`, with scripts in place of a notebook that holds its only bot."""
    entries = folder.entries
    if not any(notebooks.is_notebook(entry.name) for entry in entries) or _has_script(entries):
        return folder
    found = [(entry, files) for entry in entries if (files := notebook_files(entry))]
    if len(found) != 1:
        return folder
    ((notebook, files),) = found
    rest = [entry for entry in entries if entry is not notebook and entry.name not in files]
    made = [File(name, len(content), partial(bytes, content)) for name, content in files.items()]
    return Folder(folder.name, lambda: [*rest, *made])


def notebook_files(entry: Entry) -> dict[str, bytes]:
    """Empty, unless it is a notebook with a bot in it."""
    if isinstance(entry, File) and notebooks.is_notebook(entry.name):
        with contextlib.suppress(CannotStart):
            return notebooks.files_of(entry)
    return {}


def home(folder: Folder, skipped: list[str]) -> Folder:
    """`folder`, unless the bot is one level down, beside such things as a report's folder."""
    kept, _ = clutter.sift(folder)
    if has(kept, "bot.toml") or any(scripts.is_script(entry.name) for entry in kept):
        return folder
    holders = [entry for entry in kept if holds_bot(entry)]
    if len(holders) > 1:
        names = some_of([entry.name for entry in holders])
        raise CannotStart(reasons.SEVERAL_FOLDERS(names=names))
    if not holders or isinstance(holders[0], Link):
        return folder
    skipped += [entry.name for entry in folder.entries if entry is not holders[0]]
    return unwrapped(holders[0], skipped)


def holds_bot(entry: Entry) -> bool:
    if isinstance(entry, Link) or not (isinstance(entry, Folder) or is_zip(entry)):
        return False
    try:
        return _has_script(unwrapped(entry, []).entries)
    except CannotStart:
        return False


def _has_script(inside: Sequence[Entry]) -> bool:
    sources = (e for e in inside if scripts.is_script(e.name) and not e.name.startswith("test_"))
    named = has(inside, "bot.py") or has(inside, "bot.toml")
    return named or any(scripts.defines_bot(source_of(each)) for each in sources)


def source_of(entry: Entry) -> bytes:
    if isinstance(entry, File) and entry.size <= _LARGEST_EXAMINED:
        with contextlib.suppress(CannotStart):
            return entry.read()
    return b""


def has(entries: Sequence[Entry], name: str) -> bool:
    return any(each.name.lower() == name and not isinstance(each, Folder) for each in entries)


def is_submission(entry: Entry) -> bool:
    """Whether someone probably meant it to play, so that leaving it out needs a reason."""
    if entry.name.startswith(".") or entry.name in _NEVER_BOTS:
        return False
    return not isinstance(entry, File) or looks_submitted(entry)


def looks_submitted(file: File) -> bool:
    readable = scripts.is_script(file.name) or notebooks.is_notebook(file.name) or is_zip(file)
    return readable or bool(wrong_kind(file))


def is_zip(entry: Entry) -> bool:
    return isinstance(entry, File) and entry.name.lower().endswith(".zip")


def wrong_kind(file: File) -> Reason[WithdrawalKind] | None:
    name = file.name.lower()
    return next((why for ending, why in _WRONG_KINDS.items() if re.search(ending, name)), None)


def name_of(entry: Entry) -> str:
    whole = isinstance(entry, Folder)
    return snapshot.bot_name(entry.name if whole else PurePosixPath(entry.name).stem)


def some_of(paths: list[str]) -> str:
    return some([one_line(path, 80) for path in paths], _NAMES_SHOWN)
