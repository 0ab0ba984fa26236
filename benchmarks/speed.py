"""Decisions a second, and the ratios that we hold ourselves to.

    python -m benchmarks.speed [--repeats 3] [--scale 1] [CASE...]

Cases take turns, so that a machine whose speed drifts slows them all alike. CPU time is the whole
machine's, since it must count bots and cluster workers: run this with nothing else going on.
"""

import argparse
import contextlib
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer, Game
from tests.cluster import loopback_cluster
from tests.support import ARENA, ROOT, Arena, write_bot

PAIR = ("random", "random")
THINKS = "end = time.thread_time() + 0.001\nwhile time.thread_time() < end: pass\n"


@dataclass
class Run:
    decisions: int = 1
    memory: int = 0
    own_memory: int = 0
    processes: int = 0
    bytes_a_game: float = 0.0
    wall: float = 0.0
    cpu: float = 0.0


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


@contextlib.contextmanager
def timed():
    run, wall, cpu = Run(), time.perf_counter(), busy_seconds()
    yield run
    run.wall, run.cpu = time.perf_counter() - wall, busy_seconds() - cpu


def tournament(folder, games, *words):
    """The whole command, with the sandbox, the clock, storage and rating."""
    flags = ("--games", games, "--sandbox", "on", "--format", "json")
    with timed() as run:
        running = Arena(folder).start("tournament", "run", *words, *flags)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                out, err = running.communicate(timeout=0.5)
                break
            with contextlib.suppress(psutil.Error):
                root = psutil.Process(running.pid)
                family = [root, *root.children(recursive=True)]
                own = [root, *root.children()]
                run.memory = max(run.memory, sum(each.memory_info().rss for each in family))
                run.own_memory = max(run.own_memory, sum(each.memory_info().rss for each in own))
                run.processes = max(run.processes, len(family))
    assert running.returncode == 0, err
    result = json.loads(out)
    assert not result["withdrawn"] and not any(
        any(r["faults"].values()) for r in result["standings"]
    )
    run.decisions = result["decisions"]
    run.bytes_a_game = sum(f.stat().st_size for f in folder.glob("arena.db*")) / result["games"]
    return run


def engine(games):
    rng, dealer = random.Random(0), Dealer("engine", Rules(), "ab")
    with timed() as run:
        for deal in range(games):
            game = Game(Rules(), dealer.decks(deal))
            while not game.over:
                game.choose(rng.randrange(len(game.round.legal_moves)))
            run.decisions += len(game.choices)
    return run


def baseline(games):
    command = [sys.executable, "-m", "benchmarks.baseline", str(games)]
    with timed() as run:
        run.decisions = int(subprocess.check_output(command, cwd=ROOT))
    return run


def starts(*command):
    with timed() as run:
        run.decisions = 10
        for _ in range(run.decisions):
            subprocess.run(command, check=True, capture_output=True)
    return run


def thinker(folder, games, *words):
    bot = write_bot(folder / "thinker.py", THINKS + "return self.rng.choice(view.legal_moves)")
    return tournament(folder, games, bot, "random", *words)


def on_dask(folder, games):
    with loopback_cluster(2) as address:
        return thinker(folder, games, "--cluster", address)


def field(folder, bots, games):
    paths = [write_bot(folder / f"bot{n}.py", top=f"# {n}") for n in range(bots)]
    return tournament(folder, games, *paths)


# Each takes an empty folder, and a function that scales a number of games.
CASES = {
    "engine": lambda _, n: engine(n(10_000)),
    "baseline": lambda _, n: baseline(n(2_000)),
    "strict": lambda f, n: tournament(f, n(200), *PAIR, "--workers", 1, "--concurrency", 1),
    "one-worker": lambda f, n: tournament(f, n(20_000), *PAIR, "--workers", 1),
    "default": lambda f, n: tournament(f, n(20_000), *PAIR),
    "ten-times": lambda f, n: tournament(f, n(200_000), *PAIR),
    "four-players": lambda f, n: tournament(f, n(20_000), *PAIR, *PAIR, "--players", 4),
    "30-bots": lambda f, n: field(f, 30, n(200)),
    "1ms-one-worker": lambda f, n: thinker(f, n(2_000), "--workers", 1),
    "1ms-two-workers": lambda f, n: thinker(f, n(2_000), "--workers", 2),
    "1ms-dask": lambda f, n: on_dask(f, n(2_000)),
    "help": lambda *_: starts(*ARENA, "--help"),
    "import-typer": lambda *_: starts(sys.executable, "-c", "import typer"),
}
RATIOS = [
    ("speed", "one-worker", "strict", "at least 8"),
    ("speed", "one-worker", "baseline", ""),
    ("speed", "ten-times", "baseline", ""),
    ("speed", "ten-times", "engine", ""),
    ("speed", "four-players", "default", "at least 0.5"),
    ("speed", "30-bots", "default", "at least 0.5"),
    ("wall", "ten-times", "default", "at most 11"),
    ("memory", "ten-times", "default", "at most 1.3"),
    ("own_memory", "ten-times", "default", ""),  # without the bots
    ("processes", "ten-times", "default", ""),
    ("speed", "1ms-two-workers", "1ms-one-worker", "at least 1.7"),
    ("speed", "1ms-dask", "1ms-two-workers", "at least 0.8"),
    ("wall", "help", "import-typer", "at most 3"),
]


def measure(names, repeats, scale):
    runs = {name: [] for name in names}
    for _ in range(repeats):
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                runs[name].append(CASES[name](Path(folder), lambda n: max(2, round(n * scale))))
            print(f"{name}: {runs[name][-1]}", file=sys.stderr, flush=True)
    return runs


def report(runs):
    def figures(name, what):
        if what == "speed":
            return [run.decisions / run.wall for run in runs[name]]
        if what == "cost":
            return [1e6 * run.cpu / run.decisions for run in runs[name]]
        return [getattr(run, what) for run in runs[name]]

    def spread(values, form):
        return f"{statistics.median(values):{form}} ({min(values):{form}}–{max(values):{form}})"

    print("| Case | Decisions a second | CPU µs a decision | Seconds |\n|---|--:|--:|--:|")
    for name in runs:
        cells = [spread(figures(name, what), ",.0f") for what in ("speed", "cost")]
        print(f"| {name} | {' | '.join(cells)} | {spread(figures(name, 'wall'), '.1f')} |")
    print("\n| Ratio | Measured | Target |\n|---|--:|---|")
    for what, first, second, target in RATIOS:
        if first in runs and second in runs:
            pairs = zip(figures(first, what), figures(second, what), strict=True)
            ratios = spread([top / bottom for top, bottom in pairs], ".2f")
            print(f"| {what}, {first} to {second} | {ratios} | {target} |")
    if "default" in runs:
        size = spread(figures("default", "bytes_a_game"), ".0f")
        print(f"| database bytes a game | {size} | at most 500 |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of games")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    report(measure(options.cases or list(CASES), options.repeats, options.scale))
