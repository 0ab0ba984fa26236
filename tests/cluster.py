"""A real Dask scheduler and stock workers, on loopback, for tests and benchmarks."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# It kills its group when standard input closes, which happens however the tests end.
_KEEPER = 'exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" 3<&- </dev/null'


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


class Node:
    """One `dask` process, with a working folder and a temporary folder of its own."""

    def __init__(self, folder, words, env):
        self.folder = folder
        folder.mkdir()
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", _KEEPER, "sh", sys.executable, "-m", "dask", *words, *_LOOPBACK],
                cwd=folder,
                env={**os.environ, "TMPDIR": str(folder), **dict(env)},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def says(self, pattern):
        def found():
            assert self.process.poll() is None, self.log
            return re.search(pattern, self.log)

        return until(found)

    def bot_processes(self):
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if os.getsid(child.pid) != self.process.pid:
                    found.append(child)
        return found

    def kill(self):
        if not self.process.stdin.closed:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
            self.process.wait()


class Cluster:
    """`env` reaches every process, and may hold Dask's settings."""

    def __init__(self, folder, protocol, env):
        self._folder, self._env = folder, dict(env)
        self._protocol = ["--protocol", protocol]
        self.workers = []
        words = ["scheduler", "--port", "0", "--scheduler-file", "scheduler.json", *self._protocol]
        self.scheduler = Node(folder / "scheduler", words, env)

    @property
    def address(self):
        def written():
            assert self.scheduler.process.poll() is None, self.scheduler.log
            with contextlib.suppress(OSError, ValueError):
                return json.loads((self.scheduler.folder / "scheduler.json").read_text())

        return until(written)["address"]

    def add_worker(self, env=()):
        """It joins a little later."""
        words = ["worker", self.address, "--nthreads", "1", "--no-nanny", *self._protocol]
        folder = self._folder / f"worker-{len(self.workers)}"
        self.workers.append(Node(folder, words, {**self._env, **dict(env)}))
        return self.workers[-1]


@contextlib.contextmanager
def running_cluster(workers=0, protocol="tcp", env=()):
    # Not in pytest's folder, whose path is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="dask-", ignore_cleanup_errors=True) as folder:
        cluster = Cluster(Path(folder), protocol, env)
        try:
            for worker in [cluster.add_worker() for _ in range(workers)]:
                worker.says("Registered to")
            yield cluster
        finally:
            for node in [*cluster.workers, cluster.scheduler]:
                node.kill()


@contextlib.contextmanager
def loopback_cluster(workers):
    """The address of a cluster that so many one-thread workers have joined."""
    with running_cluster(workers) as cluster:
        yield cluster.address
