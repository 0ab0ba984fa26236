"""What systems, editors and tools leave among a bot's files."""

import fnmatch
import re

from arena.intake.tree import Entry, Folder
from arena.model import CannotStart

_PATTERNS = (
    *("__MACOSX", ".DS_Store", "._*", "Icon\r", ".Spotlight-V100", ".Trashes", ".fseventsd"),
    *("Thumbs.db", "desktop.ini", "$RECYCLE.BIN", "*:Zone.Identifier"),
    *(".git", ".gitignore", ".gitattributes", ".hg", ".svn"),
    *(".idea", ".vs", ".vscode", "*~", "~$*", ".#*", ".*.sw?", ".ipynb_checkpoints"),
    *("__pycache__", "*.pyc", ".*_cache", ".hypothesis", ".tox", ".venv"),
    "arena.db*",  # it holds seeds and other people's bots, and changes with every run
)
_CLUTTER = re.compile("|".join(map(fnmatch.translate, _PATTERNS)), re.IGNORECASE)


def sift(folder: Folder) -> tuple[list[Entry], list[Entry]]:
    """The entries of `folder` that matter, and the clutter."""
    locked = any(entry.name == "package-lock.json" for entry in folder.entries)
    kept: list[Entry] = []
    clutter: list[Entry] = []
    for entry in folder.entries:
        fetched_again = locked and entry.name == "node_modules"
        unwanted = fetched_again or _CLUTTER.match(entry.name) or _is_environment(entry)
        (clutter if unwanted else kept).append(entry)
    return kept, clutter


def _is_environment(entry: Entry) -> bool:
    """Whether it is a virtual environment, by any name."""
    if not isinstance(entry, Folder):
        return False
    try:
        names = {each.name for each in entry.entries}
    except CannotStart:  # whoever goes on to read it will say so, of the right bot
        return False
    return bool(names & {"pyvenv.cfg", "conda-meta"}) and not names & {"bot.py", "bot.toml"}
