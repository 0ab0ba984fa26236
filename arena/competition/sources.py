"""A stored version's files, for an organiser to read."""

from pathlib import Path

from sqlmodel import Session

from arena.errors import BadInput, Failure, did_you_mean
from arena.model import Snapshot
from arena.store import bots
from arena.text import some


def stored_source(session: Session, name: str, version: str | None) -> Snapshot:
    """The version whose hash starts so, or else the current one. Raises `BadInput`."""
    stored = bots.versions(session)
    own = [each for each in stored if each.name == name]
    if not own:
        hint = did_you_mean(name, {each.name for each in stored})
        raise BadInput(f"There is no stored bot '{name}'.{hint} See: arena bot list")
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
    """Byte for byte, and over nothing."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadInput(f"{folder} is not an empty folder. Name a new one.")
        for path, content in bot.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("xb") as file:
                file.write(content)
    except OSError as error:
        raise Failure(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
