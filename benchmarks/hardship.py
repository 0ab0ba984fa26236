"""Tournaments under hardship: python -m benchmarks.hardship [busy] [loaded] [killed] [broken]"""

import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.hardship import games_stored, outcome, wait_until
from tests.support import ROOT, Arena, write_bot

BURN = "end = time.thread_time() + {}\nwhile time.thread_time() < end: pass\n"
FIRST = "return view.legal_moves[0]"
# It keeps a core busy, and 64 MB on their way to the disk, for as long as its parent lives.
LOAD = """
import os, sys, tempfile
parent, block = os.getppid(), os.urandom(1 << 20)
with tempfile.TemporaryFile(dir=sys.argv[1]) as file:
    while os.getppid() == parent:
        file.seek(0)
        for _ in range(64):
            file.write(block)
        os.fsync(file.fileno())
        sum(range(1_000_000))
"""


def busy(arena):
    """Eight workers a core. Half the limit in CPU time is safe; twice the limit is not."""
    workers = 8 * os.cpu_count()
    half = [write_bot(arena.folder / f"half{n}.py", BURN.format(0.2) + FIRST) for n in range(4)]
    over = [
        write_bot(arena.folder / "computes.py", BURN.format(0.8) + FIRST),
        write_bot(arena.folder / "sleeps.py", "time.sleep(0.8)\n" + FIRST),
    ]
    flags = ("--move-time", "400ms", "--tokens", 1, "--games", 4, "--workers", workers)
    result = arena.json("tournament", "run", *half, *over, *flags, fresh=True)
    games = map(json.loads, outcome(arena)[1])
    moves, timeouts = {}, {}
    for game in games:
        for move in (move for each in game["rounds"] for move in each["moves"]):
            kind = game["seats"][move["seat"]].rstrip("0123456789")
            moves[kind] = moves.get(kind, 0) + 1
            timeouts[kind] = timeouts.get(kind, 0) + (move.get("forfeit") == "timeout")
    print(f"{workers} workers, {result['games']} games")
    for kind in moves:
        print(f"  {kind}: {timeouts[kind]} timeouts in {moves[kind]} turns")
    assert timeouts == {"half": 0, "computes": moves["computes"], "sleeps": moves["sleeps"]}


def loaded(arena):
    """20,000 games of honest bots, beside two programs a core that compute and write to disk."""
    command = [sys.executable, "-c", LOAD, arena.folder]
    load = [subprocess.Popen(command) for _ in range(2 * os.cpu_count())]
    try:
        flags = ("random", "cautious", "--games", 20_000, "--format", "json")
        result = json.loads(arena.start("tournament", "run", *flags).communicate()[0])
        average = os.getloadavg()[0]
    finally:
        for process in load:
            process.kill()
            process.wait()
    faults = sum(bool(json.loads(game)["faults"]) for game in outcome(arena)[1])
    print(f"{result['games']} games at a load of {average:.0f}: {faults} with a fault")
    assert (result["games"], faults) == (20_000, 0)


def killed(arena):
    """kill -9 at 20 random moments, of the arena alone or with all its workers, and resume."""
    flags = ("random", "cautious", "greedy", "--games", 12_000, "--tokens", 2, "--seed", "killed")
    arena("tournament", "run", *flags, "--db", "unbroken.db", fresh=True)
    rng, survivors, progress = random.Random(1), 0, []
    running = arena.start("tournament", "run", *flags)
    wait_until(lambda: games_stored(arena))
    for _ in range(20):
        if rng.random() < 0.75:  # the other kills come as it starts
            wait_until(lambda: games_stored(arena) > max(progress, default=0))
        time.sleep(rng.uniform(0, 0.3))
        assert running.poll() is None, "it finished before the twentieth kill"
        family = psutil.Process(running.pid).children(recursive=True)
        root = psutil.Process(running.pid)
        for process in [root, *rng.choice([[], root.children()])]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        running.communicate()
        alive = psutil.wait_procs(family, timeout=3)[1]
        survivors += sum(process.status() != psutil.STATUS_ZOMBIE for process in alive)
        progress.append(games_stored(arena))
        running = arena.start("tournament", "resume", 1)
    running.communicate()
    same = outcome(arena) == outcome(arena, "--db", "unbroken.db")
    print(f"games stored at each kill: {progress}\nsurvivors: {survivors}; same result: {same}")
    assert same and not survivors


def broken(arena):
    """30 bots, 10 of them broken, against the healthy 20 alone."""
    healthy, sick = arena.folder / "healthy", arena.folder / "sick"
    for number in range(20):
        write_bot(healthy / f"team{3 * number // 2:02}.py", top=f"# {number}")
    # With the waiting that each one's limit requires, in seconds: ten turns, each tried twice if
    # the bot is silent, or one start.
    ailments = {
        "start/syntax_error": 0,
        "start/missing_import": 0,
        "start/never_connects": 10,
        "time/spins": 10 * 1,
        "time/stops_itself": 20 * 3,
        "protocol/illegal_move": 0,
        "protocol/garbage": 0,
        "protocol/never_reads": 20 * 3,
        "death/exception": 0,
        "death/segfault": 0,
    }
    for number, name in enumerate(ailments):
        home = sick / f"team{3 * number + 2:02}"
        home.mkdir(parents=True)
        shutil.copy(ROOT / f"tests/zoo/{name}.py", home / "bot.py")
        shutil.copy(ROOT / "tests/zoo/raw.py", home)

    def timed(*folders):
        start = time.monotonic()
        flags = ("--games", 100, "--seed", "s", "--format", "json")
        result = json.loads(arena.start("tournament", "run", *folders, *flags).communicate()[0])
        return time.monotonic() - start, result

    (alone, clean), (mixed, result) = timed(healthy), timed(healthy, sick)
    waiting = sum(ailments.values())
    print(f"healthy 20: {alone:.0f}s; all 30: {mixed:.0f}s; allowed: 2 x {alone:.0f}s + {waiting}s")
    assert len(result["withdrawn"]) == 10 and result["standings"] == clean["standings"]
    assert mixed <= 2 * alone + waiting


if __name__ == "__main__":
    for part in (busy, loaded, killed, broken):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(part.__doc__)
            with tempfile.TemporaryDirectory() as folder:
                part(Arena(Path(folder)))
