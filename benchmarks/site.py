"""Pages with a million games stored, against ten thousand: python -m benchmarks.site

A thousand games are played. The rest are copies of them, made by bulk SQL and rated as usual.
Half of each database is one tournament, and the other half is five, or fifty-one.
"""

import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from fastapi.testclient import TestClient

from arena.store.database import open_database
from arena.web.app import create_app
from tests.support import Arena, write_bot
from tests.web.growth import paths, repeat_tournament

SIZES = {"small.db": [1] * 4 + [5], "large.db": [9] + [10] * 49 + [500]}
TRIES = 15
FLAKY = """
if self.rng.random() < 0.002:
    raise ValueError
return self.rng.choice(view.legal_moves)
"""


def jobs_on(arena, name, copies):
    shutil.copy(arena.folder / "arena.db", arena.folder / name)
    db = open_database(str(arena.folder / name), writing=True)
    for times in copies:
        last = repeat_tournament(db, 1, times)
    print(f"{name}: {last.game_ids[-1]:,} games in {last.id} tournaments", flush=True)
    client = TestClient(create_app(db))

    def fetch(path):
        client.get(path).raise_for_status()

    pages = {what: partial(fetch, path) for what, path in paths(last, "flaky", "greedy").items()}
    # In this process, or a second of imports would hide any difference.
    return {"arena ratings": partial(arena, "ratings", "--db", name), **pages}


def cpu_ms(job):
    started = time.process_time()
    job()
    return 1000 * (time.process_time() - started)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(Path(folder))
        field = ["random", "cautious", "greedy", "counting"]
        field.append(write_bot(arena.folder / "flaky.py", FLAKY))
        arena("tournament", "run", *field, "--games", 100, "--seed", "site", fresh=True)
        small, large = (jobs_on(arena, name, copies) for name, copies in SIZES.items())
        print(f"{'Median CPU ms':28}{'10,000':>10}{'1,000,000':>11}{'Ratio':>7}")
        ratios = []
        for what in small:
            tries = [(cpu_ms(small[what]), cpu_ms(large[what])) for _ in range(TRIES)]
            few, many = map(statistics.median, zip(*tries, strict=True))
            ratios.append(many / few)
            print(f"{what:28}{few:10.1f}{many:11.1f}{many / few:7.2f}", flush=True)
        assert max(ratios) <= 2
