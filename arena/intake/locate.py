"""Finds the one bot in a file, a folder or a zip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import product

from arena.intake import allowance, notebooks, scripts, snapshot
from arena.intake.contents import (
    Contents,
    is_notebook,
    is_wrapping,
    name_of,
    some_of,
    source_of,
    wrong_kind,
)
from arena.intake.copies import copies_among, copy_number
from arena.intake.manifest import manifest_of
from arena.intake.tree import Entry, File, Folder, Link
from arena.intake.unwrapping import holds_bot, notebook_files, unwrap
from arena.model import CannotStart, Snapshot, reasons

_DEEPEST = 5
_MOST_CANDIDATES = 8


class WhenUnsure(Enum):
    """What to do where several files could be the bot."""

    REFUSE = auto()
    GUESS = auto()
    """Take the likeliest, for somebody who cannot be asked."""
    GUESS_AMONG_COPIES = auto()
    """And of a file that has numbered copies, take the last."""


@dataclass(frozen=True)
class Located:
    """`main` is the path of the file that plays, as it was sent. Each guess reads `a, not b`."""

    bot: Snapshot
    main: str
    skipped: Sequence[str] = ()
    guessed: Sequence[str] = ()

    def after(self, skipped: Sequence[str], guessed: Sequence[str] = ()) -> "Located":
        return replace(self, skipped=[*skipped, *self.skipped], guessed=[*guessed, *self.guessed])


@dataclass(frozen=True)
class Unplayable:
    """A file that could be the bot, and why it cannot be read as one."""

    main: str
    error: CannotStart


def candidates(sent: Contents, doubt: WhenUnsure) -> list[Located | Unplayable]:
    """Each different bot that could be the one meant, the likeliest first. Raises `CannotStart`."""
    found: dict[str, Located | Unplayable] = {}
    room = snapshot.MAX_BYTES
    try:
        with allowance.one_submission():
            for number, each in enumerate(_readings(sent, doubt)):
                room -= sum(map(len, each.bot.files.values())) if isinstance(each, Located) else 0
                if number == _MOST_CANDIDATES or room < 0:
                    raise CannotStart(reasons.TOO_MANY_CANDIDATES)
                found.setdefault(each.bot.digest if isinstance(each, Located) else each.main, each)
    except CannotStart:
        if not found:
            raise
        found[""] = Unplayable("the rest", CannotStart(reasons.TOO_MANY_CANDIDATES))
    return list(found.values())


@allowance.one_submission()
def locate(given: File | Folder | Contents, doubt: WhenUnsure = WhenUnsure.REFUSE) -> Located:
    """Raises `CannotStart`. To guess, give `Contents` with the oldest entry first."""
    if isinstance(given, Contents):
        if doubt is WhenUnsure.REFUSE:
            return _whole(given.name, given)
        if isinstance(likeliest := next(_readings(given, doubt)), Unplayable):
            raise likeliest.error
        return likeliest
    if isinstance(given, File) and not is_wrapping(given):
        return Located(_lone_file(given), given.name)
    return _whole(name_of(given), given)


def _lone_file(file: File) -> Snapshot:
    """A file that was named is never clutter, whatever it is called."""
    if is_notebook(file):
        return snapshot.from_files(name_of(file), notebooks.files_of(file))
    if not scripts.is_script(file.name):
        raise CannotStart(wrong_kind(file) or reasons.NOT_A_BOT)
    snapshot.check_amount(1, file.size)
    return snapshot.from_files(name_of(file), {file.name: file.read()})


def _whole(name: str, given: File | Folder | Contents) -> Located:
    """The bot may be one level down, beside such things as a report's folder."""
    here, skipped = unwrap(given)
    if not (here.has("bot.toml") or any(scripts.is_script(each.name) for each in here.kept)):
        holders = [each for each in here.kept if not isinstance(each, Link) and holds_bot(each)]
        if len(holders) > 1:
            raise CannotStart(reasons.SEVERAL_FOLDERS(names=some_of(e.name for e in holders)))
        if holders:
            skipped += here.names_beside(holders[0])
            here, further = unwrap(holders[0])
            skipped += further
    bot, clutter = snapshot.from_folder(name, here)
    return Located(bot, manifest_of(bot.files).script or "bot.toml", skipped + clutter)


def _readings(sent: Contents, doubt: WhenUnsure, depth: int = 0) -> Iterator[Located | Unplayable]:
    """With the last copy of each file, and then with the older copies."""
    if depth == _DEEPEST:
        raise CannotStart(reasons.WRAPPED)
    sizes = [entry.size for entry in sent.kept if isinstance(entry, File)]
    snapshot.check_amount(len(sizes), sum(sizes))
    copies = copies_among(sent.entries) if doubt is WhenUnsure.GUESS_AMONG_COPIES else []
    skipped = [old.name for each in copies for old in each.older]
    guessed = [_guess(c.last.name, [e.name for e in c.differing]) for c in copies if c.differing]
    for taken in product(*([each.last, *each.differing] for each in copies)):
        pairs = list(zip(copies, taken, strict=True))
        here = Contents(sent.name, (replace(e, name=c.name) for c, e in pairs)) if copies else sent
        names = {each.name: each.name for each in here.entries} | {c.name: e.name for c, e in pairs}
        for found in _each_rival(here, names, doubt, depth):
            older = [
                e.name for c, e in pairs if e is not c.last and not found.main.startswith(e.name)
            ]
            main = f"{found.main} with {some_of(older)}" if older else found.main
            named = replace(found, main=main)
            yield named.after(skipped, guessed) if isinstance(named, Located) else named


def _each_rival(
    here: Contents, names: dict[str, str], doubt: WhenUnsure, depth: int
) -> Iterator[Located | Unplayable]:
    """`names` give each entry's name as it was sent."""
    rivals = sorted(_rivals(here), key=_merit)[::-1]  # of equals, the last to be sent is first
    if not rivals:
        try:
            found = _unrivalled(here, outermost=not depth)
            yield replace(found, main=names.get(found.main, found.main))
        except CannotStart as error:
            yield Unplayable(some_of(names.values()), error)
    for chosen in rivals:
        main, others = names[chosen.name], [each for each in rivals if each is not chosen]
        guessed = [_guess(main, sorted(names[each.name] for each in others))] if others else []
        try:
            if isinstance(chosen, Link) or not is_wrapping(chosen):
                found, left_out = _without_rivals(here, chosen, others)
                yield replace(found, main=main).after([names[e.name] for e in left_out], guessed)
                continue
            inside, further = unwrap(chosen)
            skipped = [*map(names.__getitem__, here.names_beside(chosen)), *further]
            for each in _readings(Contents(here.name, inside.entries), doubt, depth + 1):
                named = replace(each, main=f"{main}/{each.main}")
                yield named.after(skipped, guessed) if isinstance(named, Located) else named
        except CannotStart as error:
            yield Unplayable(main, error)


def _without_rivals(
    here: Contents, chosen: Entry, others: list[Entry]
) -> tuple[Located, list[Entry]]:
    """The bot, and what had to be left out of it. `bot.py` plays whatever is beside it."""
    left_out = [] if chosen.name.lower() == "bot.py" else others
    if here.has("bot.py") and left_out and "bot" in scripts.imports(source_of(chosen)):
        raise CannotStart(reasons.BEHIND_BOT_PY)
    rest = Contents(here.name, (each for each in here.entries if each not in left_out))
    return _whole(here.name, rest), left_out


def _unrivalled(here: Contents, outermost: bool) -> Located:
    """A lone notebook or archive that holds no bot is read by itself, for the reason why not."""
    lone = here.meant[0] if len(here.meant) == 1 and not here.has("bot.toml") else None
    if isinstance(lone, File) and outermost and not scripts.is_script(lone.name):
        found = locate(lone)
        return replace(found, bot=replace(found.bot, name=here.name))
    return _whole(here.name, here)


def _rivals(here: Contents) -> list[Entry]:
    """Whatever could be the bot."""
    if here.has("bot.toml"):
        return []
    meant = [each for each in here.meant if not each.name.startswith("test_")]
    sources = {each.name: here.sources[each.name] for each in meant if each.name in here.sources}
    mains = scripts.mains(sources)
    loose = [e for e in meant if e.name in mains or e.name.lower() == "bot.py"]
    loose += [e for e in meant if notebook_files(e)]
    # Beside a bot, a folder is its package, its tests or its examples.
    imported = {module for source in sources.values() for module in scripts.imports(source)}
    wrapped = [e for e in meant if not (isinstance(e, Folder) and (loose or e.name in imported))]
    return loose + [e for e in wrapped if holds_bot(e)]


def _merit(entry: Entry) -> tuple[bool, bool, bool, int]:
    name = entry.name.lower()
    return name == "bot.py", scripts.is_script(name), is_notebook(entry), copy_number(name)


def _guess(chosen: str, others: list[str]) -> str:
    return f"{some_of([chosen])}, not {some_of(others)}"
