"""Bots on standard input, and variants, through the real commands.

python -m benchmarks.stdio [--repeats 3] [speed] [soundness] [journeys]
"""

import argparse
import os
import shutil
import signal
import statistics
import tempfile
from pathlib import Path

from benchmarks.speed import tournament
from tests.cluster import loopback_cluster
from tests.hardship import games_stored, wait_until
from tests.server.support import served, until
from tests.support import Arena, write_bot

SCRIPT = "while read -r turn; do\n  echo 0\ndone\n"
TRAVELLERS = ("starter", "mine.py,care=1")
# Without its parameter, it forfeits every game.
NEEDS_CARE = "assert self.care == 1\nreturn self.rng.choice(view.legal_moves)"


def furnished(folder):
    arena = Arena(folder)
    arena("bot", "new", "starter", "--language", "c")
    (folder / "script").mkdir()
    (folder / "script" / "bot.sh").write_text(SCRIPT)
    (folder / "script" / "bot.toml").write_text('command = "sh bot.sh"\nprotocol = "stdio"\n')
    write_bot(folder / "mine.py", NEEDS_CARE, more="care = 0.5")
    return arena


def faults(result):
    assert not result["withdrawn"], result["withdrawn"]
    return sum(sum(row["faults"].values()) for row in result["standings"])


def speed(arena, repeats):
    """Each bot plays itself, one game at a time, on one worker. The runs take turns."""
    flags, ratios = ("--workers", 1, "--concurrency", 1), []
    for _ in range(repeats):
        runs = {
            bot: tournament(arena.folder, 1000, bot, bot, *flags) for bot in ("starter", "random")
        }
        rates = {bot: run.decisions / run.wall for bot, run in runs.items()}
        ratios.append(rates["starter"] / rates["random"])
        print(", ".join(f"{bot}: {rate:,.0f} decisions a second" for bot, rate in rates.items()))
    print(f"Ratio: {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


def soundness(arena, _):
    for bot in ("starter", "script"):
        verdicts = {step["verdict"] for step in arena.json("bot", "check", bot)["steps"]}
        result = arena.json("tournament", "run", bot, "random", "--games", 1000, "--workers", 1)
        print(f"{bot}: check {sorted(verdicts)}; {result['games']} games, {faults(result)} faults")


def journeys(arena, _):
    run = ("tournament", "run", *TRAVELLERS, "--games", 4000, "--tokens", 2, "--seed", "s")
    unbroken = arena.json(*run, "--workers", 1, "--db", "unbroken.db")

    def report(way, result):
        same = result["standings"] == unbroken["standings"]
        print(f"{way}: {result['games']} games, {faults(result)} faults, same standings: {same}")

    with loopback_cluster(1) as address:
        report("Dask", arena.json(*run, "--cluster", address, "--db", "dask.db"))

    tokens = [arena("token", "create", owner, "--db", "host.db").stdout.strip() for owner in "ab"]
    flags = ("--db", "host.db", "--workers", 1, "--tokens", 1, "--games", 10, "--ladder-games", 10)
    with served(arena, *flags) as server:
        for token, bot in zip(tokens, TRAVELLERS, strict=True):
            sent = arena.json("submit", bot, "--server", server.address, env={"ARENA_TOKEN": token})

            def rated(name=sent["bot"]):
                return [row for row in server.get("api/ratings")["standings"] if row["bot"] == name]

            (row,) = until(rated, "a rating")
            print(f"submit {bot}: {row['games']} games, {sum(row['faults'].values())} faults")

    running = arena.start(*run, "--workers", 1)
    wait_until(lambda: games_stored(arena))
    os.killpg(running.pid, signal.SIGKILL)
    running.communicate()
    shutil.rmtree(arena.folder / "starter")
    (arena.folder / "mine.py").unlink()
    way = f"resume after {games_stored(arena)} games"
    report(way, arena.json("tournament", "resume", 1, "--workers", 1))


CASES = {case.__name__: case for case in (speed, soundness, journeys)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            CASES[name](furnished(Path(folder)), options.repeats)
