"""Trains `master`: python -m example_bots.training.master [FILE] [--moves N] [--seed N]"""

import argparse
import gc
import sys
import time
from pathlib import Path

import numpy as np

from example_bots.master.bot import WEIGHTS
from example_bots.training.master import course

REPORTS = 20

parser = argparse.ArgumentParser("python -m example_bots.training.master")
parser.add_argument("file", type=Path, nargs="?", default=WEIGHTS, help="such as mine/weights.npz")
parser.add_argument("--moves", type=int, default=course.MOVES, help="how many to practise")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()
if not arguments.file.parent.is_dir() or arguments.file.is_dir():
    parser.error(f"{arguments.file} is not the name of a file in a folder that exists")
if arguments.moves < 1 or arguments.seed < 0:
    parser.error("--moves must be 1 or more, and --seed 0 or more")

gc.set_threshold(1_000_000)  # the games make many objects and no cycles
rng, start, reported = np.random.default_rng(arguments.seed), time.monotonic(), 0
apprentice, sparrings, mimic = course.prepare(arguments.moves, rng)
for made in course.train(apprentice, sparrings, arguments.moves, rng):
    if made * REPORTS // arguments.moves > reported:
        reported = made * REPORTS // arguments.moves
        print(f"{made:,} moves in {time.monotonic() - start:.0f} s", file=sys.stderr)
general, specialists = apprentice.networks, {}
for players in course.SPECIAL_LESSONS:
    print(f"Practising at {players} classic seats", file=sys.stderr)
    specialists[players] = course.specialist(
        general, mimic, players, arguments.moves, arguments.seed
    )
course.save(general, specialists, arguments.file)
print(f"Saved {arguments.file}")
