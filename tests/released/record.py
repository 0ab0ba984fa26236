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
ROSTER = """\
Student,ID,SIS User ID,Section,Bot (77)
    Points Possible,,,,20
"Lovelace, Ada",101,s1,A,
"Ng, Wei",102,s2,A,
"Turing, Alan",103,s3,B,
"Hopper, Grace",104,s4,B,EX
"""
READINGS = [
    "tournament list",
    "tournament show 1",
    "tournament show 2",
    "ratings --players 3",
    "ratings --players 2",
    "games --tournament 1",
    "games --faults",
    "replay 1",
    "bot list",
    "bot logs flawed",
    "token list",
    *(f"tournament show {number}" for number in range(3, 8)),
    "ratings --tournament 3 --tournament 4",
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
        number = run.create(
            db, bots, Settings(rules=Rules(tokens=2), games=60), workers, seed="half"
        )
        with contextlib.suppress(Stop):
            run.play(db, number, workers, stop_halfway)
        with db.write() as session:
            token = owners.issue(session, "Team Ä")
            upload = find_bot(str(write_bot(arena.folder / "uploaded.py")), {})
            competition.place(session, owners.holder(session, token), upload, 1)
    return token


def run_a_course(arena):
    """A corrected series (3 and 4), a trial (5), a grading (6) and an anonymous tournament (7)."""
    quick = ("--tokens", 2, "--games", 20)
    arena("tournament", "run", "bots/sdk_bot,care=0.9", "cautious", "greedy", "random", *quick)
    arena("tournament", "disqualify", 3, "random", "--reason", "It came too late.")
    arena("tournament", "extend", 3, "bots/stdio_bot")
    arena("tournament", "run", "greedy", "random", "--unrated", *quick)
    write_bot(arena.folder / "class/lovelaceada_101_50001_bot.py", "return view.legal_moves[0]")
    write_bot(arena.folder / "class/ngwei_102_50002_bot.py", top="import wei_ng_helpers")
    write_bot(arena.folder / "class/turingalan_LATE_103_50003_bot.py")
    (arena.folder / "roster.csv").write_text(ROSTER)
    against = ("--against", "random=0.1", "--max-games", 80)
    arena("grade", "class", "--roster", "roster.csv", *against, *quick)
    arena("tournament", "run", "class", "greedy", "--anonymous", *quick)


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
    run_a_course(arena)
    printed = {words: arena.json(*words.split()) for words in READINGS}
    grades = arena("tournament", "show", 6, "--format", "csv").stdout
    with contextlib.closing(sqlite3.connect(arena.folder / "arena.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(arena.folder / "copy.db")])
    resumed = arena.json("tournament", "resume", 2, fresh=True)["standings"]
    expected = {"token": token, "printed": printed, "resumed": resumed, "grades": grades}
    for name, data in {
        "arena.db": (arena.folder / "copy.db").read_bytes(),
        "export.jsonl": arena("tournament", "export", 1).stdout.encode(),
        "extension.jsonl": arena("tournament", "export", 4).stdout.encode(),
        "anonymous.jsonl": arena("tournament", "export", 7).stdout.encode(),
        "expected.json": json.dumps(expected).encode(),
    }.items():
        (kept / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))
    (kept / "config.toml").write_text(CONFIG)
    (kept / "surface.txt").write_text("\n".join(sorted(surface())) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        record(Path(__file__).with_name(sys.argv[1]), Arena(Path(folder)))
