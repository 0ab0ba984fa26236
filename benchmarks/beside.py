"""This commit beside an earlier one, turn about, as whole commands with the sandbox on.

    python -m benchmarks.beside COMMIT [--repeats 3] [--installed ARENA] [--pokerbots DIR] [CASE...]

It installs COMMIT from git history, unless `--installed` names its `arena` command. CPU time is
the whole machine's, so run it with nothing else going on. Both must play the same games.

The `limit` is the same games of the default bots, played by `play_games` on every core, with no
referee, clock, sandbox or database. With `--pokerbots`, the `pair` is also set beside that clone
of github.com/mitpokerbots/engine, which must have a `.venv` with eval7, in decisions a second.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support import ROOT, write_bot

STEPPING = """
import random
from arena_sdk.rules import Round, Rules
rng, rules = random.Random(0), Rules()
decks = [rng.sample(rules.deck, 16) for _ in range(1000)]
for deck in decks * 200:
    current = Round(rules, deck)
    while not current.over:
        current.play(rng.choice(current.view(current.turn).legal_moves))
"""


LIMIT = """
import itertools
from arena_sdk.testing import play_games
from example_bots import cautious_bot, counting_bot, greedy_bot, random_bot
bots = {
    "random": random_bot.Random,
    "cautious": cautious_bot.Cautious,
    "greedy": greedy_bot.Greedy,
    "counting": counting_bot.Counting,
}
for table in itertools.combinations(bots.items(), 2):
    play_games(dict(table), 2000, seed="benchmark", workers=None)
"""


@dataclass
class Run:
    wall: float
    cpu: float
    memory: int
    decisions: int = 0
    bytes_a_game: float = 0.0
    games: str = ""


def measure(folder, *words, weigh=False):
    """Weighing takes CPU time of its own, so a case is either timed or weighed."""

    def busy():
        times = psutil.cpu_times()
        return times.user + times.nice + times.system

    started, cpu, peak = time.perf_counter(), busy(), 0
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        running = subprocess.Popen(list(map(str, words)), cwd=folder, stdout=out, stderr=err)
        while weigh and running.poll() is None:
            peak = max(peak, weight(running.pid))
            time.sleep(0.1)
        assert running.wait() == 0, (folder / "err").read_text()
    return Run(time.perf_counter() - started, busy() - cpu, peak)


def weight(pid):
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total


def tournament(arena, folder, *words, weigh=False):
    flags = ("--seed", "benchmark", "--sandbox", "on", "--format", "json")
    run = measure(folder, arena, "tournament", "run", *words, *flags, weigh=weigh)
    result = json.loads((folder / "out").read_text())
    assert not result["withdrawn"]
    assert not any(any(row["faults"].values()) for row in result["standings"])
    run.decisions = result["decisions"]
    run.bytes_a_game = sum(f.stat().st_size for f in folder.glob("arena.db*")) / result["games"]
    with contextlib.closing(sqlite3.connect(folder / "arena.db")) as db:
        transcripts = db.execute("SELECT transcript FROM game ORDER BY id")
        run.games = hashlib.sha256(b"".join(row[0] for row in transcripts)).hexdigest()
    return run


def field(bots, *flags, top="", weigh=False):
    def case(arena, folder):
        paths = [write_bot(folder / f"bot{n:03}.py", top=f"{top}# {n}") for n in range(bots)]
        return tournament(arena, folder, *paths, *flags, weigh=weigh)

    return case


def pair(games, weigh=False):
    return lambda *where: tournament(*where, "random", "random", "--games", games, weigh=weigh)


def check(arena, folder):
    measure(folder, arena, "bot", "new", "starter")
    return measure(folder, arena, "bot", "check", "starter")


def python(code):
    return lambda arena, folder: measure(folder, arena.with_name("python"), "-c", code)


def pokerbots(clone):
    programs = clone / ".venv" / "bin"
    path = f"PATH={programs}{os.pathsep}{os.environ['PATH']}"
    run = measure(clone, "env", path, programs / "python", "engine.py")
    log = (clone / "gamelog.txt").read_text()
    run.decisions = len(re.findall(r"^\w+ (folds|calls|checks|bets|raises)", log, re.MULTILINE))
    return run


def near_the_limit(once, earlier, ours, repeats):
    cases = ((field(0, "--games", 2000), ours), (python(LIMIT), ours), (python(LIMIT), earlier))
    turns = [[once(*case) for case in cases] for _ in range(repeats)]
    now, then = (statistics.median(turn[0].wall / turn[n].wall for turn in turns) for n in (1, 2))
    arena, limit, earlier_limit = map(describe, zip(*turns, strict=True))
    return (
        f"{now:.2f} times the limit, and {then:.2f} times the earlier one. "
        f"The arena {arena}; the limit {limit}; the earlier limit {earlier_limit}"
    )


FOUR_SEATS = ("--players", 4, "--max-tables", 150, "--games", 20)
# Each is compared in time, or in memory if it is weighed.
BESIDE = {
    "default": tournament,
    "check": check,
    "24-bots": field(24, "--games", 60),
    "four-seats": field(24, *FOUR_SEATS),
    "default-memory": field(0, weigh=True),
    "four-seats-memory": field(24, *FOUR_SEATS, weigh=True),
    "30-bots-memory": field(30, "--games", 60, weigh=True),
    "pair": pair(60_000),
    "round": python(STEPPING),
}
ALONE = {
    "heavy": field(12, "--total-memory", "1500MB", top="BALLAST = b'x' * (150 << 20)", weigh=True),
    "pair-memory": pair(10_000, weigh=True),
    "pair-memory-tenfold": pair(100_000, weigh=True),
    "100-bots": field(100, "--games", 60),
}


def install(commit, folder):
    source = folder / "source"
    subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
    subprocess.run(["git", "-C", source, "checkout", "--quiet", commit], check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "-c", source / "constraints.txt", source]
    subprocess.run(pip, check=True)
    return folder / "venv/bin/arena"


def describe(runs):
    wall, cpu = (statistics.median(getattr(run, key) for run in runs) for key in ("wall", "cpu"))
    last = runs[-1]
    if last.memory:
        peak = max(run.memory for run in runs) >> 20
        return f"{peak} MB, {last.bytes_a_game:.0f} bytes a game, {wall:.1f} s"
    each = f", {1e6 * cpu / last.decisions:.1f} µs a decision" if last.decisions else ""
    return f"{wall:.2f} s ({cpu:.1f} s of CPU{each})"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("commit")
    parser.add_argument("cases", nargs="*", default=["limit", *BESIDE, *ALONE])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--installed", type=Path)
    parser.add_argument("--pokerbots", type=Path)
    arguments = parser.parse_intermixed_args()
    ours = Path(sys.executable).with_name("arena")
    subprocess.run([ours, "--version"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        earlier = arguments.installed or install(arguments.commit, Path(scratch))

        def once(case, arena):
            return case(arena, Path(tempfile.mkdtemp(dir=scratch)))

        for name in arguments.cases:
            if name == "limit":
                print(
                    f"{name}: {near_the_limit(once, earlier, ours, arguments.repeats)}", flush=True
                )
                continue
            if name in ALONE:
                print(f"{name}: {describe([once(ALONE[name], ours)])}", flush=True)
                continue
            case = BESIDE[name]
            pairs, speedups = [], []
            for _ in range(arguments.repeats):
                pairs.append((once(case, earlier), run := once(case, ours)))
                if name == "pair" and arguments.pokerbots:
                    peer = pokerbots(arguments.pokerbots.absolute())
                    speedups.append(run.decisions / run.wall / (peer.decisions / peer.wall))
            assert all(old.games == new.games for old, new in pairs), "the games differ"
            ratio = statistics.median(
                old.memory / new.memory if new.memory else old.wall / new.wall for old, new in pairs
            )
            old, new = map(describe, zip(*pairs, strict=True))
            print(f"{name}: {ratio:.2f} times better. Then {old}; now {new}", flush=True)
            if speedups:
                print(f"{name}: {statistics.median(speedups):.1f} times as fast as Pokerbots")


if __name__ == "__main__":
    main()
