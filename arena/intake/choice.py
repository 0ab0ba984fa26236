"""Chooses which of one student's files play, where they sent copies or several bots."""

import re
from dataclasses import dataclass, field, replace

from arena.intake import clutter, notebooks, scripts, snapshot, unwrapping
from arena.intake.manifest import manifest_of
from arena.intake.tree import Entry, File, Folder, Link
from arena.intake.unwrapping import has, is_submission, source_of
from arena.model import CannotStart, Snapshot, reasons

# Canvas adds "-1" to a name that the student has used before, and a browser adds " (1)".
_COPY = re.compile(r"(.+?)((?:-\d{1,3}| ?\(\d{1,3}\)){1,9})(\.\w+)")
_ALWAYS_BY_NAME = re.compile(
    r"(?i).*\.(py|ipynb|zip)|bot\.toml|requirements\.txt|package(-lock)?\.json"
)
_FILE_NAME = re.compile(rb"""[^\s"'`/\\]+""")
_DEEPEST = 5


@dataclass
class Choice:
    """Reads one student's bot, and tells which file is its `main` one, and what was `guessed`.

    With `renumbered`, a file may have a copy's number in its name, and the highest is meant.
    """

    renumbered: bool
    main: str = ""
    guessed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    _sent_as: dict[str, str] = field(default_factory=dict)

    def read(self, name: str, entries: list[Entry]) -> Snapshot:
        """`entries` are oldest first. Raises `CannotStart`."""
        for _ in range(_DEEPEST):
            sizes = [entry.size for entry in _kept(entries) if isinstance(entry, File)]
            snapshot.check_amount(len(sizes), sum(sizes))
            entries = self._latest_copies(entries) if self.renumbered else entries
            rivals = _rivals(entries)
            if not rivals:
                return self._bot(name, entries)
            best = max(reversed(rivals), key=_merit)
            rivals.remove(best)
            self._guess(self._sent(best), [self._sent(each) for each in rivals])
            self.main += f"/{self._sent(best)}" if self.main else self._sent(best)
            if best.name.lower() == "bot.py":
                return self._bot(name, entries)
            if scripts.is_script(best.name) or notebooks.is_notebook(best.name):
                self.skipped += [self._sent(each) for each in rivals]
                return self._bot(name, [each for each in entries if each not in rivals])
            assert not isinstance(best, Link)
            self.skipped += [self._sent(each) for each in entries if each is not best]
            entries, self._sent_as = unwrapping.unwrapped(best, self.skipped).entries, {}
        raise CannotStart(reasons.WRAPPED)

    def _bot(self, name: str, entries: list[Entry]) -> Snapshot:
        meant = [entry for entry in _kept(entries) if is_submission(entry)]
        lone = meant[0] if len(meant) == 1 and not has(entries, "bot.toml") else None
        if isinstance(lone, File) and not (self.main or scripts.is_script(lone.name)):
            return replace(unwrapping.read_bot(lone, self.skipped), name=name)
        folder = unwrapping.unwrapped(Folder(name, lambda: entries), self.skipped)
        bot = snapshot.from_folder(name, unwrapping.home(folder, self.skipped), self.skipped)
        main = manifest_of(bot.files).script or "bot.toml"
        if not self.main.lower().endswith((".py", ".ipynb")):
            self.main += "/" * bool(self.main) + self._sent_as.get(main, main)
        return bot

    def _latest_copies(self, entries: list[Entry]) -> list[Entry]:
        """Of each file, the last copy, under the name by which the other files know it."""
        code = (source_of(e) for e in entries if _ALWAYS_BY_NAME.fullmatch(_plain(e.name)))
        called = {name for text in code for name in _FILE_NAME.findall(text)}
        copies: dict[str, list[Entry]] = {}
        for entry in entries:
            plain = _plain(entry.name)
            is_copy = entry.name.encode() not in called and (
                _ALWAYS_BY_NAME.fullmatch(plain) or plain.encode() in called
            )
            copies.setdefault(plain if is_copy else entry.name, []).append(entry)
        latest = []
        for name, each in copies.items():
            *older, last = sorted(each, key=lambda entry: _number(entry.name))
            self.skipped += [old.name for old in older]
            self._guess(last.name, [old.name for old in older if not _same(old, last)])
            self._sent_as[name] = last.name
            latest.append(replace(last, name=name))
        return latest

    def _guess(self, chosen: str, others: list[str]) -> None:
        if others:
            self.guessed.append(f"{unwrapping.some_of([chosen])}, not {unwrapping.some_of(others)}")

    def _sent(self, entry: Entry) -> str:
        return self._sent_as.get(entry.name, entry.name)


def _rivals(entries: list[Entry]) -> list[Entry]:
    """Whatever could be the bot."""
    if has(entries, "bot.toml"):
        return []
    meant = [e for e in _kept(entries) if is_submission(e) and not e.name.startswith("test_")]
    sources = {e.name: source_of(e) for e in meant if scripts.is_script(e.name)}
    mains = scripts.mains(sources)
    loose = [e for e in meant if e.name in mains or e.name.lower() == "bot.py"]
    loose += [e for e in meant if unwrapping.notebook_files(e)]
    # Beside a bot, a folder is its package, its tests or its examples.
    imported = {module for source in sources.values() for module in scripts.imports(source)}
    wrapped = [e for e in meant if not (isinstance(e, Folder) and (loose or e.name in imported))]
    return loose + [e for e in wrapped if unwrapping.holds_bot(e)]


def _merit(entry: Entry) -> tuple[bool, bool, bool, int]:
    name = entry.name.lower()
    return name == "bot.py", scripts.is_script(name), notebooks.is_notebook(name), _number(name)


def _kept(entries: list[Entry]) -> list[Entry]:
    unwanted = {id(entry) for entry in clutter.sift(Folder("", lambda: entries))[1]}
    return [entry for entry in entries if id(entry) not in unwanted]


def _plain(name: str) -> str:
    copy = _COPY.fullmatch(name)
    return copy[1] + copy[3] if copy else name


def _number(name: str) -> int:
    copy = _COPY.fullmatch(name)
    return sum(map(int, re.findall(r"\d+", copy[2]))) if copy else 0


def _same(one: Entry, other: Entry) -> bool:
    return source_of(one) == source_of(other) != b""
