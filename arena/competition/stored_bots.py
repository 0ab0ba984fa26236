"""The stored bots, as an organiser looks after them: their list, logs, files and retirement."""

from collections import Counter
from pathlib import Path

from sqlmodel import Session

from arena.builtins.bots import BUILT_IN, built_in
from arena.errors import BadInput, Failure, did_you_mean
from arena.model import Snapshot
from arena.standings.documents import Document, Timestamp
from arena.store import bots, competition
from arena.text import some
from arena.textfiles.private import write_private


class StoredBot(Document):
    bot: str
    version: str
    versions: int
    created: Timestamp
    remote: bool
    retired: bool


class BotLog(Document):
    bot: str
    tournament: int
    output: str


def current_bots(session: Session) -> list[StoredBot]:
    versions = bots.versions(session)
    counts = Counter(version.name for version in versions)
    return [StoredBot.of(v, bot=v.name, versions=counts[v.name]) for v in versions if v.current]


def latest_log(session: Session, name: str, tournament: int | None) -> BotLog:
    bots.check_entered(session, name, tournament)
    number, text = bots.latest_log(session, name, tournament) or (0, "")
    return BotLog(bot=name, tournament=number, output=text)


def retire(session: Session, name: str, retired: bool) -> bool:
    """Returns whether it is retired afterwards. A built-in need not have played yet."""
    names = {version.name for version in bots.versions(session)}
    if name not in names:
        if name not in BUILT_IN:
            raise _no_such_bot(name, names)
        bots.keep(session, built_in(name))
    return competition.retire(session, name, retired)


def _no_such_bot(name: str, names: set[str]) -> BadInput:
    error = BadInput(f"There is no stored bot '{name}'.{did_you_mean(name, names)}")
    return error.suggest("See", "bot", "list")


def stored_source(session: Session, name: str, version: str | None) -> Snapshot:
    """The version whose hash starts so, or else the current one. Raises `BadInput`."""
    stored = bots.versions(session)
    own = [each for each in stored if each.name == name]
    if not own:
        raise _no_such_bot(name, {each.name for each in stored})
    if version:
        found = [each for each in own if each.digest.startswith(version.lower())]
    else:  # a bot that has only been graded has no current version, so its newest is meant
        public = [v for v in bots.versions(session, public=True) if v.name == name and v.current]
        found = public or [max(own, key=lambda each: each.id)]
    if len(found) != 1:
        raise BadInput(
            f"{name} has {'several versions that start' if found else 'no version'} {version}. "
            f"Give --version one of {some([each.version for each in reversed(own)], 20)}."
        )
    if found[0].remote:
        raise BadInput(f"Version {found[0].version} of {name} is remote: no file of it is stored.")
    return bots.snapshot(session, name, found[0].digest)


def write_source(bot: Snapshot, folder: Path) -> None:
    """Byte for byte, over nothing, and for the user's eyes only."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadInput(f"{folder} is not an empty folder. Name a new one.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for path, content in bot.files.items():
            (folder / path).parent.mkdir(0o700, parents=True, exist_ok=True)
            write_private(folder / path, content, replacing=False)
    except OSError as error:
        raise Failure(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
