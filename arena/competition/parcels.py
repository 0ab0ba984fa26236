"""The forms in which an upload arrives. Each is unpacked to a version, within the one limit."""

from collections.abc import Callable
from dataclasses import replace

from arena.competition import own_bots
from arena.competition.admissions import Bearer
from arena.intake import allowance, snapshot
from arena.intake.locate import locate
from arena.intake.tree import File
from arena.model import CannotStart, Refused, Snapshot, WithdrawalKind, reasons
from arena.model.reasons import Reason, RefusalKind
from arena.store.database import Database

Parcel = Callable[[], Snapshot]
"""It has arrived, and has yet to be looked into. Raises `CannotStart` or `Refused`."""

# A small zip can hold far more than the limit, and must be refused before it fills the memory.
_READINGS, _SEARCH_BYTES = 4, 128 << 20


def loose_files(name: str, files: dict[str, bytearray]) -> Parcel:
    """A bot that its sender has found already. Its files are taken out of `files`."""

    def open_it() -> Snapshot:
        bot = snapshot.from_files(name, {path: bytes(files.pop(path)) for path in list(files)})
        return Snapshot(name, bot.files)

    return open_it


def one_file(path: str, content: bytes, name: str = "") -> Parcel:
    """A script, a notebook or a zip. Its `path` on the sender's machine counts for its end."""

    def open_it() -> Snapshot:
        file = File(path.replace("\\", "/").rpartition("/")[2], len(content), lambda: content)
        bot = locate(file).bot
        return replace(bot, name=name) if name.strip() else bot

    return open_it


def sent_before(db: Database, bearer: Bearer, version: str, name: str = "") -> Parcel:
    """One of the owner's stored versions. It is checked again, since the rules may be new."""

    def open_it() -> Snapshot:
        with db.read() as session:
            bot = own_bots.source(session, bearer.owner, version=version)
        return replace(bot, name=name or bot.name)

    return open_it


def unpack(parcel: Parcel, limit: int) -> Snapshot:
    """Raises `Refused`."""
    try:
        with allowance.one_submission(_READINGS * limit + _SEARCH_BYTES):
            bot = parcel()
    except CannotStart as error:
        large = error.reason.kind is WithdrawalKind.TOO_LARGE
        reason = reasons.UNPACKS_TOO_LARGE if large else reasons.BAD_UPLOAD
        raise Refused(reason(how=error.reason)) from None
    check_size(len(bot.files), sum(map(len, bot.files.values())), limit)
    return bot


def check_size(files: int, size: int, limit: int) -> None:
    if size > limit or files > snapshot.MAX_FILES:
        raise Refused(too_large(limit))


def too_large(limit: int) -> Reason[RefusalKind]:
    return reasons.UPLOAD_TOO_LARGE(size=limit, files=snapshot.MAX_FILES)
