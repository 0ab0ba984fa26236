"""What every kind of database promises."""

import contextlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from arena.errors import BadInput
from arena.store import schema
from arena.store.database import open_database


def add_ladder(session, tokens):
    session.add(schema.LadderRow(edition="classic", players=2, tokens=tokens, updated=0))
    session.flush()


def ladders(session):
    return sorted(session.exec(select(schema.LadderRow.tokens)))


def test_foreign_keys_are_enforced(db):
    with pytest.raises(IntegrityError), db.write() as session:
        session.add(schema.LogRow(entrant_id=404, text=""))


def test_writers_take_turns_and_each_sees_what_the_last_stored(db, place):
    def count_on(database):
        for _ in range(10):
            with database.write() as session:
                following = len(ladders(session)) + 1
                time.sleep(0.002)  # room for another writer to slip in
                add_ladder(session, following)

    other = open_database(place, writing=True)
    with contextlib.closing(other), ThreadPoolExecutor() as threads:
        list(threads.map(count_on, [db, db, other]))
    with db.read() as session:
        assert ladders(session) == list(range(1, 31))


def test_a_reader_keeps_its_view_and_neither_waits_for_a_writer_nor_holds_one_up(db):
    with db.read() as early:
        assert ladders(early) == []
        with db.write() as writer:
            add_ladder(writer, 7)
            with db.read() as meanwhile:
                assert ladders(meanwhile) == []
        assert ladders(early) == []
    with db.read() as late:
        assert ladders(late) == [7]


def test_two_processes_may_make_the_tables_at_once(place):
    script = (
        "import sys, alembic.command; from arena.store.database import open_database\n"
        "if '://' in sys.argv[1]: import psycopg, sqlalchemy.dialects.postgresql\n"
        "print(flush=True); input(); open_database(sys.argv[1], writing=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen([sys.executable, "-c", script, place], **pipes) as other,
        ThreadPoolExecutor() as threads,
    ):
        other.stdout.readline()
        other.stdin.write(b"\n")
        for database in threads.map(lambda _: open_database(place, writing=True), range(2)):
            with contextlib.closing(database), database.read() as session:
                assert ladders(session) == []
    assert other.returncode == 0


@pytest.mark.parametrize(
    ("table", "words"), [("arena_version", "newer release"), ("recipes", "not an arena's")]
)
def test_a_database_that_is_not_ours_to_change_is_refused_untouched(place, tmp_path, table, words):
    url = place.replace("://", "+psycopg://") if "://" in place else f"sqlite:///{place}"
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE {table} AS SELECT '99' AS version_num")

    def contents():
        with engine.connect() as connection:
            names = sqlalchemy.inspect(connection).get_table_names()
            rows = connection.exec_driver_sql(f"SELECT * FROM {table}").all()
        return names, rows, {path: path.read_bytes() for path in tmp_path.iterdir()}

    before = contents()
    with pytest.raises(BadInput, match=words):
        open_database(place, writing=True)
    assert contents() == before
