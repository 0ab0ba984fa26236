import contextlib
import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import IntegrityError
from sqlmodel import SQLModel

from arena.errors import BadInput
from arena.store import schema, tables
from arena.store.database import open_database


def test_the_migrations_make_exactly_the_tables(db):
    with db.engine.connect() as connection:
        options = {"version_table": schema.VERSION_TABLE, "compare_type": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, SQLModel.metadata) == []


def test_every_migration_is_a_known_format():
    scripts = ScriptDirectory.from_config(schema.alembic_config()).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.FORMATS


def test_foreign_keys_are_enforced(db):
    with pytest.raises(IntegrityError), db.write() as session:
        session.add(tables.Log(entrant_id=404, text=""))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (
            "create table arena_version (version_num); insert into arena_version values ('9')",
            "newer",
        ),
        ("create table recipes (name)", "not an arena's"),
    ],
)
def test_a_database_that_is_not_ours_to_change_is_refused_untouched(tmp_path, script, words):
    path = tmp_path / "other.db"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    before = path.read_bytes()
    with pytest.raises(BadInput, match=words):
        open_database(str(path), writing=True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
