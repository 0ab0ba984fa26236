"""A PostgreSQL server of the tests' own, on a loopback port.

To use it in a test file: `from tests.postgres import postgres  # noqa: F401`, and then
`postgres.new_database()` gives the URL of an empty database.
"""

import atexit
import contextlib
import functools
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support import need

USER, PASSWORD = "arena", "open-sesame"
# It stops the server when standard input closes, which happens however the tests end.
_KEEPER = 'exec 3<&0; "$@" & server=$!; (read _ <&3; kill -QUIT $server) & wait $server'


@contextlib.contextmanager
def reserved_port():
    """A loopback port that refuses connections, and that nobody else can take."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if found:
        return found[-1].parent
    if shutil.which("pg_config"):
        return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    return Path("/usr/lib/postgresql/bin")


class Server:
    def __init__(self, programs, folder):
        self.programs, self._folder = programs, folder
        self._numbers = itertools.count(1)
        self._as_user = []
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
            ids = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}"]
            self._as_user = ["setpriv", *ids, "--clear-groups"]
        flags = ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-locale"]
        subprocess.run(
            [*self._as_user, programs / "initdb", "-D", "data", "-U", USER, "--no-sync", *flags],
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        with reserved_port() as self.port:
            pass

    def url(self, database, user=USER, password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"arena_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        return self.url(name)

    def execute(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        import psycopg

        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"]
        command = [self.programs / "postgres", "-D", "data", "-p", str(self.port)]
        with (self._folder / "log").open("a") as log:
            self._keeper = subprocess.Popen(
                [*self._as_user, "sh", "-c", _KEEPER, "sh", *command]
                + [f"--{setting}" for setting in settings],
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        while self._keeper.poll() is None:
            with contextlib.suppress(psycopg.OperationalError):
                self.execute("SELECT 1")
                return
            time.sleep(0.05)
        raise RuntimeError((self._folder / "log").read_text())

    def stop(self):
        """At once, as in a crash."""
        self._keeper.stdin.close()
        self._keeper.wait()


@contextlib.contextmanager
def running_server():
    programs = _programs()
    need(str(programs / "initdb"), "apt-get install postgresql")
    # Not in pytest's folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="arena-postgres-", dir="/tmp") as folder:
        server = Server(programs, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@functools.cache
def _shared_server():
    # Each file that imports the fixture has its own copy of it, and they share this.
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(running_server())


@pytest.fixture(scope="session")
def postgres():
    return _shared_server()
