"""Tells one bot from a folder of bots, and from a course site's download, and reads each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

from arena.errors import BadInput
from arena.intake import course, scripts, tree
from arena.intake.contents import (
    Contents,
    is_meant,
    is_wrapping,
    is_zip,
    looks_submitted,
    name_of,
    some_of,
)
from arena.intake.course import Enrolled, Sent, Student
from arena.intake.locate import Located, Unplayable, WhenUnsure, candidates, locate
from arena.intake.manifest import spelled
from arena.intake.names import bot_name, free_name
from arena.intake.tree import Entry, File, Folder, Link
from arena.intake.unwrapping import holds_bot, unwrap
from arena.model import CannotStart, Snapshot, Withdrawal, reasons
from arena.model.aliases import new_alias
from arena.quantities import size
from arena.text import counted, one_line

MAX_FIELD_BYTES = 4 << 30


@dataclass
class Intake:
    """What has been read so far, `notes` on how, and `refusals` of what was named directly.

    A download is read by student, and so is any folder of bots if `by_student`. `students` are
    then keyed by their bots' names, which are made up if `anonymous`, and never among `taken`.
    If it `tries_each`, every bot that a student could have meant is read.
    """

    by_student: bool = False
    tries_each: bool = False
    anonymous: bool = False
    taken: Collection[str] = ()
    enrolled: Enrolled = field(default_factory=Enrolled)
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
        first_note = len(self.notes)
        try:
            if not is_wrapping(given):
                self._add_named(locate(given).bot)
                return
            how, skipped = self._add_folder(given, alone)
        except CannotStart as error:
            self.unreadable.append(Withdrawal(name_of(given), error.reason))
            self.refusals.append(f"{one_line(word)} {error.reason}")
            return
        self.notes.insert(first_note, f"Read {one_line(word)} as {how}.")
        if skipped:
            self.notes.append(f"Skipped in {one_line(word)}: {some_of(skipped)}.")

    def _add_named(self, bot: Snapshot) -> None:
        self.bots.append(self._counted(replace(bot, trusted=True)))

    def _add_folder(self, given: File | Folder, alone: bool) -> tuple[str, list[str]]:
        """Returns what it was read as, and what was skipped."""
        here, skipped = unwrap(given)
        if download := course.read_download(here, self.enrolled):
            skipped += [entry.name for entry in download.others if not is_meant(entry)]
            sent = [each for each in download.sent if not self.enrolled.is_test(each[0])]
            skipped += ["the test student"] * (len(sent) < len(download.sent))
            sent += _by_name(here, list(filter(is_meant, download.others)))
            skipped += self._add_students(sent, WhenUnsure.GUESS_AMONG_COPIES)
            return f"a {download.site} download of {counted(len(sent), 'student')}", skipped
        if _is_one_bot(here, alone=alone, zipped=is_zip(given) and not self.by_student):
            if not (isinstance(given, Folder) and Contents.of(given).only_wrapped):
                found = locate(Contents(name_of(given), here.entries))
                self._add_named(found.bot)
                how = f"one bot, {found.bot.name}, started by {one_line(found.main)}"
                return how, [*skipped, *found.skipped]
            # A folder of bots that holds just one so far. That one keeps its own name.
            here, skipped = Contents.of(given), []
        if not here.meant:
            names = some_of(entry.name for entry in here.kept)
            raise CannotStart(reasons.NO_BOTS(names=names) if names else reasons.EMPTY)
        skipped += [entry.name for entry in here.kept if not is_meant(entry)]
        skipped += [entry.name for entry in here.clutter]
        if self.by_student:
            skipped += self._add_students(_by_name(here, here.meant), WhenUnsure.GUESS)
        else:
            skipped += self._add_each(here)
        return f"a folder of {counted(len(here.meant), 'bot')}", skipped

    def _add_each(self, here: Contents) -> list[str]:
        """Returns what was skipped."""
        one_each = all(isinstance(entry, Folder) for entry in here.meant)
        found: list[tuple[str, Snapshot]] = []
        skipped = []
        for entry in here.meant:
            name = name_of(entry)
            try:
                real = _real(here, entry)
                if one_each and isinstance(real, Folder):
                    located = locate(Contents.of(real), WhenUnsure.GUESS)
                else:
                    located = locate(real)
            except CannotStart as error:
                self.unreadable.append(Withdrawal(name, error.reason))
                continue
            found.append((name, self._counted(located.bot)))
            skipped += [f"{entry.name}/{path}" for path in located.skipped]
            self._warn(name, located)
        shared = Counter(bot.name for _, bot in found)
        for whose, bot in found:
            unclear = one_each and shared[bot.name] > 1 and bot.name != whose
            name = bot_name(f"{bot.name[:40]} ({whose})") if unclear else bot.name
            self.bots.append(replace(bot, name=name))
        return skipped

    def _add_students(self, sent: list[Sent], doubt: WhenUnsure) -> list[str]:
        """Returns what was skipped."""
        namesakes, skipped = Counter(student.name for student, _ in sent), []
        # Sorted by the names that they play under, so that the notes do not tell who is who.
        named = [(self.enrol(student, namesakes[student.name]), files) for student, files in sent]
        for name, files in sorted(named, key=lambda pair: pair[0]):
            try:
                if (entries := files()) is None:
                    self.notes.append(f"{name} {reasons.ONLY_TEXT}.")
                    continue
                contents = Contents(name, entries)
                found = self._each(contents, doubt) if self.tries_each else locate(contents, doubt)
            except CannotStart as error:
                self.unreadable.append(Withdrawal(name, error.reason))
                continue
            self.bots.append(self._counted(replace(found.bot, name=name)))
            self.students[name] = replace(self.students[name], file=found.main)
            late = ", sent late" * (self.students[name].late and not self.anonymous)
            self.notes.append(f"{name} plays {one_line(found.main, 200)}{late}.")
            skipped += [f"{name}/{path}" for path in found.skipped]
            self._warn(name, found)
        return skipped

    def _each(self, sent: Contents, doubt: WhenUnsure) -> Located:
        """The student's likeliest bot. Any others are added, to play as its rivals."""
        first, *others = candidates(sent, doubt)
        rivals = []
        for each in others:
            name = free_name(
                f"{sent.name[:60]} ({one_line(each.main, 30)})", {*self.taken, *self.students}
            )
            self.taken = {*self.taken, name}
            rivals.append((name, each.main))
            if isinstance(each, Unplayable):
                self.unreadable.append(Withdrawal(name, each.error.reason))
            else:
                self.bots.append(self._counted(replace(each.bot, name=name)))
        if rivals:
            self.students[sent.name] = replace(
                self.students[sent.name], file=first.main, rivals=tuple(rivals)
            )
            also = some_of(file for _, file in rivals)
            self.notes.append(f"{sent.name} sent several bots, so these are tried too: {also}.")
        if isinstance(first, Unplayable):
            raise first.error
        return replace(first, guessed=(), skipped=() if rivals else first.skipped)

    def enrol(self, student: Student, namesakes: int = 1) -> str:
        """Returns the name that the student plays under."""
        taken = {*self.taken, *self.students}
        name = bot_name(student.name)
        if self.anonymous:
            name = new_alias(taken)
        elif student.id and (namesakes > 1 or name in taken):
            name = f"{name[:70]} ({student.id})"
        name = free_name(name, taken)
        self.students[name] = student
        return name

    def _warn(self, name: str, found: Located) -> None:
        self.notes += [f"Warning: for {name}, it is a guess to take {g}." for g in found.guessed]

    def _counted(self, bot: Snapshot) -> Snapshot:
        self._bytes += sum(map(len, bot.files.values()))
        if self._bytes > MAX_FIELD_BYTES:
            raise BadInput(
                f"Together the bots are larger than {size(MAX_FIELD_BYTES)}, which is the limit. "
                "Leave out the largest."
            )
        return bot


def is_one_bot(given: File | Folder) -> bool:
    """Whether the user has named a bot itself, and not a download or a folder that holds one."""
    if not is_wrapping(given):
        return True
    here, _ = unwrap(given)
    return (
        not course.read_download(here)
        and _is_one_bot(here, alone=False, zipped=is_zip(given))
        and not (isinstance(given, Folder) and Contents.of(given).only_wrapped)
    )


def _by_name(here: Contents, members: list[Entry]) -> list[Sent]:
    """Each file or folder as a student's, who is known by its name alone."""

    def files(entry: Entry) -> list[Entry]:
        real = _real(here, entry)
        return real.entries if isinstance(real, Folder) else [real]

    return [(Student(name_of(entry)), partial(files, entry)) for entry in members]


def _real(here: Contents, entry: Entry) -> File | Folder:
    real = tree.follow(here.folder, entry.name, entry) if isinstance(entry, Link) else entry
    return replace(real, name=entry.name)


def _is_one_bot(here: Contents, *, alone: bool, zipped: bool) -> bool:
    """Whether a folder is one bot, rather than a folder of bots."""
    if here.has("bot.toml") or (here.has("bot.py") and not alone):
        return True
    members, sources = here.meant, here.sources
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
