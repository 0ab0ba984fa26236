"""Numbered copies of a file, as in `bot-1.py` from Canvas or `bot (1).py` from a browser."""

import re
from dataclasses import dataclass

from arena.intake.contents import source_of
from arena.intake.tree import Entry

# Canvas numbers a file seven times, and from then on gives it a random id.
_RANDOM = r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COPY = re.compile(rf"(.+?)((?:{_RANDOM}|-\d{{1,3}}| ?\(\d{{1,3}}\)){{1,9}})((?:\.\w+){{0,3}})")
_LANGUAGES = (
    "py|pyx|ipynb|c|h|cc|hh|cpp|hpp|cxx|java|kts?|scala|clj|groovy|cs|fs|csproj|go|rs|zig|nim|d|swift"
    "|[cm]?[jt]s|dart|rb|pl|php|lua|r|jl|m|hs|mli?|exs?|erl|rkt|scm|lisp|pas|f90|sh|proto|gradle|zip"
)
_ALWAYS_BY_NAME = re.compile(
    rf"(?i).*\.({_LANGUAGES})|(bot|cargo)\.toml|cargo\.lock|(requirements|cmakelists)\.txt"
    r"|(package(-lock)?|tsconfig)\.json|go\.(mod|sum)|pom\.xml|makefile"
)
_FILE_NAME = re.compile(rb"""[^\s"'`/\\<>,;=]+""")


@dataclass(frozen=True)
class Copies:
    """The copies of the file that the code knows by this `name`."""

    name: str
    older: list[Entry]
    last: Entry

    @property
    def differing(self) -> list[Entry]:
        """The older copies that may not be the same as the last, newest first."""
        return [e for e in self.older[::-1] if not source_of(e) == source_of(self.last) != b""]


def copies_among(entries: list[Entry]) -> list[Copies]:
    """A numbered file that the code itself names is no copy."""
    code = (source_of(e) for e in entries if _ALWAYS_BY_NAME.fullmatch(_plain(e.name)))
    names = {n.encode() for e in entries for n in (e.name, _stem(e.name), _plain(e.name))}
    called = {name for text in code for name in names.intersection(_FILE_NAME.findall(text))}
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        plain = _plain(entry.name)
        is_named = called & {entry.name.encode(), _stem(entry.name).encode()}
        is_copy = not is_named and (_ALWAYS_BY_NAME.fullmatch(plain) or plain.encode() in called)
        by_name.setdefault(plain if is_copy else entry.name, []).append(entry)
    for each in by_name.values():
        each.sort(key=lambda entry: copy_number(entry.name))
    return [Copies(name, each[:-1], each[-1]) for name, each in by_name.items()]


def copy_number(name: str) -> int:
    copy = _COPY.fullmatch(name)
    return sum(map(int, re.findall(r"\d+", re.sub(_RANDOM, "-8", copy[2])))) if copy else 0


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _plain(name: str) -> str:
    copy = _COPY.fullmatch(name)
    return copy[1] + copy[3] if copy else name
