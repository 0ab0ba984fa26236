"""Tells one bot from a folder of bots, and from a course site's download, and reads each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

from arena.errors import BadInput
from arena.intake import clutter, course, scripts, snapshot, tree
from arena.intake.choice import Choice
from arena.intake.course import Sent, Student
from arena.intake.manifest import manifest_of, spelled
from arena.intake.names import free_name, new_alias
from arena.intake.tree import Entry, File, Folder, Link
from arena.intake.unwrapping import (
    has,
    holds_bot,
    home,
    is_submission,
    is_zip,
    looks_submitted,
    name_of,
    only_wrapped,
    read_bot,
    some_of,
    source_of,
    unwrapped,
)
from arena.model import CannotStart, Snapshot, Withdrawal, reasons
from arena.quantities import size
from arena.text import counted, one_line

MAX_FIELD_BYTES = 4 << 30


@dataclass
class Intake:
    """What has been read so far, `notes` on how, and `refusals` of what was named directly.

    A download is read by student, and so is any folder of bots if `by_student`. `students` are
    then keyed by their bots' names, which are made up if `anonymous`, and never among `taken`.
    """

    by_student: bool = False
    anonymous: bool = False
    taken: Collection[str] = ()
    bots: list[Snapshot] = field(default_factory=list)
    unreadable: list[Withdrawal] = field(default_factory=list)
    students: dict[str, Student] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    _bytes: int = 0

    def add(self, word: str, given: File | Folder, *, alone: bool) -> None:
        """Read the bot or the bots in what the user called `word`."""
        if isinstance(given, File) and not looks_submitted(given):
            is_config = given.name.lower().endswith(".toml")
            hint = " A tournament's config file goes after --config." if is_config else ""
            raise BadInput(f"{one_line(word)} {reasons.NOT_A_BOT}.{hint}")
        skipped: list[str] = []
        first_note = len(self.notes)
        try:
            if isinstance(given, File) and not is_zip(given):
                self._keep(read_bot(given, skipped))
                return
            how = self._add_folder(given, skipped, alone)
        except CannotStart as error:
            self.unreadable.append(Withdrawal(name_of(given), error.reason))
            self.refusals.append(f"{one_line(word)} {error.reason}")
            return
        self.notes.insert(first_note, f"Read {one_line(word)} as {how}.")
        if skipped:
            self.notes.append(f"Skipped in {one_line(word)}: {some_of(skipped)}.")

    def _add_folder(self, given: File | Folder, skipped: list[str], alone: bool) -> str:
        """Returns what it was read as."""
        folder = unwrapped(given, skipped)
        if download := course.read_download(folder):
            skipped += [entry.name for entry in download.others if not is_submission(entry)]
            sent = download.sent + _by_name(folder, list(filter(is_submission, download.others)))
            self._add_students(sent, skipped, renumbered=True)
            return f"a {download.site} download of {counted(len(sent), 'student')}"
        is_one = _is_one_bot(folder, alone=alone, zipped=is_zip(given) and not self.by_student)
        if is_one and isinstance(given, Folder) and only_wrapped(given):
            # A folder that holds just one submission so far: that keeps its own name.
            is_one, folder = False, given
            skipped.clear()
        if is_one:
            bot = self._keep(snapshot.from_folder(name_of(given), home(folder, skipped), skipped))
            return f"one bot, {bot.name}, started by {_entry_point(bot)}"
        kept, unwanted = clutter.sift(folder)
        members = [entry for entry in kept if is_submission(entry)]
        if not members:
            raise CannotStart(
                reasons.NO_BOTS(names=some_of([e.name for e in kept])) if kept else reasons.EMPTY
            )
        skipped += [entry.name for entry in kept if not is_submission(entry)]
        skipped += [entry.name for entry in unwanted]
        if self.by_student:
            self._add_students(_by_name(folder, members), skipped, renumbered=False)
        else:
            self._add_each(folder, members, skipped)
        return f"a folder of {counted(len(members), 'bot')}"

    def _add_each(self, folder: Folder, members: list[Entry], skipped: list[str]) -> None:
        one_each = all(isinstance(entry, Folder) for entry in members)
        found: list[tuple[str, Snapshot]] = []
        for entry in members:
            name, choice = name_of(entry), Choice(renumbered=False)
            try:
                real = _real(folder, entry)
                if one_each and isinstance(real, Folder):
                    bot = choice.read(name, real.entries)
                else:
                    bot = read_bot(real, choice.skipped)
                self._count(bot)
                found.append((name, bot))
            except CannotStart as error:
                self.unreadable.append(Withdrawal(name, error.reason))
            skipped += [f"{entry.name}/{path}" for path in choice.skipped]
            self._warn(name, choice)
        shared = Counter(bot.name for _, bot in found)
        for whose, bot in found:
            unclear = one_each and shared[bot.name] > 1 and bot.name != whose
            name = snapshot.bot_name(f"{bot.name[:40]} ({whose})") if unclear else bot.name
            self.bots.append(replace(bot, name=name))

    def _add_students(self, sent: list[Sent], skipped: list[str], renumbered: bool) -> None:
        namesakes = Counter(student.name for student, _ in sent)
        # In their own order, the notes would tell whose each made-up name is.
        named = [(self.enrol(student, namesakes[student.name]), files) for student, files in sent]
        for name, files in sorted(named, key=lambda pair: pair[0]):
            choice = Choice(renumbered)
            try:
                if (entries := files()) is None:
                    self.notes.append(f"{name} {reasons.ONLY_TEXT}.")
                    continue
                self._keep(replace(choice.read(name, entries), name=name))
                self.students[name] = replace(self.students[name], file=choice.main)
                late = ", sent late" * (self.students[name].late and not self.anonymous)
                self.notes.append(f"{name} plays {one_line(choice.main, 200)}{late}.")
            except CannotStart as error:
                self.unreadable.append(Withdrawal(name, error.reason))
            skipped += [f"{name}/{path}" for path in choice.skipped]
            self._warn(name, choice)

    def enrol(self, student: Student, namesakes: int = 1) -> str:
        """Returns the name that the student plays under."""
        taken = {*self.taken, *self.students}
        name = snapshot.bot_name(student.name)
        if self.anonymous:
            name = new_alias(taken)
        elif student.id and (namesakes > 1 or name in taken):
            name = f"{name[:70]} ({student.id})"
        name = free_name(name, taken)
        self.students[name] = student
        return name

    def _warn(self, name: str, choice: Choice) -> None:
        self.notes += [f"Warning: for {name}, it is a guess to take {g}." for g in choice.guessed]

    def _keep(self, bot: Snapshot) -> Snapshot:
        self._count(bot)
        self.bots.append(bot)
        return bot

    def _count(self, bot: Snapshot) -> None:
        self._bytes += sum(map(len, bot.files.values()))
        if self._bytes > MAX_FIELD_BYTES:
            raise BadInput(
                f"Together the bots are larger than {size(MAX_FIELD_BYTES)}, which is the limit. "
                "Leave out the largest."
            )


def _by_name(folder: Folder, members: list[Entry]) -> list[Sent]:
    """Each file or folder as a student's, who is known by its name alone."""

    def files(entry: Entry) -> list[Entry]:
        real = _real(folder, entry)
        return real.entries if isinstance(real, Folder) else [real]

    return [(Student(name_of(entry)), partial(files, entry)) for entry in members]


def _real(folder: Folder, entry: Entry) -> File | Folder:
    real = tree.follow(folder, entry.name, entry) if isinstance(entry, Link) else entry
    return replace(real, name=entry.name)


def _is_one_bot(folder: Folder, *, alone: bool, zipped: bool) -> bool:
    kept, _ = clutter.sift(folder)
    if has(kept, "bot.toml"):
        return True
    if has(kept, "bot.py") and not alone:
        return True
    members = [entry for entry in kept if is_submission(entry)]
    sources = {each.name: source_of(each) for each in members if scripts.is_script(each.name)}
    mains = scripts.mains(sources)
    main = spelled("bot.py", sources) or next(iter(mains or sources), None)
    if main is None:
        only_folders = all(isinstance(each, Folder) for each in members)
        return zipped and only_folders and sum(map(holds_bot, members)) == 1
    modules = scripts.imports(sources[main])
    others = [each for each in members if each.name != main]
    parts = [each for each in others if each.name.removesuffix(".py") in modules]
    if any(each.name in mains or holds_bot(each) for each in others if each not in parts):
        return False
    return main.lower() == "bot.py" or bool(parts) or (zipped and len(sources) == 1)


def _entry_point(bot: Snapshot) -> str:
    return one_line(manifest_of(bot.files).script or "bot.toml")
