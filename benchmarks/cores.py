"""How busy the cores are kept, and what would limit more of them.

    python -m benchmarks.cores [busy] [serial] [--scale 1]

`busy` counts the whole machine's CPU time, so run it with nothing else going on. `serial` counts
only the command's own processes. The arena's first process is the one part that no further core
can help, so its share of the CPU time must be under a sixteenth for 16 cores to be kept busy.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import THINKS, busy_seconds
from tests.support import ARENA, write_bot

RANDOMLY = "return self.rng.choice(view.legal_moves)"
STARTING_SECONDS = 2
# The `arena` command, which also writes down the CPU time of the parts of its first process.
TIMED = """
import collections, json, time
from arena.cli.app import main
from arena.store.writer import Claim
from arena.tournament import run
spent = collections.Counter()
def timed(owner, name, part, clock):
    plain = getattr(owner, name)
    def call(*arguments):
        before = clock()
        plain(*arguments)
        spent[part] += clock() - before
        with open("spent.json", "w") as file:
            json.dump({**spent, "all": time.process_time()}, file)
    setattr(owner, name, call)
timed(Claim, "flush", "storing", time.thread_time)
timed(run, "finish", "rating", time.thread_time)
timed(run.UnitPlayer, "play", "playing", time.process_time)
main()
"""


def bots(folder, count, play=RANDOMLY):
    return [write_bot(folder / "bots" / f"bot{n}.py", play, f"# {n}") for n in range(count)]


def compare(folder, play, games):
    return ["compare", *bots(folder, 2, play), "--margin", 0, "--games", games]


def grade(folder, play, games):
    bots(folder, 10, play)
    a_student = games // 10
    return [
        "grade",
        "bots",
        "--against",
        "random=0.5",
        "--games",
        a_student,
        "--max-games",
        a_student,
    ]


def busy(scale):
    for command, pace, play, games in (
        (compare, "quick", RANDOMLY, 50_000),
        (compare, "1 ms", THINKS + RANDOMLY, 500),
        (grade, "quick", RANDOMLY, 50_000),
        (grade, "1 ms", THINKS + RANDOMLY, 1000),
    ):
        with tempfile.TemporaryDirectory() as folder:
            words = command(Path(folder), play, round(games * scale))
            marks = [(time.monotonic(), busy_seconds())]
            running = start(folder, *ARENA, *words)
            time.sleep(STARTING_SECONDS)
            marks.append((time.monotonic(), busy_seconds()))
            finish(running)
            end, cpu = time.monotonic(), busy_seconds()
        whole, later = ((cpu - used) / (end - since) / os.cpu_count() for since, used in marks)
        print(
            f"{command.__name__}, {pace} bots: {whole:.0%} busy for {end - marks[0][0]:.1f} s; "
            f"{later:.0%} after its first {STARTING_SECONDS} s",
            flush=True,
        )


def serial(scale):
    for name, field, games in (("the default bots", 0, 2000), ("two quick bots", 2, 20_000)):
        with tempfile.TemporaryDirectory() as folder:
            words = [
                "tournament",
                "run",
                *bots(Path(folder), field),
                "--games",
                round(games * scale),
            ]
            before = os.times()
            finish(start(folder, sys.executable, "-c", TIMED, *words))
            whole = sum(os.times()[2:4]) - sum(before[2:4])
            spent = json.loads(Path(folder, "spent.json").read_text())
        parts = {
            "dispatch": spent["playing"] - spent["storing"],
            "storing": spent["storing"],
            "rating": spent["rating"],
        }
        shares = ", ".join(f"{part} {seconds / whole:.1%}" for part, seconds in parts.items())
        print(
            f"{name}: {sum(parts.values()) / whole:.1%} of {whole:.1f} s of CPU is serial "
            f"({shares}), besides {spent['all'] - sum(parts.values()):.1f} s to start",
            flush=True,
        )


def start(folder, *words):
    words = [*map(str, words), "--seed", "benchmark", "--sandbox", "on"]
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def finish(running):
    errors = running.communicate()[1].decode()
    assert running.returncode == 0, errors


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["busy", "serial"])
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of games")
    options = parser.parse_args()
    for part in options.parts:
        {"busy": busy, "serial": serial}[part](options.scale)
