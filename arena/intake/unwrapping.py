"""Opens the folders, zips and notebooks that hold nothing but what is inside them."""

import contextlib
from functools import partial
from itertools import islice

from arena.intake import allowance, archive, course, notebooks
from arena.intake.contents import Contents, is_notebook, is_wrapping
from arena.intake.tree import Entry, File, Folder, Link
from arena.model import CannotStart, reasons

_MOST_WRAPPINGS = 10
_MOST_ZIPS = 3


def unwrap(given: File | Folder | Contents) -> tuple[Contents, list[str]]:
    """The folder that matters, and the names of what was skipped on the way to it."""
    skipped, zips = list[str](), 0
    for _ in range(_MOST_WRAPPINGS):
        if isinstance(given, File):
            if (zips := zips + 1) > _MOST_ZIPS:
                break
            given = archive.unzip(given)
        here = Contents.of(given) if isinstance(given, Folder) else given
        if course.read_download(here):
            return here, skipped
        if not (only := here.only_wrapped):
            return _with_notebook(here), skipped
        skipped += here.names_beside(only)
        given = only
    raise CannotStart(reasons.WRAPPED)


def holds_bot(entry: Entry) -> bool:
    if not isinstance(entry, Link) and is_wrapping(entry):
        with contextlib.suppress(CannotStart), allowance.one_submission():
            return unwrap(entry)[0].has_own_bot
    return False


def notebook_files(entry: Entry) -> dict[str, bytes]:
    """Empty, unless it is a notebook with a bot in it."""
    if isinstance(entry, File) and is_notebook(entry):
        with contextlib.suppress(CannotStart), allowance.one_submission():
            return notebooks.files_of(entry)
    return {}


def _with_notebook(here: Contents) -> Contents:
    """`here`, with scripts in place of a notebook that holds its only bot."""
    if not any(map(is_notebook, here.kept)) or here.has_own_bot:
        return here
    with_bots = ((entry, files) for entry in here.kept if (files := notebook_files(entry)))
    found = list(islice(with_bots, 2))
    if len(found) != 1:
        return here
    ((notebook, files),) = found
    rest = [entry for entry in here.entries if entry is not notebook and entry.name not in files]
    made = [File(name, len(content), partial(bytes, content)) for name, content in files.items()]
    return Contents(here.name, [*rest, *made])
