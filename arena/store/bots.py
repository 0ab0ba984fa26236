"""Bot versions and their files, and what the bots printed."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import bindparam, false, insert
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.errors import Missing, did_you_mean
from arena.model import Entrant, Snapshot, short_version
from arena.model.aliases import is_alias
from arena.store import aliases, schema
from arena.store.database import Database
from arena.store.schema import Owner

# These are built once, since building a statement takes longer than running it.
_VERSIONS_WITH_DIGEST = select(schema.VersionRow).filter_by(digest=bindparam("digest"))
_FILES_WITH_DIGEST = select(schema.BotFile).filter_by(digest=bindparam("digest"))


@dataclass(frozen=True)
class StoredVersion:
    id: int
    name: str
    digest: str
    remote: bool
    created: datetime
    retired: bool
    current: bool

    @property
    def version(self) -> str:
        return short_version(self.digest)


def enter(session: Session, bot: Snapshot) -> int:
    """Store a version for a tournament, and return its id.

    It becomes its name's current one, unless the name has an owner, who alone decides that. A
    retired version stays retired.
    """
    version = keep(session, bot)
    if session.exec(select(schema.Entry).filter_by(name=bot.name)).first() is None:
        version.entered = time.time()
    return version.id


def keep(session: Session, bot: Snapshot) -> schema.VersionRow:
    """The row of a version, which is stored unless it is there, without becoming current."""
    twins = session.exec(_VERSIONS_WITH_DIGEST, params={"digest": bot.digest}).all()
    if bot.files and not twins:
        files = [
            {"digest": bot.digest, "path": path, "content": data}
            for path, data in bot.files.items()
        ]
        session.connection().execute(insert(schema.BotFile), files)
    version = next((twin for twin in twins if twin.name == bot.name), None) or schema.VersionRow(
        name=bot.name,
        digest=bot.digest,
        remote=bot.remote,
        created=time.time(),
        entered=0,
        contents=bot.contents,
    )
    version.trusted = bot.trusted and version.trusted is not False  # once a stranger's, always
    session.add(version)
    if twins and not is_alias(bot.name):
        aliases.set_apart(session, bot.digest)
    session.flush()
    return version


def set_retired(session: Session, name: str, retired: bool) -> None:
    for version in session.exec(select(schema.VersionRow).filter_by(name=name)):
        version.retired = retired


def retired_names(session: Session, among: Collection[str]) -> set[str]:
    name = col(schema.VersionRow.name)
    return set(session.exec(select(name).where(name.in_(among), schema.VersionRow.retired)))


def versions(session: Session, *, public: bool = False) -> list[StoredVersion]:
    """Every version, by name, and for each name the current one last.

    The `public` ones are all but those that have played only in private.
    """
    version = schema.VersionRow
    # Of versions that were never entered, the first stays current.
    query = select(version).order_by(col(version.entered), col(version.id).desc())
    if public:
        played = select(schema.EntrantRow.id).where(schema.EntrantRow.version_id == version.id)
        shown = played.join(schema.TournamentRow).where(schema.IS_PUBLIC)
        query = query.where((col(version.entered) > 0) | shown.exists() | ~played.exists())
    rows = session.exec(query).all()
    latest = {row.name: row for row in rows}
    return [
        StoredVersion(
            row.id,
            row.name,
            row.digest,
            row.remote,
            datetime.fromtimestamp(row.created, UTC),
            row.retired,
            latest[row.name] is row,
        )
        for row in sorted(rows, key=lambda row: row.name)
    ]


def owner_names(session: Session, ids: Iterable[int | None]) -> dict[int | None, str]:
    wanted = {each for each in ids if each is not None}
    if not wanted:
        return {}
    return dict(session.exec(select(Owner.id, Owner.name).where(col(Owner.id).in_(wanted))).all())


def snapshot(session: Session, name: str, digest: str, remote: bool = False) -> Snapshot:
    files = session.exec(_FILES_WITH_DIGEST, params={"digest": digest})
    rows = session.exec(_VERSIONS_WITH_DIGEST, params={"digest": digest}).all()
    # An entrant may have a name of its own, as when a bot is entered twice.
    meant = [row for row in rows if row.name == name] or rows
    trusted = bool(meant) and all(row.trusted for row in meant)
    return Snapshot(name, {file.path: file.content for file in files}, remote, trusted)


def snapshots(session: Session, entrants: Iterable[Entrant]) -> dict[str, Snapshot]:
    return {bot.name: snapshot(session, bot.name, bot.digest, bot.remote) for bot in entrants}


def by_name(db: Database) -> dict[str, Callable[[], Snapshot]]:
    """For each bot that we can launch, a way to load its current version."""

    def load(version: StoredVersion) -> Snapshot:
        with db.read() as session:
            return snapshot(session, version.name, version.digest)

    with db.read() as session:
        current = [each for each in versions(session) if each.current and not each.remote]
    return {version.name: partial(load, version) for version in current}


def entrant_ids(
    name: str | None, tournament: int | None, owner: Owner | None = None
) -> SelectOfScalar[int]:
    """A subquery. An `owner` sees only their own versions, in finished public tournaments."""
    query = select(schema.EntrantRow.id).correlate(None)
    if owner:
        query = query.join(schema.VersionRow).where(schema.VersionRow.owner_id == owner.id)
        query = query.join(
            schema.TournamentRow, col(schema.TournamentRow.id) == schema.EntrantRow.tournament_id
        )
        query = query.where(col(schema.TournamentRow.finished).is_not(None), schema.IS_PUBLIC)
    if name is not None:
        query = query.where((schema.VersionRow.name if owner else schema.EntrantRow.name) == name)
    if tournament is None:
        return query
    storable = 0 < tournament < 2**31  # PostgreSQL raises at any other
    return query.where(schema.EntrantRow.tournament_id == tournament if storable else false())


def latest_log(
    session: Session, name: str, tournament: int | None, owner: Owner | None = None
) -> tuple[int, str] | None:
    """The tournament and the output of the last such entrant that ran, or else of the last."""
    entrant, log = schema.EntrantRow, schema.LogRow
    # A ladder's tournament may list a bot and give it no game.
    ran = (col(schema.ActivityRow.moves) > 0) | col(entrant.withdrawn).is_not(None)
    query = (
        select(entrant.tournament_id, log.text)
        .join_from(entrant, schema.ActivityRow)
        .outerjoin(log, col(log.entrant_id) == entrant.id)
        .where(col(entrant.id).in_(entrant_ids(name, tournament, owner)))
        .order_by((ran | col(log.text).is_not(None)).desc(), col(entrant.id).desc())
    )
    found = session.exec(query.limit(1)).first()
    return (found[0], found[1] or "") if found else None


def entrant_names(session: Session, *, public: bool = False) -> list[str]:
    query = select(schema.EntrantRow.name).distinct()
    if public:
        query = query.join(schema.TournamentRow).where(schema.IS_PUBLIC)
    return sorted(session.exec(query))


def check_entered(session: Session, name: str, tournament: int | None = None) -> None:
    """Raises `Missing` unless a bot of this name is in that tournament, or in any."""
    if session.exec(entrant_ids(name, tournament).limit(1)).first() is None:
        where = "any tournament" if tournament is None else f"tournament {tournament}"
        hint = did_you_mean(name, set(entrant_names(session)) - {name})
        raise Missing(f"No bot called '{name}' entered {where}.{hint}")
