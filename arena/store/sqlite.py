"""SQLite: one file, in WAL mode."""

from __future__ import annotations

import contextlib
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, event

from arena.errors import BadInput, Failure, NoDatabase
from arena.store import formats
from arena.text import one_line
from arena.textfiles.private import make_private

_LOCK_WAIT_SECONDS = 600
# SQLite waits without looking at signals, so it is given short spells, and we retry between them.
_SPELL_SECONDS = 0.25
_ROWS = 50  # to a statement
_OPTIONS: dict[str, Any] = {"timeout": 10, "isolation_level": None, "check_same_thread": False}
_ADVICE = {
    "not a database": "it is not an arena database. Choose another with --db",
    "disk is full": "the disk is full. Free some space; all that was stored is safe",
    "disk I/O": "disk I/O error. Is the disk full? All that was stored is safe",
    "readonly": "it, or its folder, is read-only. Change that, or use another --db",
    "unable to open": "it cannot be opened. Run this as its owner, or check its permissions",
    "malformed": "it is damaged. Restore it from a copy, or use another --db",
    "is locked": "another process keeps it locked. Stop that process, and try again",
}
_log = logging.getLogger(__name__)


class Sqlite:
    def __init__(self, engine: Engine, label: str) -> None:
        self.engine, self.label = engine, label
        self.location = str(Path(label).absolute())
        self._opened: tuple[int, int] | None = None
        event.listen(engine, "connect", self._configure)
        event.listen(engine, "begin", _begin)

    @staticmethod
    def at(url: URL, writing: bool) -> Sqlite:
        label = url.database or ""
        _check_path(Path(label), writing)
        if writing:  # SQLite would let everyone read it. Its side files take this one's mode.
            with contextlib.suppress(OSError):
                Path(label).resolve().touch(0o600, exist_ok=False)
        writable = [os.access(each, os.W_OK) for each in (label, Path(label).resolve().parent)]
        if not writing and not all(writable):
            return _ReadOnly(label)
        engine = sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.QueuePool, max_overflow=-1, connect_args=_OPTIONS
        )
        return Sqlite(engine, label)

    @staticmethod
    def in_memory() -> Sqlite:
        engine = sqlalchemy.create_engine(
            "sqlite://", poolclass=sqlalchemy.StaticPool, connect_args=_OPTIONS
        )
        backend = Sqlite(engine, "an empty database")
        event.remove(engine, "begin", _begin)  # all its readers share the one connection
        return backend

    def prepare(self) -> None:
        """Make it fit to be written."""
        with self.engine.connect() as connection:
            (mode,) = _patiently(connection, "PRAGMA journal_mode = WAL")
        if mode not in (("wal",), ("memory",)):
            _log.warning(
                "SQLite refuses to keep a write-ahead log for %s. So a command that reads it may "
                "stop one that writes. Put it on a local disk, with --db.",
                self.location,
            )

    def keep_private(self) -> None:
        """Earlier releases left it readable to all, and so does a copy or a backup."""
        for suffix in ("", "-wal", "-shm", "-journal"):
            make_private(Path(f"{Path(self.location).resolve()}{suffix}"))

    @contextlib.contextmanager
    def in_place(self) -> Iterator[None]:
        """Round a transaction. SQLite goes on without a word in a file that has been deleted."""
        self._check_in_place()
        yield
        self._check_in_place()

    def _check_in_place(self) -> None:
        if self._opened and self._opened != _identity(self.location):
            raise Failure(
                f"{self.location} was deleted, moved or replaced while it was in use. "
                "Put it back, or restore a backup, and start again."
            )

    def _configure(self, connection: sqlite3.Connection, _: object) -> None:
        self._opened = self._opened or _identity(self.location)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")

    def reading(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def why(self, error: BaseException) -> str:
        reason = one_line(str(error))
        return next((advice for words, advice in _ADVICE.items() if words in reason), reason)


class _ReadOnly(Sqlite):
    """A reader needs two files beside the database, which exist only while a writer has it open.

    Where it cannot make them, it reads without locks, and checks that nothing changed meanwhile.
    """

    def __init__(self, label: str) -> None:
        self._path = Path(label).resolve()
        engine = sqlalchemy.create_engine(
            "sqlite://", creator=self._connect, poolclass=sqlalchemy.NullPool
        )
        super().__init__(engine, label)

    def prepare(self) -> None:
        """It is in an earlier format, so a private copy is brought up to date, and read."""
        self._folder = tempfile.TemporaryDirectory(prefix="arena-")
        copy = Path(self._folder.name, "arena.db")
        engine = sqlalchemy.create_engine(f"sqlite:///{copy}", poolclass=sqlalchemy.NullPool)
        with contextlib.closing(self._connect()) as old, engine.begin() as connection:
            old.backup(connection.connection.driver_connection)  # type: ignore[arg-type]
            formats.upgrade(connection)
        self._path = copy

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        locked, before = self._has_log(), self._path.stat().st_mtime_ns
        yield
        if not locked and self._path.stat().st_mtime_ns != before:
            raise Failure(f"{self.label} changed while it was read. Try again.")

    def _has_log(self) -> bool:
        return Path(f"{self._path}-wal").exists()

    def _connect(self) -> sqlite3.Connection:
        mode = "mode=ro" if self._has_log() else "immutable=1"
        uri = f"{self._path.as_uri()}?{mode}"
        connection: sqlite3.Connection = sqlite3.connect(uri, uri=True, **_OPTIONS)
        return connection


def _check_path(path: Path, writing: bool) -> None:
    try:
        if path.is_dir():
            raise BadInput(f"--db names a folder. Name a file, such as {path / 'arena.db'}.")
        if not writing and not path.exists():
            raise NoDatabase(path.absolute())
        if not path.parent.is_dir():
            raise BadInput(f"Cannot make {path}: there is no folder {path.parent}. Create it.")
        if writing and not os.access(path.resolve().parent, os.W_OK):
            raise BadInput(f"The folder of {path} is read-only. Change that, or use another --db.")
        if writing and path.exists() and not os.access(path, os.W_OK):
            raise BadInput(
                f"{path} cannot be written. Change its permissions, or use another --db."
            )
    except OSError as error:
        raise BadInput(f"Cannot use {path} as the database: {error.strerror}.") from None


def _identity(file: str) -> tuple[int, int] | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def insert_many(
    connection: Connection, table: str, columns: Sequence[str], rows: Sequence[Any]
) -> None:
    """Many rows to a statement, in only two sizes, so that each is prepared once."""
    quote, whole = connection.dialect.identifier_preparer.quote, len(rows) - len(rows) % _ROWS
    head = f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) VALUES "
    marks = f"({', '.join('?' * len(columns))})"
    joined = [tuple(chain(*rows[start : start + _ROWS])) for start in range(0, whole, _ROWS)]
    for size, values in ((_ROWS, joined), (1, list(rows[whole:]))):
        if values:
            sql = head + ", ".join([marks] * size)
            connection.exec_driver_sql(sql, values, execution_options={"textless": True})


def _begin(connection: Connection) -> None:
    if connection.get_execution_options().get("writing"):
        _patiently(connection, "BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")


def _patiently(connection: Connection, statement: str) -> list[Any]:
    """The rows of a statement that needs SQLite's write lock."""
    raw: Any = connection.connection.driver_connection
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    raw.execute(f"PRAGMA busy_timeout = {_SPELL_SECONDS * 1000:.0f}")
    try:
        while True:
            try:
                return list(raw.execute(statement))
            except sqlite3.DatabaseError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
    finally:
        raw.execute("PRAGMA busy_timeout = 10000")
