"""Format 2: a withdrawal has a kind, and a tournament has a purpose."""

import re
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

# Format 1 kept only a reason's words, which start with ours. The first match counts.
_KINDS = {
    "could not start": "NOT_STARTED",
    "could not be built|has a file called|has more than [0-9,]+ lines": "NOT_BUILT",
    "cannot be read": "UNREADABLE",
    "is an archive": "OTHER_ARCHIVE",
    "is a notebook|was saved as a document": "DOCUMENT",
    "is a zip with a password": "LOCKED_ZIP",
    "is a zip of|is larger than|has more than": "TOO_LARGE",
    "is (not )?a zip": "DAMAGED_ZIP",
    "is empty|is not a bot|holds no bot": "NO_BOT",
    "holds several bots": "SEVERAL_BOTS",
    "holds ": "MISNAMED",
    "is wrapped in|has ": "BAD_FILES",
    "is offline": "OFFLINE",
    "forfeited its first": "EARLY_FORFEITS",
    "had to be restarted": "RESTARTS",
    "": "OTHER",
}


def _add_courses() -> None:
    offset = sa.Column("utc_offset", sa.Integer(), nullable=False, server_default="0")
    op.add_column("closure", offset)
    op.create_table(
        "extension",
        sa.Column("owner_id", sa.Integer(), sa.ForeignKey("owner.id"), primary_key=True),
        sa.Column("until", sa.Float(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
    )
    op.create_table(
        "assignment",
        sa.Column("tournament_id", sa.Integer(), sa.ForeignKey("tournament.id"), primary_key=True),
        sa.Column("document", sa.JSON(), nullable=False),
    )


def _add_uploads() -> None:
    op.add_column("submission", sa.Column("name", sa.String()))
    op.add_column("submission", sa.Column("rejection", sa.String()))
    op.create_index("ix_submission_name", "submission", ["name"])


def _column(name: str, kind: sa.types.TypeEngine[Any], *more: Any, **rest: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, **{"nullable": False, **rest})


def _add_corrections() -> None:
    op.add_column("tournament", _column("rating_order", sa.String(), server_default="schedule"))
    op.add_column("tournament", sa.Column("extends", sa.Integer()))
    op.create_index("ix_tournament_extends", "tournament", ["extends"])
    op.add_column("entrant", _column("carried", sa.Boolean(), server_default=sa.false()))
    op.create_table(
        "correction",
        _column("id", sa.Integer(), primary_key=True),
        _column("tournament_id", sa.Integer(), sa.ForeignKey("tournament.id"), index=True),
        sa.Column("bot", sa.String()),
        _column("reason", sa.String()),
        _column("created", sa.Float()),
        sa.Column("undone", sa.Float()),
    )


def _change_ladders() -> None:
    """Their rows follow from the games, so env.py fills them again."""
    op.drop_table("counted_deals")
    op.add_column("ladder_tally", _column("newest", sa.Integer(), server_default="0"))
    op.create_index("ix_ladder_tally_newest", "ladder_tally", ["ladder_id", "newest"])
    big = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("rating", _column("played", big, server_default="0"))
    for name in ("shown", "apart", "stale"):
        op.add_column("rating", _column(name, sa.Boolean(), server_default=sa.false()))
    op.create_table(
        "ladder_part",
        _column("ladder_id", sa.Integer(), sa.ForeignKey("ladder.id"), primary_key=True),
        _column("bots", sa.String(), primary_key=True),
        _column("decks", sa.String(), primary_key=True),
        _column("tournament_id", sa.Integer(), sa.ForeignKey("tournament.id"), primary_key=True),
        _column("sums", sa.JSON()),
    )
    op.create_index("ix_ladder_part_tournament_id", "ladder_part", ["tournament_id"])
    op.create_table(
        "server",
        _column("id", sa.Integer(), primary_key=True, autoincrement=False),
        *(_column(name, sa.String()) for name in ("edition", "site")),
        *(_column(name, sa.Integer()) for name in ("players", "tokens", "process")),
        sa.Column("runner", sa.String()),
        _column("updated", sa.Float()),
    )


def _hash_contents() -> None:
    op.add_column("version", _column("contents", sa.String(), server_default=""))
    connection = op.get_bind()
    files = sa.text("SELECT content FROM bot_file WHERE digest = :digest")
    note = sa.text("UPDATE version SET contents = :contents WHERE digest = :digest")
    for digest in connection.scalars(sa.text("SELECT DISTINCT digest FROM version")).all():
        each = sorted(sha256(one).digest() for one in connection.scalars(files, {"digest": digest}))
        connection.execute(note, {"contents": sha256(b"".join(each)).hexdigest(), "digest": digest})


def upgrade() -> None:
    _hash_contents()
    _add_corrections()
    _change_ladders()
    _add_uploads()
    _add_courses()
    purpose = sa.Column("purpose", sa.String(), nullable=False, server_default="tournament")
    op.add_column("tournament", purpose)
    op.add_column("entrant", sa.Column("withdrawn_kind", sa.String()))
    connection = op.get_bind()
    withdrawn = sa.text("SELECT id, withdrawn FROM entrant WHERE withdrawn IS NOT NULL")
    classify = sa.text("UPDATE entrant SET withdrawn_kind = :kind WHERE id = :id")
    for entrant, reason in connection.execute(withdrawn).all():
        kind = next(kind for start, kind in _KINDS.items() if re.match(start, reason))
        connection.execute(classify, {"kind": kind, "id": entrant})
