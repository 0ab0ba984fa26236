"""Keeps what this release stores and prints, for all later ones to be tested against.

    python -m tests.released.record NUMBER

Run it once for a release, with `buf` on PATH, after putting its bots in tests/released/NUMBER/bots.
"""

import contextlib
import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.intake.find import find_bot, find_field
from arena.model import Settings
from arena.store import competition, owners
from arena.store.database import open_database
from arena.tournament import run
from arena.tournament.workers.local import local_workers
from arena_sdk.rules import Rules
from tests.released.surface import surface
from tests.support import ROOT, Arena, write_bot

CONFIG = """\
bots = ["bots/sdk_bot", "bots/wire_bot", "flawed.py", "stillborn.py", "greedy"]
players = 3
edition = "2019"
tokens = 2
games = 3
seed = "released"
sandbox = "off"
name = "Three seats"
"""
READINGS = [
    "tournament list",
    "tournament show 1",
    "tournament show 2",
    "ratings",
    "games --tournament 1",
    "games --faults",
    "replay 1",
    "bot list",
    "bot logs flawed",
    "token list",
]


class Stop(Exception):
    pass


def stop_halfway(games, _):
    if games:
        raise Stop


def leave_unfinished(arena):
    """Tournament 2, an owner with a token, and an upload."""
    db = open_database(str(arena.folder / "arena.db"), writing=True)
    bots = find_field([str(arena.folder / "bots/sdk_bot"), "cautious"], {})
    with contextlib.closing(db), local_workers(1) as workers:
        number = run.create(db, bots, Settings(Rules(tokens=2), games=60), workers, seed="half")
        with contextlib.suppress(Stop):
            run.play(db, number, workers, stop_halfway)
        with db.write() as session:
            token = owners.issue(session, "Team Ä")
            upload = find_bot(str(write_bot(arena.folder / "uploaded.py")), {})
            competition.place(session, owners.holder(session, token), upload, 1)
    return token


def record(kept, arena):
    image = kept / "bots/wire_bot/protocol.binpb"
    subprocess.run(
        ["buf", "build", "--exclude-source-info", "-o", image, ROOT / "proto"], check=True
    )
    shutil.copytree(kept / "bots", arena.folder / "bots")
    play = "print('thinking')\nassert self.rng.random() > 0.1\nreturn view.legal_moves[0]"
    write_bot(arena.folder / "flawed.py", play)
    write_bot(arena.folder / "stillborn.py", top="sys.exit('no luck')")
    (arena.folder / "config.toml").write_text(CONFIG)
    arena("tournament", "run", "--config", "config.toml", fresh=True)
    token = leave_unfinished(arena)
    printed = {words: arena.json(*words.split()) for words in READINGS}
    with contextlib.closing(sqlite3.connect(arena.folder / "arena.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(arena.folder / "copy.db")])
    resumed = arena.json("tournament", "resume", 2, fresh=True)["standings"]
    expected = {"token": token, "printed": printed, "resumed": resumed}
    for name, data in {
        "arena.db": (arena.folder / "copy.db").read_bytes(),
        "export.jsonl": arena("tournament", "export", 1).stdout.encode(),
        "expected.json": json.dumps(expected).encode(),
    }.items():
        (kept / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))
    (kept / "config.toml").write_text(CONFIG)
    (kept / "surface.txt").write_text("\n".join(sorted(surface())) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        record(Path(__file__).with_name(sys.argv[1]), Arena(Path(folder)))
