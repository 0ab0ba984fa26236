"""How often luck decides a grade, and what grading costs: python -m benchmarks.grading

With `luck` or `speed`, it measures only that.

Luck is measured on 5,000 simulated students for each case: at the threshold, and 5 points above
and below it, for several thresholds and numbers of players.
"""

import contextlib
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from arena.builtins.bots import built_in
from arena.grading.marking import Marking
from arena.grading.stages import stages
from arena.grading.verdicts import judge
from arena.model import Settings
from tests.support import Arena

RUNS = 5000
STUDENTS = 100


def graded(rng, truth, threshold, players=2):
    """The result of a student who wins each game with the chance `truth`."""
    wins = range(players + 1)
    chances = [math.comb(players, k) * truth**k * (1 - truth) ** (players - k) for k in wins]
    scores = Counter()
    for deals in stages(Settings().games, Marking().max_games // players, players):
        scores.update(rng.choices([k / players for k in wins], chances, k=len(deals)))
        if (result := judge(scores, threshold, players)).passed is not None:
            break
    return result


def luck():
    rng = random.Random(0)
    for threshold, players in ((0.5, 2), (0.9, 2), (0.7, 2), (0.25, 4), (0.5, 6)):
        for edge in (0.05, -0.05, 0):
            runs = [graded(rng, threshold + edge, threshold, players) for _ in range(RUNS)]
            passed = Counter(run.passed for run in runs)
            print(
                f"{players} players, {threshold + edge:.0%} for {threshold:.0%}: "
                f"passed {passed[True] / RUNS:.2%}, failed {passed[False] / RUNS:.2%}, "
                f"too close {passed[None] / RUNS:.2%}, "
                f"{sum(run.games for run in runs) / RUNS:,.0f} games on average"
            )
            assert passed[edge > 0] >= 0.99 * RUNS if edge else passed[False] <= 0.025 * RUNS


def timed(arena, *words):
    """The command's JSON, its seconds, and the CPU seconds of all its processes, as last seen."""
    start, used = time.monotonic(), {}
    with arena.start(*words, "--format", "json") as command:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                printed, errors = command.communicate(timeout=0.5)
                break
            root = psutil.Process(command.pid)
            for process in (root, *root.children(recursive=True)):
                with contextlib.suppress(psutil.NoSuchProcess):
                    used[process] = sum(process.cpu_times()[:2])
    assert command.returncode == 0, errors
    return json.loads(printed), time.monotonic() - start, sum(used.values())


def speed():
    quick = [*built_in("cautious").files.values(), *built_in("greedy").files.values()]
    against = ["--against=random=0.7", "--against=cautious=0.4", "--against=greedy=0.4"]
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(Path(folder))
        (arena.folder / "class").mkdir()
        for number in range(STUDENTS):
            source = quick[number % 2] + b"# %d\n" % number
            (arena.folder / f"class/s{number}_{number + 1}_{9000 + number}_bot.py").write_bytes(
                source
            )
        grades, *grading = timed(arena, "grade", "class", *against)
        print(f"Grading: {grades['games']:,} games, {grading[0]:.0f} s, {grading[1]:.0f} s of CPU")
        games = 2 * round(grades["games"] / Settings().max_tables / 2)
        played, *playing = timed(arena, "tournament", "run", "class", "--games", games)
        print(
            f"Tournament: {played['games']:,} games, {playing[0]:.0f} s, {playing[1]:.0f} s of CPU"
        )
    print(f"Ratio: {grading[0] / playing[0]:.2f}, and {grading[1] / playing[1]:.2f} by CPU")
    assert grading[0] <= 2 * playing[0]


if __name__ == "__main__":
    for name in sys.argv[1:] or ("luck", "speed"):
        {"luck": luck, "speed": speed}[name]()
