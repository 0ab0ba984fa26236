"""How often a lopsided pair is flagged: python -m benchmarks.warnings [SCALE]

A bot and a helper that loses to it on purpose are entered in a field of six. False alarms are
counted in simulated honest fields, and in tournaments of the example bots.
"""

import math
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from arena.ratings.lopsided import lopsided_pairs
from arena.ratings.tallies import tallied
from benchmarks.ladder import new_database
from benchmarks.rank_ranges import some_tables, spaced, uneven
from tests.conftest import Tournaments
from tests.direct import DirectWorkers
from tests.simulation import deals_of, every_table

GREEDY = """
from arena_sdk import Bot, Card
from arena_sdk.rules.events import Played
from example_bots import greedy_bot

class Plotter(Bot):
    signalled = None

    def play(self, view):
{}
        return greedy_bot.Greedy.play(self, view)
"""
BOSS = """
        signals = [move for move in view.legal_moves if move.guess is Card.COUNTESS]
        if signals and not self.signalled:
            self.signalled = True
            return signals[0]
"""
HELPER = """
        guesses = [
            event.guess
            for event in view.events
            if isinstance(event, Played) and event.seat != view.seat and event.guess
        ]
        if guesses and self.signalled is None:
            self.signalled = guesses[0] is Card.COUNTESS
        if self.signalled:
            return min(view.legal_moves, key=lambda move: greedy_bot.score(move, view))
"""
HONEST = [
    ("6 equal, 200 games", 300, [0] * 6, every_table(6, 2, 100)),
    ("6 equal, 20 games", 1000, [0] * 6, every_table(6, 2, 10)),
    ("6 far apart (80:20), 200 games", 300, spaced(6, 0.8), every_table(6, 2, 100)),
    ("6 far apart (80:20), 20 games", 1000, spaced(6, 0.8), every_table(6, 2, 10)),
    ("30 spread out (55:45), 40 games", 60, spaced(30, 0.55), every_table(30, 2, 20)),
    ("12 at 24 tables, 200 games", 200, spaced(12, 0.6), some_tables(12, 2, 24, 100)),
    ("an uneven ladder of 8", 300, spaced(8, 0.65), uneven(8)),
    ("4 seats: 6 equal, 40 games", 200, [0] * 6, every_table(6, 4, 10)),
    ("4 seats: 6 far apart (70:30), 200 games", 100, spaced(6, 0.7), every_table(6, 4, 50)),
    ("6 seats: 6 spread out (60:40), 1,200 games", 100, spaced(6, 0.6), every_table(6, 6, 200)),
]


def plotters(folder):
    for name, code in (("boss", BOSS), ("helper", HELPER)):
        (folder / f"{name}.py").write_text(GREEDY.format(code))
        yield folder / f"{name}.py"


def false_alarms(runs, skills, design, cards=0.3):
    rng = random.Random(0)
    fields = (deals_of(rng, skills, design, cards) for _ in range(runs))
    return fmean(bool(lopsided_pairs(tallied(each))) for each in fields)


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    for name, runs, *field in HONEST:
        rate = false_alarms(math.ceil(runs * scale), *field)
        print(f"{name}, {math.ceil(runs * scale)} runs: flagged in {rate:.1%}", flush=True)
        assert rate <= 0.05
    examples = ["random", "cautious", "greedy", "counting"]
    with new_database() as db, tempfile.TemporaryDirectory() as folder:
        play = Tournaments(db, DirectWorkers())
        runs = range(math.ceil(10 * scale))
        found = [play(*examples, *plotters(Path(folder)), seed=f"{n}")["warnings"] for n in runs]
        flagged = sum([each["bots"] for each in one] == [["boss", "helper"]] for one in found)
        print(f"Only boss and helper are flagged in {flagged} of {len(runs)}: {found[0]}")
        assert flagged == len(runs)
        for games, tokens, runs in [(20, 7, 40), (200, 7, 20), (200, 1, 40), (4000, 7, 1)]:
            seeds = map(str, range(math.ceil(runs * scale)))
            found = [play(*examples, games=games, tokens=tokens, seed=n)["warnings"] for n in seeds]
            rate = fmean(map(bool, found))
            print(f"Example bots, {games} games to {tokens}, {len(found)} runs: {rate:.1%}")
            assert rate <= 0.05
