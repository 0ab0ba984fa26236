"""PostgreSQL, through psycopg."""

import contextlib
from collections.abc import Sequence
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, event, exc

from arena.errors import BadInput, Failure
from arena.text import one_line

_WRITER_LOCK = int.from_bytes(b"arena")
_SECRETS = ("password", "sslpassword")
# The URL may set each otherwise. Without keepalives, a cut cable is noticed after two hours.
_DEFAULTS = {
    "application_name": "loveletter-arena",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
# A writer must see all that the one before it stored, so its snapshot cannot predate the lock.
# The server's own keepalives free the lock of a writer whose machine has vanished.
_BEGIN_WRITING = f"""
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '10min';
    SET LOCAL tcp_keepalives_idle = 30;
    SET LOCAL tcp_keepalives_interval = 10;
    SELECT pg_advisory_xact_lock({_WRITER_LOCK})
"""
_BEGIN_READING = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
# A connection that fails has no SQLSTATE, only words.
_ADVICE = {
    "password": "Check the user and the password, in the URL, PGPASSWORD or ~/.pgpass",
    'role "': "Check the user in the URL",
    'relation "': "The arena's tables were dropped. Restore them from a backup",
    "does not exist": "Check its name, or make it with createdb",
    "permission denied": "Connect as the database's owner",
    "No space left": "Free some space on the server; all that was stored is safe",
    "lock timeout": "Another process has been writing for ten minutes. Stop it, and try again",
    "connection option": "Check what follows ? in the URL",
    "resolve host": "Check the host in the URL",
    "connection": "Is the server running, at that host and port? All that was stored is safe",
}


class Postgres:
    def __init__(self, url: URL) -> None:
        self.label = self.location = self.label_of(url)
        url = url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})
        try:
            self.engine = sqlalchemy.create_engine(
                url.update_query_dict({"client_encoding": "utf8"}),
                max_overflow=-1,
                pool_pre_ping=True,  # so that a restart of the server costs an idle arena nothing
                connect_args={"prepare_threshold": None},  # a pooler in between would lose them
            )
        except ImportError:
            raise Failure(
                "PostgreSQL needs the postgres extra: pip install 'loveletter-arena[postgres]'"
            ) from None
        except exc.ArgumentError:
            raise BadInput(f"Cannot read the hosts and ports in {self.label}.") from None
        event.listen(self.engine, "begin", _begin)

    @staticmethod
    def label_of(url: URL) -> str:
        query = {key: value for key, value in url.query.items() if key.lower() not in _SECRETS}
        bare = URL.create(
            url.drivername, url.username, None, url.host, url.port, url.database, query
        )
        return bare.render_as_string()

    @staticmethod
    def is_the_servers_doing(error: BaseException) -> bool:
        """A want of privileges or of a table, which psycopg files under programming errors."""
        return getattr(error, "sqlstate", None) in ("42501", "42P01")

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise BadInput(
                f"{self.label} is in {encoding}, which cannot hold every name. "
                "Make one with: createdb --encoding UTF8 --template template0"
            )

    def reading(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    in_place = reading

    def why(self, error: BaseException) -> str:
        first_line = str(error).strip().partition("\n")[0]
        reason = one_line(first_line.rpartition("failed: ")[2].removeprefix("FATAL:")).rstrip(".")
        for words, advice in _ADVICE.items():
            if words in first_line:
                return f"{reason}. {advice}"
        return reason


def insert_many(
    connection: Connection, table: str, columns: Sequence[str], rows: Sequence[Any]
) -> None:
    """With COPY, which needs no statement for each row."""
    quote = connection.dialect.identifier_preparer.quote
    statement = f"COPY {quote(table)} ({', '.join(map(quote, columns))}) FROM STDIN"
    raw: Any = connection.connection.driver_connection
    with raw.cursor() as cursor, cursor.copy(statement) as stream:
        for row in rows:
            stream.write_row(row)


def _begin(connection: Connection) -> None:
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql(_BEGIN_WRITING if writing else _BEGIN_READING)
