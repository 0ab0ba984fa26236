"""Keeps the versions of anonymous students apart from those that play by name."""

from hashlib import sha256

from sqlalchemy import insert
from sqlmodel import Session, col, select

from arena.model import Snapshot
from arena.model.aliases import SALT_FILE, is_alias, new_salt, salted
from arena.store import schema


def salt_of(session: Session, series: int) -> bytes:
    """That of the series that began with this tournament, or a new one if it has none."""
    file, version = schema.BotFile, schema.VersionRow
    query = (
        select(file.content)
        .join(version, col(version.digest) == file.digest)
        .join(schema.EntrantRow)
        .where(schema.EntrantRow.tournament_id == series, file.path == SALT_FILE)
    )
    return session.exec(query).first() or new_salt()


def set_apart(session: Session, digest: str) -> None:
    """These files now play by name, so any made-up name that has them gets a new hash."""
    twins = session.exec(select(schema.VersionRow).filter_by(digest=digest, owner_id=None)).all()
    for version in (twin for twin in twins if is_alias(twin.name)):
        stored = session.exec(select(schema.BotFile).filter_by(digest=digest))
        bot = salted(Snapshot("", {file.path: file.content for file in stored}), new_salt())
        files = [{"digest": bot.digest, "path": p, "content": c} for p, c in bot.files.items()]
        session.connection().execute(insert(schema.BotFile), files)
        version.digest, version.contents = bot.digest, bot.contents


def mend_format_2(session: Session) -> None:
    """It stored students' files with no salt. A version changes only if a public one matches it."""
    salt, version = new_salt(), schema.VersionRow
    for row in session.exec(select(version).filter_by(owner_id=None)).all():
        if is_alias(row.name):  # or a warning of identical files could name the student
            row.contents = sha256(salt + row.contents.encode()).hexdigest()
    played = select(schema.EntrantRow.version_id).join(schema.TournamentRow).where(schema.IS_PUBLIC)
    public = (col(version.entered) > 0) | col(version.id).in_(played)
    for name, digest in session.exec(select(version.name, version.digest).where(public)).all():
        if not is_alias(name):
            set_apart(session, digest)
