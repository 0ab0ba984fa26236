"""Format 3."""

import re

import sqlalchemy as sa
from alembic import op

from arena.model import WithdrawalKind

revision = "3"
down_revision = "2"


_ALIAS = re.compile(
    "(amber|azure|coral|ebony|green|hazel|indigo|ivory|jade|lilac|olive|ruby|silver|teal)-"
    "(badger|bison|crane|dolphin|falcon|finch|gecko|heron|ibis|koala|lark|lemur|lynx|marten|moose|"
    "newt|orca|otter|owl|panda|puffin|raven|robin|seal|swift|tapir|tiger|wolf|wren|zebra)-[0-9]{3}"
)


def _mark_anonymous() -> None:
    """Format 2 did not record it, but only `--anonymous` made up such names."""
    op.add_column(
        "tournament",
        sa.Column("anonymous", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    connection = op.get_bind()
    entrants = sa.text(
        "SELECT coalesce(extends, tournament.id), entrant.name FROM entrant "
        "JOIN tournament ON tournament.id = tournament_id"
    )
    mark = sa.text("UPDATE tournament SET anonymous = true WHERE :first IN (id, extends)")
    for first in {first for first, name in connection.execute(entrants) if _ALIAS.match(name)}:
        connection.execute(mark, {"first": first})


def _move_anonymous_reasons() -> None:
    """A withdrawal's reason may quote its student, so it goes to the log, which is private."""
    connection = op.get_bind()
    withdrawn = sa.text(
        "SELECT entrant.id, withdrawn, withdrawn_kind, log.text FROM entrant "
        "JOIN tournament ON tournament.id = tournament_id LEFT JOIN log ON entrant_id = entrant.id "
        "WHERE anonymous AND withdrawn IS NOT NULL"
    )
    for entrant, reason, kind, printed in connection.execute(withdrawn).all():
        values = {
            "id": entrant,
            "words": WithdrawalKind[kind or "OTHER"].value,
            "log": f"{printed or ''}\n[arena] It {reason}\n".lstrip(),
        }
        for statement in (
            "UPDATE entrant SET withdrawn = :words WHERE id = :id",
            "DELETE FROM log WHERE entrant_id = :id",
            "INSERT INTO log (entrant_id, text) VALUES (:id, :log)",
        ):
            connection.execute(sa.text(statement), values)


def _add_finals() -> None:
    op.add_column(
        "tournament", sa.Column("final", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("tournament", sa.Column("contenders", sa.JSON()))
    op.add_column("tournament", sa.Column("featured", sa.Float()))
    op.create_index("ix_tournament_featured", "tournament", ["featured"])
    op.add_column("server", sa.Column("limits", sa.JSON()))
    op.add_column("entry", sa.Column("renamed", sa.String()))


def upgrade() -> None:
    """Each change of schema since format 2 is a step here."""
    _mark_anonymous()
    _move_anonymous_reasons()
    _add_finals()
    op.add_column("version", sa.Column("trusted", sa.Boolean()))
