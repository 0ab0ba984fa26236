"""Opens a database, and hands out transactions."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy
from sqlalchemy import URL, event, exc
from sqlmodel import Session

from arena.errors import BadInput, Failure, NoDatabase
from arena.store import formats
from arena.store.postgres import Postgres
from arena.store.sqlite import Sqlite

_POSTGRES = ("postgresql", "postgres", "postgresql+psycopg")
_MEANT_FOR_POSTGRES = re.compile(r"^postgres(ql)?:|\bpassword\s*=")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


Backend = Sqlite | Postgres
"""A transaction of its `engine` with the execution option `writing` excludes all other such."""


class Database:
    """Any number of processes may share one. Writers take turns; readers block nobody.

    `label` names it as the user did, and `location` in full. Neither holds a password. It is `new`
    if opening it made it, and `local` if no other machine can use it.
    """

    def __init__(self, backend: Backend) -> None:
        self.engine, self.label, self.location = backend.engine, backend.label, backend.location
        self.new, self.local = False, isinstance(backend, Sqlite)
        self._backend = backend
        event.listen(self.engine, "before_cursor_execute", _with_storable_text, retval=True)

    @contextlib.contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view of the database."""
        with self._backend.reading(), self._session("read", writing=False) as session:
            yield session

    @contextlib.contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction, with no other writer until it ends."""
        with self._session("write to", writing=True) as session:
            session.connection()  # takes the lock now, not at the first statement
            yield session
            session.commit()

    def close(self) -> None:
        self.engine.dispose()

    @contextlib.contextmanager
    def _session(self, verb: str, writing: bool) -> Iterator[Session]:
        engine = self.engine.execution_options(writing=writing)
        driver: Any = engine.dialect.dbapi
        try:
            with self._backend.in_place(), Session(engine, expire_on_commit=False) as session:
                yield session
        except (exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            mistake = isinstance(cause, driver.IntegrityError | driver.ProgrammingError)
            if mistake and not Postgres.is_the_servers_doing(cause):
                raise  # our own, which a traceback helps to mend
            raise Failure(f"Cannot {verb} {self.label}: {self._backend.why(cause)}.") from None


def open_database(place: str, *, writing: bool) -> Database:
    """Open a path or a URL, and bring its tables up to date.

    Where there is none, `writing` makes one. Otherwise that raises `NoDatabase`.
    """
    url = _url(place)
    backend = Postgres(url) if url.drivername in _POSTGRES else Sqlite.at(url, writing)
    db = Database(backend)
    driver: Any = db.engine.dialect.dbapi
    with contextlib.ExitStack() as on_error:
        on_error.callback(db.close)
        try:
            with backend.engine.connect() as connection:
                db.new = formats.is_blank(connection)
            if db.new and not writing:
                raise NoDatabase(db.location)
            _bring_up_to_date(backend, writing)
            if isinstance(backend, Sqlite):  # only now is it known to be ours
                backend.keep_private()
        except (exc.DBAPIError, driver.Error) as error:
            why = backend.why(getattr(error, "orig", error))
            raise BadInput(f"Cannot use {db.label} as the database: {why}.") from None
        on_error.pop_all()
    return db


def empty_database() -> Database:
    """What stands in for a database that has yet to be made."""
    db = Database(Sqlite.in_memory())
    with db.engine.begin() as connection:
        formats.upgrade(connection)
    return db


def without_password(place: str) -> str:
    """`place` as it may be shown, and typed again."""
    url = _url(place)
    return Postgres.label_of(url) if url.drivername in _POSTGRES else place


def _bring_up_to_date(backend: Backend, writing: bool) -> None:
    def is_current() -> bool:
        with backend.engine.connect() as connection:
            return formats.is_current(connection, backend.label)

    if not is_current() or writing:
        backend.prepare()
    if not is_current():
        with backend.engine.execution_options(writing=True).begin() as connection:
            formats.upgrade(connection)  # which does nothing, if another process was quicker


def _url(place: str) -> URL:
    """No error repeats `place`: in a URL that cannot be read, any part may be the password."""
    if "://" not in place and not _MEANT_FOR_POSTGRES.search(place):
        return URL.create("sqlite", database=os.path.expanduser(place))  # noqa: PTH111
    with contextlib.suppress(exc.ArgumentError, ValueError):
        url = sqlalchemy.make_url(place)
        if url.drivername == "sqlite" and url.database:
            return url
        if url.drivername in _POSTGRES and place.count("@") > 1:
            raise BadInput("--db has more than one @. In a user name or password, write it as %40.")
        if url.drivername in _POSTGRES and not _UNSTORABLE.search(place):
            return url
    raise BadInput(
        "--db takes the path of a file, or a URL such as postgresql://USER@HOST:PORT/DATABASE."
    )


def _with_storable_text(
    connection: object, cursor: object, statement: str, values: Any, context: Any, many: bool
) -> tuple[str, Any]:
    """PostgreSQL raises at a NUL, and both at a lone surrogate, even in a name that is looked up.

    They are spelled out as `arena.text.printable` does it, so both kinds hold the same text.
    """
    if context is not None and context.execution_options.get("textless"):
        return statement, values
    return statement, _storable(values)


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub(lambda found: ascii(found[0])[1:-1], value)
    if isinstance(value, dict):
        return {key: _storable(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_storable, value))
    return value
