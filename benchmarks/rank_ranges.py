"""How often the ranges and intervals are true: python -m benchmarks.rank_ranges [SCALE]

It scores simulated games between bots of known skill. A run is right only if every range includes
the true rank, or all the ranks that equal bots share.
"""

import math
import random
import sys
from itertools import combinations

from arena.model.schedule import choose_tables
from arena.ratings.intervals import Contrast, win_intervals
from tests.simulation import coverage, every_table, played, skill_for


def spaced(bots, neighbours):
    return [place * skill_for(neighbours) for place in range(bots)]


def some_tables(bots, players, most, deals):
    return dict.fromkeys(choose_tables(bots, players, most), deals)


def uneven(bots, players=2, tables=18):
    rng = random.Random(1)
    chosen = rng.sample([*combinations(range(bots), players)], tables)
    return {table: rng.choice([1, 5, 100]) for table in chosen}


LADDER = Contrast.SHARED_OPPONENTS
FIELDS = [
    ("8 copies, 25 deals", 1000, [0] * 8, every_table(8, 2, 25)),
    ("30 equal, 5 deals", 200, [0] * 30, every_table(30, 2, 5)),
    ("8 near-equal (51:49), 25 deals", 300, spaced(8, 0.51), every_table(8, 2, 25)),
    ("8 spread out (57:43), 100 deals", 100, spaced(8, 0.57), every_table(8, 2, 100)),
    ("5 far apart (70:30), 100 deals", 100, spaced(5, 0.7), every_table(5, 2, 100)),
    ("2 equal, 4 deals", 2000, [0] * 2, every_table(2, 2, 4)),
    ("2 equal, 20 deals", 2000, [0] * 2, every_table(2, 2, 20)),
    ("8 equal, 1 deal", 1000, [0] * 8, every_table(8, 2, 1)),
    ("8 equal, 2 deals", 1000, [0] * 8, every_table(8, 2, 2)),
    ("4 players: 5 equal, 10 deals", 300, [0] * 5, every_table(5, 4, 10)),
    ("4 players: 12 in pairs, 30 tables", 40, spaced(6, 0.7) * 2, some_tables(12, 4, 30, 50)),
    ("3 players: 3 equal, 10 deals", 1000, [0] * 3, every_table(3, 3, 10)),
    ("4 players: 4 equal, 50 deals", 1000, [0] * 4, every_table(4, 4, 50)),
    ("6 players: 6 equal, 3 deals", 1000, [0] * 6, every_table(6, 6, 3)),
    ("6 players: 6 equal, 34 deals", 500, [0] * 6, every_table(6, 6, 34)),
    ("4 players: uneven ladder, 6 equal", 300, [0] * 6, uneven(6, 4, 10), LADDER),
    ("12 in pairs, 24 tables", 100, spaced(6, 0.65) * 2, some_tables(12, 2, 24, 100)),
    ("uneven ladder, 8 equal", 300, [0] * 8, uneven(8), LADDER),
    ("uneven ladder, 8 in pairs", 200, spaced(4, 0.65) * 2, uneven(8), LADDER),
]


def floor(runs):
    """95%, less sampling error."""
    return 0.95 - 2.5 * math.sqrt(0.95 * 0.05 / runs)


def win_coverage(runs, rate, deals, cards):
    rng, skills = random.Random(0), [skill_for(rate), 0]
    boards = (played(rng, skills, every_table(2, 2, deals), cards) for _ in range(runs))
    return sum(low <= rate <= high for low, high in (win_intervals(b)[0] for b in boards)) / runs


if __name__ == "__main__":
    scale, short = float(sys.argv[1]) if sys.argv[1:] else 1, []
    for name, runs, *field in FIELDS:
        runs = math.ceil(runs * scale)
        true, width = coverage(runs, *field)
        print(f"{name:36} {runs:5} runs: all true in {true:6.1%}, width {width:.1f}", flush=True)
        short += [name] * (true < floor(runs))
    for case in [(0.5, 5, 0.3), (0.55, 50, 0.3), (0.95, 20, 0.3), (0.52, 25, 1)]:
        runs = math.ceil(1000 * scale)
        true = win_coverage(runs, *case)
        print(f"win rate {case[0]}, {case[1]} deals, cards {case[2]}: true in {true:.1%} of {runs}")
        short += [case] * (true < floor(runs))
    assert not short, short
