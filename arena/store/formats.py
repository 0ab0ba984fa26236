"""Which format a database has, and bringing it to this release's."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy
from sqlalchemy import Connection

from arena.errors import BadInput

if TYPE_CHECKING:
    from alembic.config import Config

VERSION_TABLE = "arena_version"
FORMATS = ("1",)
"""Every migration's revision, oldest first. Listed so that opening need not load Alembic."""


def is_current(connection: Connection, label: str) -> bool:
    """Raises `BadInput`, having changed nothing, for a database that is not ours to change."""
    tables = sqlalchemy.inspect(connection).get_table_names()
    if not tables:
        return False
    if VERSION_TABLE not in tables:
        raise BadInput(f"{label} is a database, but not an arena's. Choose another with --db.")
    found = connection.scalar(sqlalchemy.text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found not in FORMATS:
        raise BadInput(
            f"{label} was written by a newer release of the arena (format {found!r}), and was "
            "left untouched. Upgrade loveletter-arena, or choose another database with --db."
        )
    return bool(found == FORMATS[-1])


def alembic_config(connection: Connection | None = None) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    from alembic import command

    command.upgrade(alembic_config(connection), FORMATS[-1])
