"""Reads what has become of uploads, and how versions have fared lately."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.model import WithdrawalKind
from arena.model.reasons import Rejection
from arena.store import competition, corrections, schema, tournaments
from arena_sdk.rules import Rules


@dataclass(frozen=True)
class Upload:
    """One that is still being checked, or else has a `rejection`."""

    name: str
    created: float
    rejection: Rejection | None


@dataclass(frozen=True)
class Withdrawn:
    tournament: int
    created: float
    kind: WithdrawalKind


def unaccepted(session: Session) -> list[Upload]:
    """Each bot's last upload, unless a version was entered since.

    Nobody can leave one on another's bot. Of an owner's names that never got in, the last counts.
    A bot that is out of play sheds its refusal when its owner enters another.
    """
    upload, version = schema.Submission, schema.VersionRow
    last = select(func.max(upload.id)).where(col(upload.name).is_not(None))
    last = last.group_by(col(upload.name), col(upload.owner_id))
    rows = session.exec(select(upload).where(col(upload.id).in_(last)).order_by(col(upload.id)))
    uploads = [(row.name or "", row) for row in rows]
    owners = dict(session.exec(select(schema.Entry.name, schema.Entry.owner_id)).all())
    times = select(version.name, func.max(version.entered)).group_by(col(version.name))
    entered = dict(session.exec(times).all())
    owners_last = {row.owner_id: row for _, row in uploads}
    in_play = competition.on_ladder(session)
    placed = {each.name for each in in_play}
    moved_on = {each.owner_id: each.entered for each in sorted(in_play, key=lambda e: e.entered)}
    found = {
        name: Upload(name, row.created, Rejection[row.rejection] if row.rejection else None)
        for name, row in uploads
        if (row.pending or row.rejection) and row.created > entered.get(name, 0)
        if row.pending or name in placed or row.created > moved_on.get(row.owner_id, 0)
        if owners.get(name) == row.owner_id
        or (name not in entered and owners_last[row.owner_id] is row)
    }
    return list(found.values())


def successors(session: Session) -> dict[str, str]:
    """For each name that was replaced, or never got in, the newest bot that its owner plays."""
    upload, entry = schema.Submission, schema.Entry
    in_play = sorted(competition.on_ladder(session), key=lambda each: each.entered)
    newest = {each.owner_id: each.name for each in in_play}
    refused = select(upload.name, upload.owner_id).where(
        col(upload.rejection).is_not(None),
        col(upload.name).not_in(select(schema.VersionRow.name)),
        col(upload.name).not_in(select(entry.name)),
    )
    replaced = select(entry.name, entry.owner_id).filter_by(placed=False, renamed=None)
    left = [*session.exec(refused.order_by(col(upload.id))), *session.exec(replaced)]
    return {name: newest[owner] for name, owner in left if name and owner in newest}


def owners_by_bot(session: Session) -> dict[str, str]:
    return dict(session.exec(select(schema.Entry.name, schema.Owner.name).join(schema.Owner)).all())


def last_withdrawn(
    session: Session, versions: Collection[int], rules: Rules | None = None
) -> dict[int, Withdrawn]:
    """Those of `versions` that were withdrawn, and have finished no tournament since.

    With `rules`, only the tournaments by those rules count.
    """
    entrant, tournament = schema.EntrantRow, schema.TournamentRow
    settled = col(tournament.finished).is_not(None) | col(entrant.withdrawn).is_not(None)
    last = (
        select(func.max(entrant.id))
        .join(tournament)
        .filter_by(**asdict(rules) if rules else {})
        .where(col(entrant.version_id).in_(versions), settled, schema.IS_PUBLIC)
        .where(col(tournament.id).not_in(corrections.EXCLUDED))
        .group_by(col(entrant.version_id))
        .correlate(None)
    )
    query = select(entrant, tournament.created).join(tournament)
    rows = session.exec(query.where(col(entrant.id).in_(last), col(entrant.withdrawn).is_not(None)))
    return {
        row.version_id or 0: Withdrawn(
            row.tournament_id, created, WithdrawalKind[row.withdrawn_kind or "OTHER"]
        )
        for row, created in rows
    }


def playing(
    session: Session, versions: Collection[int], rules: Rules | None = None
) -> dict[int, tuple[int, int]]:
    """Those of `versions` that are in a running tournament: its id, and their games so far."""
    entrant, tournament = schema.EntrantRow, schema.TournamentRow
    unfinished = select(tournament.id).where(col(tournament.finished).is_(None), schema.IS_PUBLIC)
    unfinished = unfinished.filter_by(**asdict(rules) if rules else {})
    games = select(func.count()).where(schema.SeatRow.entrant_id == entrant.id).scalar_subquery()
    query = select(entrant.version_id, entrant.tournament_id, games).where(
        col(entrant.tournament_id).in_(unfinished), col(entrant.version_id).in_(versions)
    )
    rows = session.exec(query.order_by(col(entrant.id))).all()
    running = {
        number
        for number in {row[1] for row in rows}
        if tournaments.load(session, number).status is tournaments.Status.RUNNING
    }
    return {version or 0: (number, count) for version, number, count in rows if number in running}
