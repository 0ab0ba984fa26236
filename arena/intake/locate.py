"""Finds the one bot in a file, a folder or a zip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from arena.intake import allowance, notebooks, scripts, snapshot
from arena.intake.contents import Contents, is_notebook, is_wrapping, name_of, some_of, wrong_kind
from arena.intake.copies import Copies, copies_among, copy_number
from arena.intake.manifest import manifest_of
from arena.intake.tree import Entry, File, Folder, Link
from arena.intake.unwrapping import holds_bot, notebook_files, unwrap
from arena.model import CannotStart, Snapshot, reasons

_DEEPEST = 5


class Doubt(Enum):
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


@allowance.one_submission()
def locate(given: File | Folder | Contents, doubt: Doubt = Doubt.REFUSE) -> Located:
    """Raises `CannotStart`. To guess, give `Contents` with the oldest entry first."""
    if isinstance(given, Contents):
        return _whole(given.name, given) if doubt is Doubt.REFUSE else _likeliest(given, doubt)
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


def _likeliest(sent: Contents, doubt: Doubt, depth: int = 0) -> Located:
    if depth == _DEEPEST:
        raise CannotStart(reasons.WRAPPED)
    sizes = [entry.size for entry in sent.kept if isinstance(entry, File)]
    snapshot.check_amount(len(sizes), sum(sizes))
    copies: list[Copies] = copies_among(sent.entries) if doubt is Doubt.GUESS_AMONG_COPIES else []
    here = Contents(sent.name, (each.renamed for each in copies)) if copies else sent
    names = {each.name: each.name for each in here.entries} | {c.name: c.last.name for c in copies}
    skipped = [old.name for each in copies for old in each.older]
    guessed = [_guess(each.last.name, each.differing) for each in copies if each.differing]

    rivals = _rivals(here)
    best = max(reversed(rivals), key=_merit, default=None)
    others = [each for each in rivals if each is not best]
    if best is None:
        found = _unrivalled(here, outermost=not depth)
        return replace(found, main=names.get(found.main, found.main)).after(skipped, guessed)
    guessed += [_guess(names[best.name], [names[each.name] for each in others])] if others else []
    if not isinstance(best, Link) and is_wrapping(best):
        inside, further = unwrap(best)
        found = _likeliest(Contents(sent.name, inside.entries), doubt, depth + 1)
        skipped += [*map(names.__getitem__, here.names_beside(best)), *further]
        return replace(found, main=f"{names[best.name]}/{found.main}").after(skipped, guessed)
    left_out = (
        [] if best.name.lower() == "bot.py" else others
    )  # bot.py plays, whatever is beside it
    found = _whole(sent.name, Contents(sent.name, (e for e in here.entries if e not in left_out)))
    skipped += [names[each.name] for each in left_out]
    return replace(found, main=names[best.name]).after(skipped, guessed)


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
