"""From the words on a command line to a field of bots, each with a name of its own."""

import contextlib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.builtins.bots import BUILT_IN, DEFAULT_FIELD, RESERVED, built_in, is_built_in, is_shipped
from arena.errors import BadInput, did_you_mean
from arena.intake import tree, variants
from arena.intake.course import Enrolled, Student
from arena.intake.locate import locate
from arena.intake.names import bot_name, free_name
from arena.intake.submissions import Intake, is_one_bot
from arena.model import CannotStart, Snapshot, Withdrawal
from arena.model.aliases import salted
from arena.text import one_line

StoredBots = Mapping[str, Callable[[], Snapshot]]


@dataclass(frozen=True)
class Field:
    """`bots` are keyed by their names in the tournament, in order. `notes` are for the user.

    `students` are keyed alike. One who sent no file is neither a bot nor `unreadable`.
    `variants` are the digests of the bots to which the user has just given parameters.
    """

    bots: Mapping[str, Snapshot]
    unreadable: tuple[Withdrawal, ...] = ()
    notes: tuple[str, ...] = ()
    students: Mapping[str, Student] = field(default_factory=dict)
    variants: frozenset[str] = frozenset()


def find_field(words: Sequence[str], stored: StoredBots, intake: Intake | None = None) -> Field:
    """The bots that `words` name, or the built-in field if there are none."""
    intake = intake or Intake()
    varied = set()
    for word in words or DEFAULT_FIELD:
        if variants.split(word, stored)[1]:
            intake.bots.append(find_bot(word, stored))
            varied.add(intake.bots[-1].digest)
            continue
        found = _look_up(word, stored)
        if isinstance(found, Snapshot):
            intake.bots.append(found)
        else:
            intake.add(word, found, alone=len(words) == 1)
    if intake.refusals and len(intake.bots) < 2:
        raise BadInput(intake.refusals[0])
    bots = named(intake.bots)
    unreadable: dict[str, Withdrawal] = {}
    for each in sorted(intake.unreadable, key=lambda each: (each.bot, str(each.reason))):
        name = free_name(each.bot, {*bots, *unreadable})
        unreadable[name] = replace(each, bot=name)
    return Field(
        bots, tuple(unreadable.values()), tuple(intake.notes), intake.students, frozenset(varied)
    )


def find_anonymous(words: Sequence[str], stored: StoredBots, salt: bytes) -> Field:
    """Every bot but the built-ins is a student's, under a made-up name and with this `salt`."""
    intake = Intake(by_student=True, anonymous=True, taken=stored)
    found = find_field(words, stored, intake)
    enrolled = set(intake.students)

    def alias(name: str) -> str:
        return name if name in enrolled else intake.enrol(Student(name))

    bots = {}
    for name, bot in found.bots.items():
        if name in enrolled or not _is_plainly_built_in(bot):
            name = alias(name)
            bot = salted(replace(bot, name=name), salt)
        bots[name] = bot
    unreadable = [replace(each, bot=alias(each.bot)) for each in found.unreadable]
    unreadable.sort(key=lambda each: each.bot)
    return replace(found, bots=dict(sorted(bots.items())), unreadable=tuple(unreadable))


def _is_plainly_built_in(bot: Snapshot) -> bool:
    """A student's unchanged copy of one has the student's name, or their file's."""
    return variants.split(bot.name, ())[0] in BUILT_IN and is_shipped(variants.plain(bot))


def find_students(
    words: Sequence[str],
    stored: StoredBots,
    taken: Collection[str],
    enrolled: Enrolled | None = None,
) -> Field:
    """Every bot that `words` name is a student's, under a name that is not `taken`."""
    intake = Intake(by_student=True, tries_each=True, taken=taken, enrolled=enrolled or Enrolled())
    for word in words:
        found, before = _look_up(word, stored), len(intake.students)
        if not isinstance(found, Snapshot):
            intake.add(word, found, alone=len(words) == 1)
        if intake.refusals:
            raise BadInput(intake.refusals[0])
        if len(intake.students) == before:
            if not (intake.bots or isinstance(found, Snapshot)):
                raise BadInput(f"{one_line(word)} holds only the work of Canvas's test student.")
            lone = found if isinstance(found, Snapshot) else intake.bots.pop()
            name = intake.enrol(Student(lone.name))
            intake.bots.append(replace(lone, name=name, trusted=False))
    bots = {bot.name: bot for bot in intake.bots}
    return Field(bots, tuple(intake.unreadable), tuple(intake.notes), intake.students)


def find_bot(word: str, stored: StoredBots) -> Snapshot:
    """The one bot that `word` names: a built-in, or else a path, or else a stored bot."""
    word, values = variants.split(word, stored)
    found = _look_up(word, stored)
    try:
        bot = (
            found
            if isinstance(found, Snapshot)
            else replace(locate(found).bot, trusted=is_one_bot(found))
        )
    except CannotStart as error:
        raise BadInput(f"{one_line(word)} {error}") from None
    return variants.variant(bot, values) if values else bot


def named(snapshots: Sequence[Snapshot]) -> dict[str, Snapshot]:
    """Where names clash, the later by hash gets `#2`, whatever the order they were given in."""
    wanted = {each.name for each in snapshots}
    bots: dict[str, Snapshot] = {}
    first_names: dict[tuple[str, str], str] = {}
    for each in sorted(snapshots, key=lambda each: (each.name, each.digest)):
        name = free_name(each.name, bots, wanted)
        # A bot given twice is still one bot on the ladder; two that share a name are two.
        bots[name] = replace(each, name=first_names.setdefault((each.name, each.digest), name))
    return dict(sorted(bots.items()))


def _look_up(word: str, stored: StoredBots) -> Snapshot | tree.File | tree.Folder:
    if word in RESERVED:
        return built_in(word)
    path = Path(word)
    if os.path.exists(word):  # noqa: PTH110  (pathlib raises for a name that is too long)
        try:
            return tree.on_disk(path.parent if path.name.lower() == "bot.toml" else path)
        except CannotStart as error:
            raise BadInput(f"{one_line(word)} {error}") from None
    name = bot_name(word) if word else ""
    found = stored[name]() if name in stored else None
    if word in BUILT_IN and (not found or is_built_in(found, word)):
        return built_in(word)
    if found:
        return found
    known = [*BUILT_IN, *stored]
    with contextlib.suppress(OSError, ValueError):
        known += [str(each) for each in path.parent.iterdir() if each.suffix in ("", ".py", ".zip")]
    bare = word.removesuffix(".py")
    hint = did_you_mean(bare if bare in known else word[:500], known)
    if "," in word or "=" in word:
        hint += " Parameters are written with no spaces, like mine.py,care=0.3,depth=2."
    raise BadInput(
        f"There is no bot '{one_line(word)}'.{hint} "
        f"Name a .py file, a folder, a zip, or one of {', '.join(BUILT_IN)}."
    )
