"""A database in an earlier format comes out as a new one would be, with all that it held."""

import contextlib
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import text
from sqlmodel import select

from arena.model import WithdrawalKind
from arena.store import formats, schema
from arena.store.database import open_database
from tests.store import format_1

REASONS = {
    "could not start: it exited with status 1: is a notebook": "NOT_STARTED",
    "has more than 1,000 lines in requirements.txt": "NOT_BUILT",
    "has more than 10,000 files and folders, which is the limit": "TOO_LARGE",
    "is a zip with a password. Zip it again without one": "LOCKED_ZIP",
    "is a zip in which bot.py is damaged. Zip it again": "DAMAGED_ZIP",
    "holds bot.py.txt. Rename it to bot.py": "MISNAMED",
    "has a link, a, that leads to no file. Remove it": "BAD_FILES",
    "forfeited its first 10 games at a table; in the last, it gave None": "EARLY_FORFEITS",
    "said: is a notebook": "OTHER",
}


@pytest.fixture
def migrated(place):
    url = place.replace("://", "+psycopg://") if "://" in place else f"sqlite:///{place}"
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        with Operations.context(MigrationContext.configure(connection)):
            format_1.upgrade()
        connection.execute(text("CREATE TABLE arena_version AS SELECT '1' AS version_num"))
        row = "1, '', 's', 'classic', 2, 7, '{}', '{}', '{}', 1, 0, 0, 0, 0, 0, 0, NULL, NULL"
        connection.execute(text(f"INSERT INTO tournament VALUES ({row})"))
        for number, reason in enumerate([*REASONS, None], 1):
            insert = text(
                f"INSERT INTO entrant VALUES ({number}, 1, '{number}', NULL, false, :why)"
            )
            connection.execute(insert, {"why": reason})
    with contextlib.closing(open_database(place, writing=False)) as db:
        yield db


def test_the_migrations_make_exactly_the_schema(migrated):
    with migrated.engine.connect() as connection:
        options = {"version_table": formats.VERSION_TABLE, "compare_type": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.METADATA) == []


def test_a_withdrawal_keeps_its_words_and_gets_its_kind(migrated):
    with migrated.read() as session:
        kinds = {
            row.withdrawn: row.withdrawn_kind for row in session.exec(select(schema.EntrantRow))
        }
    assert kinds == REASONS | {None: None}
    assert set(REASONS.values()) <= WithdrawalKind.__members__.keys()


def test_every_migration_is_a_known_format():
    scripts = ScriptDirectory(str(Path(formats.__file__).with_name("migrations"))).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == formats.FORMATS
