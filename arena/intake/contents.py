"""Says what each entry of a folder is, once, for every step that looks for a bot in it."""

import contextlib
import fnmatch
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from arena.intake import allowance, scripts
from arena.intake.names import bot_name
from arena.intake.tree import Entry, File, Folder
from arena.model import CannotStart, Reason, WithdrawalKind, reasons
from arena.text import one_line, some

# What systems, editors and tools leave among a bot's files.
_PATTERNS = (
    *("__MACOSX", ".DS_Store", "._*", "Icon\r", ".Spotlight-V100", ".Trashes", ".fseventsd"),
    *("Thumbs.db", "desktop.ini", "$RECYCLE.BIN", "*:Zone.Identifier"),
    *(".git", ".gitignore", ".gitattributes", ".hg", ".svn"),
    *(".idea", ".vs", ".vscode", "*~", "~$*", ".#*", ".*.sw?", ".ipynb_checkpoints"),
    *("__pycache__", "*.pyc", ".*_cache", ".hypothesis", ".tox", ".venv"),
    "arena.db*",  # it holds seeds and other people's bots, and changes with every run
)
_CLUTTER = re.compile("|".join(map(fnmatch.translate, _PATTERNS)), re.IGNORECASE)
_NEVER_BOTS = ("__init__.py", "conftest.py", "setup.py")
_WRONG_KINDS = {
    r"\.(rar|7z|tar|tgz|tar\.\w+)$": reasons.OTHER_ARCHIVE,
    r"\.py\.(txt|rtf|docx?|pdf)$": reasons.DOCUMENT,
}
_LARGEST_EXAMINED = 1 << 20
_MOST_EXAMINED = 16 << 20
_WORK_A_BYTE = 4
_NAMES_SHOWN = 8


class Contents:
    """A folder's `entries`, in the order given. Each is `clutter`, or else is `kept`.

    Of those kept, somebody probably `meant` some to play, so that leaving one out needs a reason.
    """

    def __init__(self, name: str, entries: Iterable[Entry]) -> None:
        self.name, self.entries = name, list(entries)
        allowance.spend(allowance.ENTRY_BYTES * len(self.entries))
        self.kept: list[Entry] = []
        self.clutter: list[Entry] = []
        locked = any(entry.name == "package-lock.json" for entry in self.entries)
        for entry in self.entries:
            fetched_again = locked and entry.name == "node_modules"
            unwanted = fetched_again or _CLUTTER.match(entry.name) or _is_environment(entry)
            (self.clutter if unwanted else self.kept).append(entry)
        self.meant = list(filter(is_meant, self.kept))

    @classmethod
    def of(cls, folder: Folder) -> "Contents":
        return cls(name_of(folder), folder.entries)

    @cached_property
    def folder(self) -> Folder:
        return Folder(self.name, lambda: self.entries)

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """What is searched of each script that may be meant to play. Past a limit, it is empty."""
        found, room = {}, _MOST_EXAMINED
        for each in self.meant:
            if scripts.is_script(each.name):
                source = source_of(each, scripts.MAX_SCRIPT_BYTES) if room > 0 else b""
                found[each.name] = scripts.ends(source)
                room -= len(found[each.name])
        return found

    @property
    def has_own_bot(self) -> bool:
        """Whether a bot starts from a file here, as opposed to one in a folder, zip or notebook."""
        sources = (text for name, text in self.sources.items() if not name.startswith("test_"))
        return self.has("bot.py") or self.has("bot.toml") or any(map(scripts.defines_bot, sources))

    @property
    def only_wrapped(self) -> File | Folder | None:
        """The zip or the folder that is all that could matter here."""
        only = self.meant[0] if len(self.meant) == 1 and not self.has("bot.toml") else None
        return only if isinstance(only, File | Folder) and is_wrapping(only) else None

    def has(self, name: str) -> bool:
        return any(each.name.lower() == name and not isinstance(each, Folder) for each in self.kept)

    def names_beside(self, chosen: Entry) -> list[str]:
        return [entry.name for entry in self.entries if entry is not chosen]


def is_meant(entry: Entry) -> bool:
    if entry.name.startswith(".") or entry.name in _NEVER_BOTS:
        return False
    return not isinstance(entry, File) or looks_submitted(entry)


def looks_submitted(file: File) -> bool:
    readable = scripts.is_script(file.name) or is_notebook(file) or is_zip(file)
    return readable or bool(wrong_kind(file))


def is_notebook(entry: Entry) -> bool:
    return isinstance(entry, File) and entry.name.lower().endswith(".ipynb")


def is_zip(entry: Entry) -> bool:
    return isinstance(entry, File) and entry.name.lower().endswith(".zip")


def is_wrapping(entry: Entry) -> bool:
    return isinstance(entry, Folder) or is_zip(entry)


def wrong_kind(file: File) -> Reason[WithdrawalKind] | None:
    name = file.name.lower()
    return next((why for ending, why in _WRONG_KINDS.items() if re.search(ending, name)), None)


def source_of(entry: Entry, largest: int = _LARGEST_EXAMINED) -> bytes:
    if isinstance(entry, File) and entry.size <= largest:
        allowance.spend(_WORK_A_BYTE * min(entry.size, _LARGEST_EXAMINED))
        with contextlib.suppress(CannotStart):
            return entry.read()
    return b""


def name_of(entry: Entry) -> str:
    return bot_name(entry.name if isinstance(entry, Folder) else PurePosixPath(entry.name).stem)


def some_of(paths: Iterable[str]) -> str:
    return some([one_line(path, 80) for path in paths], _NAMES_SHOWN)


def _is_environment(entry: Entry) -> bool:
    """Whether it is a virtual environment, by any name."""
    if not isinstance(entry, Folder):
        return False
    try:
        names = {each.name for each in entry.entries}
    except CannotStart:  # reading it later raises this again, for the bot that it belongs to
        return False
    return bool(names & {"pyvenv.cfg", "conda-meta"}) and not names & {"bot.py", "bot.toml"}
