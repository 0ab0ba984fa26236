"""Tells one bot from a folder of bots, and finds each bot inside whatever it came wrapped in."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from arena.errors import BadInput
from arena.intake import archive, clutter, scripts, snapshot, tree
from arena.intake.manifest import manifest_of, spelled
from arena.intake.tree import Entry, File, Folder, Link
from arena.model import CannotStart, Reason, Snapshot, Withdrawal, WithdrawalKind, reasons
from arena.quantities import size
from arena.text import counted, one_line, some

MAX_FIELD_BYTES = 4 << 30
_MOST_WRAPPINGS = 10
_MOST_ZIPS = 3
_LARGEST_EXAMINED = 1 << 20
_NAMES_SHOWN = 8
_NEVER_BOTS = ("__init__.py", "conftest.py", "setup.py")
_WRONG_KINDS = {
    r"\.(rar|7z|tar|tgz|tar\.\w+)$": reasons.OTHER_ARCHIVE,
    r"\.ipynb$": reasons.NOTEBOOK,
    r"\.py\.(txt|rtf|docx?|pdf)$": reasons.DOCUMENT,
}


@dataclass
class Intake:
    """What has been read so far, `notes` on how, and `refusals` of what was named directly."""

    bots: list[Snapshot] = field(default_factory=list)
    unreadable: list[Withdrawal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    _bytes: int = 0

    def add(self, word: str, given: File | Folder, *, alone: bool) -> None:
        """Read the bot or the bots in what the user called `word`."""
        if isinstance(given, File) and not _looks_submitted(given):
            is_config = given.name.lower().endswith(".toml")
            hint = " A tournament's config file goes after --config." if is_config else ""
            raise BadInput(f"{one_line(word)} {reasons.NOT_A_BOT}.{hint}")
        skipped: list[str] = []
        try:
            if isinstance(given, File) and not _is_zip(given):
                self._keep(read_bot(given, skipped))
                return
            folder = _unwrapped(given, skipped)
            is_one = _is_one_bot(folder, alone=alone, zipped=_is_zip(given))
            if is_one and isinstance(given, Folder) and folder is not given:
                # A folder that holds just one submission so far: that keeps its own name.
                is_one, folder, skipped = False, given, []
            if is_one:
                bot = self._keep(
                    snapshot.from_folder(_name_of(given), _home(folder, skipped), skipped)
                )
                how = f"one bot, {bot.name}, started by {_entry_point(bot)}"
            else:
                how = f"a folder of {counted(self._add_each(folder, skipped), 'bot')}"
        except CannotStart as error:
            self.unreadable.append(Withdrawal(_name_of(given), error.reason))
            self.refusals.append(f"{one_line(word)} {error.reason}")
            return
        self.notes.append(f"Read {one_line(word)} as {how}.")
        if skipped:
            self.notes.append(f"Skipped in {one_line(word)}: {_some(skipped)}.")

    def _add_each(self, folder: Folder, skipped: list[str]) -> int:
        kept, unwanted = clutter.sift(folder)
        members = [entry for entry in kept if _is_submission(entry)]
        if not members:
            raise CannotStart(
                reasons.NO_BOTS(names=_some([e.name for e in kept])) if kept else reasons.EMPTY
            )
        skipped += [entry.name for entry in kept if not _is_submission(entry)]
        skipped += [entry.name for entry in unwanted]
        for entry in members:
            inside: list[str] = []
            try:
                real = tree.follow(folder, entry.name, entry) if isinstance(entry, Link) else entry
                self._keep(read_bot(replace(real, name=entry.name), inside))
            except CannotStart as error:
                self.unreadable.append(Withdrawal(_name_of(entry), error.reason))
            skipped += [f"{entry.name}/{path}" for path in inside]
        return len(members)

    def _keep(self, bot: Snapshot) -> Snapshot:
        self._bytes += sum(map(len, bot.files.values()))
        if self._bytes > MAX_FIELD_BYTES:
            raise BadInput(
                f"Together the bots are larger than {size(MAX_FIELD_BYTES)}, which is the limit. "
                "Leave out the largest."
            )
        self.bots.append(bot)
        return bot


def read_bot(given: File | Folder, skipped: list[str]) -> Snapshot:
    """The one bot that is, or is in, `given`. Raises `CannotStart`."""
    name = _name_of(given)
    if isinstance(given, Folder) or _is_zip(given):
        return snapshot.from_folder(name, _home(_unwrapped(given, skipped), skipped), skipped)
    if not scripts.is_script(given.name):
        raise CannotStart(_wrong_kind(given) or reasons.NOT_A_BOT)
    # A file that was named is never clutter, whatever it is called.
    snapshot.check_amount(1, given.size)
    return snapshot.from_files(name, {given.name: given.read()})


def _unwrapped(given: File | Folder, skipped: list[str]) -> Folder:
    """The folder that matters, inside any folders and zips that hold nothing else that could."""
    zips = 0
    for _ in range(_MOST_WRAPPINGS):
        if isinstance(given, File):
            if (zips := zips + 1) > _MOST_ZIPS:
                break
            given = archive.unzip(given)
        kept, _ = clutter.sift(given)
        inner = [entry for entry in kept if _is_submission(entry)]
        if _has(kept, "bot.toml") or len(inner) != 1:
            return given
        (only,) = inner
        if isinstance(only, Link) or not (isinstance(only, Folder) or _is_zip(only)):
            return given
        skipped += [entry.name for entry in given.entries if entry is not only]
        given = only
    raise CannotStart(reasons.WRAPPED)


def _home(folder: Folder, skipped: list[str]) -> Folder:
    """`folder`, unless the bot is one level down, beside such things as a report's folder."""
    kept, _ = clutter.sift(folder)
    if _has(kept, "bot.toml") or any(scripts.is_script(entry.name) for entry in kept):
        return folder
    holders = [entry for entry in kept if _holds_bot(entry)]
    if len(holders) > 1:
        names = _some([entry.name for entry in holders])
        raise CannotStart(reasons.SEVERAL_FOLDERS(names=names))
    if not holders or isinstance(holders[0], Link):
        return folder
    skipped += [entry.name for entry in folder.entries if entry is not holders[0]]
    return _unwrapped(holders[0], skipped)


def _is_one_bot(folder: Folder, *, alone: bool, zipped: bool) -> bool:
    kept, _ = clutter.sift(folder)
    if _has(kept, "bot.toml"):
        return True
    if _has(kept, "bot.py") and not alone:
        return True
    members = [entry for entry in kept if _is_submission(entry)]
    sources = {each.name: _source(each) for each in members if scripts.is_script(each.name)}
    mains = scripts.mains(sources)
    main = spelled("bot.py", sources) or next(iter(mains or sources), None)
    if main is None:
        only_folders = all(isinstance(each, Folder) for each in members)
        return zipped and only_folders and sum(map(_holds_bot, members)) == 1
    modules = scripts.imports(sources[main])
    others = [each for each in members if each.name != main]
    parts = [each for each in others if each.name.removesuffix(".py") in modules]
    if any(each.name in mains or _holds_bot(each) for each in others if each not in parts):
        return False
    return main.lower() == "bot.py" or bool(parts) or (zipped and len(sources) == 1)


def _holds_bot(entry: Entry) -> bool:
    if isinstance(entry, Link) or not (isinstance(entry, Folder) or _is_zip(entry)):
        return False
    try:
        inside = _unwrapped(entry, []).entries
    except CannotStart:
        return False
    sources = (e for e in inside if scripts.is_script(e.name) and not e.name.startswith("test_"))
    named = _has(inside, "bot.py") or _has(inside, "bot.toml")
    return named or any(scripts.defines_bot(_source(each)) for each in sources)


def _source(entry: Entry) -> bytes:
    if isinstance(entry, File) and entry.size <= _LARGEST_EXAMINED:
        with contextlib.suppress(CannotStart):
            return entry.read()
    return b""


def _has(entries: Sequence[Entry], name: str) -> bool:
    return any(each.name.lower() == name and not isinstance(each, Folder) for each in entries)


def _is_submission(entry: Entry) -> bool:
    """Whether someone probably meant it to play, so that leaving it out needs a reason."""
    if entry.name.startswith(".") or entry.name in _NEVER_BOTS:
        return False
    return not isinstance(entry, File) or _looks_submitted(entry)


def _looks_submitted(file: File) -> bool:
    return scripts.is_script(file.name) or _is_zip(file) or bool(_wrong_kind(file))


def _is_zip(entry: Entry) -> bool:
    return isinstance(entry, File) and entry.name.lower().endswith(".zip")


def _wrong_kind(file: File) -> Reason[WithdrawalKind] | None:
    name = file.name.lower()
    return next((why for ending, why in _WRONG_KINDS.items() if re.search(ending, name)), None)


def _name_of(entry: Entry) -> str:
    whole = isinstance(entry, Folder)
    return snapshot.bot_name(entry.name if whole else PurePosixPath(entry.name).stem)


def _entry_point(bot: Snapshot) -> str:
    return one_line(manifest_of(bot.files).script or "bot.toml")


def _some(paths: list[str]) -> str:
    return some([one_line(path, 80) for path in paths], _NAMES_SHOWN)
