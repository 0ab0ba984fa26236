"""Ways to make a running tournament's life hard, for tests and for the benchmark."""

import contextlib
import json
import sqlite3
import time

import psutil


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def games_stored(arena):
    address = f"{(arena.folder / 'arena.db').as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
            return connection.execute("SELECT count(*) FROM game").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def outcome(arena, *flags):
    """Tournament 1's standings, and every game."""
    header, *games = arena("tournament", "export", 1, *flags).stdout.splitlines()
    return json.loads(header)["tournament"]["standings"], games


def stall(pid, seconds, bots_too, meanwhile=lambda: None):
    """Stop the arena's own processes, or its bots as well, as a closed laptop does."""
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    own, stopped = [family[0], *family[0].children()], []
    for process in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            if bots_too or process in own:
                process.suspend()
                stopped.append(process)
    time.sleep(seconds)
    meanwhile()
    for process in stopped:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()
    time.sleep(0.1)
