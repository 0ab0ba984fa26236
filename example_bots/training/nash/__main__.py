"""Remakes `nash`'s weights, and the values for reviews: python -m example_bots.training.nash"""

import lzma
import time
from pathlib import Path

from example_bots.training.nash.solver import Solver

ROOT = Path(__file__).parents[3]
# Each stage splits off so many positions, once or twice, and then trains for so many iterations.
# What is worth remembering depends on how both play, so the two take turns.
STAGES = [
    ([], 15),
    ([20_000], 10),
    ([40_000, 40_000], 20),
    ([40_000, 40_000], 20),
    ([45_000, 45_000], 30),
    ([], 220),
]
SELDOM = 1.5e-8  # as low as keeps the weights under 3 MB


def trained() -> Solver:
    solver = Solver()
    for splits, iterations in STAGES:
        for positions in splits:
            solver.remember_more(positions)
        solver.train(iterations)
        print(f"{len(solver.keys):,} positions, {time.process_time():.0f}s of CPU", flush=True)
    return solver


def save(solver: Solver) -> None:
    weights = solver.weights(SELDOM)
    solver.adopt(weights)
    for path, data in (
        ("example_bots/nash/weights.xz", solver.strategy(weights)),
        ("arena/replay/values.xz", solver.values()),
    ):
        filters = [{"id": lzma.FILTER_LZMA2, "preset": 6, "lc": 4, "pb": 0}]
        size = (ROOT / path).write_bytes(lzma.compress(data, filters=filters))
        print(f"Wrote {path}, {size / 1e6:.2f} MB", flush=True)


if __name__ == "__main__":
    save(trained())
