"""Numbered copies of a file, as in `bot-1.py` from Canvas or `bot (1).py` from a browser."""

import re
from dataclasses import dataclass, replace

from arena.intake.contents import source_of
from arena.intake.tree import Entry

_COPY = re.compile(r"(.+?)((?:-\d{1,3}| ?\(\d{1,3}\)){1,9})(\.\w+)")
_ALWAYS_BY_NAME = re.compile(
    r"(?i).*\.(py|ipynb|zip)|bot\.toml|requirements\.txt|package(-lock)?\.json"
)
_FILE_NAME = re.compile(rb"""[^\s"'`/\\]+""")


@dataclass(frozen=True)
class Copies:
    """The copies of the file that the code knows by this `name`."""

    name: str
    older: list[Entry]
    last: Entry

    @property
    def renamed(self) -> Entry:
        return replace(self.last, name=self.name)

    @property
    def differing(self) -> list[str]:
        """The names of the older copies that may not be the same as the last."""
        return [e.name for e in self.older if not source_of(e) == source_of(self.last) != b""]


def copies_among(entries: list[Entry]) -> list[Copies]:
    """A numbered file that the code itself names is no copy."""
    code = (source_of(e) for e in entries if _ALWAYS_BY_NAME.fullmatch(_plain(e.name)))
    names = {name.encode() for entry in entries for name in (entry.name, _plain(entry.name))}
    called = {name for text in code for name in names.intersection(_FILE_NAME.findall(text))}
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        plain = _plain(entry.name)
        is_copy = entry.name.encode() not in called and (
            _ALWAYS_BY_NAME.fullmatch(plain) or plain.encode() in called
        )
        by_name.setdefault(plain if is_copy else entry.name, []).append(entry)
    for each in by_name.values():
        each.sort(key=lambda entry: copy_number(entry.name))
    return [Copies(name, each[:-1], each[-1]) for name, each in by_name.items()]


def copy_number(name: str) -> int:
    copy = _COPY.fullmatch(name)
    return sum(map(int, re.findall(r"\d+", copy[2]))) if copy else 0


def _plain(name: str) -> str:
    copy = _COPY.fullmatch(name)
    return copy[1] + copy[3] if copy else name
