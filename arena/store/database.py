"""Opens a database, and hands out transactions."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, event, exc
from sqlmodel import Session

from arena.errors import BadInput, Failure
from arena.store import schema
from arena.text import one_line

_LOCK_WAIT_SECONDS = 600
# SQLite waits without looking at signals, so it is given short spells, and we retry between them.
_SPELL_SECONDS = 0.25


class Database:
    """Any number of processes may share one. Writers take turns; readers block nobody."""

    def __init__(self, engine: Engine, label: str) -> None:
        self.engine = engine
        self.label = label

    @contextlib.contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view of the database."""
        with self._session("read", writing=False) as session:
            yield session

    @contextlib.contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction, with no other writer until it ends."""
        with self._session("write to", writing=True) as session:
            yield session
            session.commit()

    def close(self) -> None:
        self.engine.dispose()

    @contextlib.contextmanager
    def _session(self, verb: str, writing: bool) -> Iterator[Session]:
        engine = self.engine.execution_options(writing=writing)
        try:
            with Session(engine, expire_on_commit=False) as session:
                yield session
        except (exc.IntegrityError, exc.ProgrammingError):
            raise  # our own mistake, which a traceback helps to mend
        except exc.DatabaseError as error:
            raise Failure(f"Cannot {verb} {self.label}: {_why(error)}.") from None


def open_database(place: str, *, writing: bool) -> Database:
    """Open a path or a URL, and bring its tables up to date. `writing` may create it."""
    url = _url(place)
    label = url.database or "" if url.drivername == "sqlite" else url.render_as_string()
    if url.drivername == "sqlite":
        _check_path(Path(label), writing)
    db = Database(_engine(url), label)
    try:
        with db.engine.connect() as connection:
            current = schema.is_current(connection, label)
        if writing or not current:
            with db.engine.connect() as connection:
                _prepare(connection)
            with db.engine.execution_options(writing=True).begin() as connection:
                if not schema.is_current(connection, label):
                    schema.upgrade(connection)
    except (exc.DBAPIError, sqlite3.Error) as error:
        db.close()
        raise BadInput(f"Cannot use {label} as the database: {_why(error)}.") from None
    return db


def empty_database() -> Database:
    """What stands in for a database that has yet to be made."""
    engine = sqlalchemy.create_engine(
        "sqlite://", poolclass=sqlalchemy.StaticPool, connect_args={"check_same_thread": False}
    )
    with engine.begin() as connection:
        schema.upgrade(connection)
    return Database(engine, "an empty database")


def _url(place: str) -> URL:
    if "://" not in place:
        return URL.create("sqlite", database=os.path.expanduser(place))  # noqa: PTH111
    with contextlib.suppress(exc.ArgumentError, ValueError):
        url = sqlalchemy.make_url(place)
        if url.drivername == "sqlite" and url.database:
            return url
    raise BadInput("--db takes the path of a file, or a URL that starts with sqlite:///.")


def _check_path(path: Path, writing: bool) -> None:
    try:
        if path.is_dir():
            raise BadInput(f"--db names a folder. Name a file, such as {path / 'arena.db'}.")
        if not writing and not path.exists():
            raise BadInput(f"There is no database at {path}. `arena tournament run` makes one.")
        if not path.parent.is_dir():
            raise BadInput(f"Cannot make {path}: there is no folder {path.parent}. Create it.")
        if writing and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise BadInput(
                f"{path} cannot be written. Change its permissions, or use another --db."
            )
    except OSError as error:
        raise BadInput(f"Cannot use {path} as the database: {error.strerror}.") from None


def _engine(url: URL) -> Engine:
    engine = sqlalchemy.create_engine(
        url,
        poolclass=sqlalchemy.QueuePool,
        max_overflow=-1,
        connect_args={"timeout": 10, "isolation_level": None, "check_same_thread": False},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if connection.get_execution_options().get("writing"):
            _patiently(connection, "BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("BEGIN")

    return engine


def _prepare(connection: Connection) -> None:
    _patiently(connection, "PRAGMA journal_mode = WAL")


def _patiently(connection: Connection, statement: str) -> None:
    """Run a statement that needs SQLite's write lock."""
    raw: Any = connection.connection.driver_connection
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    raw.execute(f"PRAGMA busy_timeout = {_SPELL_SECONDS * 1000:.0f}")
    try:
        while True:
            try:
                raw.execute(statement).fetchall()
                return
            except sqlite3.DatabaseError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise exc.OperationalError(statement, None, error) from None
                time.sleep(0.01)
    finally:
        raw.execute("PRAGMA busy_timeout = 10000")


def _why(error: Exception) -> str:
    reason = one_line(str(getattr(error, "orig", error)))
    for words, advice in (
        ("not a database", "it is not an arena database. Choose another with --db"),
        ("disk is full", "the disk is full. Free some space; all that was stored is safe"),
        ("disk I/O", f"{reason}. Is the disk full? All that was stored is safe"),
        ("readonly", "it, or its folder, is read-only. Change that, or use another --db"),
        ("unable to open", "it cannot be opened. Check the permissions of it and its folder"),
        ("malformed", "it is damaged. Restore it from a copy, or use another --db"),
    ):
        if words in reason:
            return advice
    return reason
