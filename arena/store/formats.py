"""Which format a database has, and bringing it to this release's."""

import sqlalchemy
from sqlalchemy import Connection

from arena.errors import BadInput
from arena.store import schema

VERSION_TABLE = "arena_version"
FORMATS = ("1", "2", "3")
"""Every migration's revision, oldest first. Listed so that opening need not load Alembic."""


def is_blank(connection: Connection) -> bool:
    return not sqlalchemy.inspect(connection).get_table_names()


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


def upgrade(connection: Connection) -> None:
    """Make the tables of an empty database, or migrate those of an earlier format."""
    if is_blank(connection):
        schema.METADATA.create_all(connection)
        connection.exec_driver_sql(
            f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)"
        )
        connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{FORMATS[-1]}')")
        return
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    settings.set_main_option("script_location", "arena.store:migrations")
    command.upgrade(settings, FORMATS[-1])
