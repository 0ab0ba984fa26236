"""How fast `vector_env` steps, beside `env()`: python -m benchmarks.vector

Both play random legal actions, with observations and masks, in alternate runs, and are timed in CPU
time. It exits 1 unless `vector_env` makes ten times the
steps a second of `env()` at four seats.
"""

import random
import statistics
import sys
import time

import numpy as np

from arena_sdk.training import env, vector_env

TARGET, GAMES, TURNS = 10, 256, 11
TABLES = [(2, "classic"), (4, "classic"), (2, "2019"), (6, "2019")]


def one_at_a_time(table, rng, least=2000):
    """By PettingZoo's usual loop. A finished agent's `step(None)` is not counted as a step."""
    steps, start = 0, time.process_time()
    while steps < least:
        table.reset()
        for _ in table.agent_iter():
            observation, _, terminated, truncated, _ = table.last()
            if terminated or truncated:
                table.step(None)
            else:
                table.step(rng.choice(observation["action_mask"].nonzero()[0].tolist()))
                steps += 1
    return steps / (time.process_time() - start)


def all_at_once(games, rng, steps=100):
    batch, start = games.reset(), time.process_time()
    for _ in range(steps):
        # Random bytes from 1 up, so that the greatest is always a legal action's.
        lots = np.frombuffer(rng.bytes(batch.masks.size), np.uint8) | 1
        batch = games.step((lots.reshape(batch.masks.shape) * batch.masks).argmax(axis=1))
    return steps * games.n / (time.process_time() - start)


if __name__ == "__main__":
    ratios, rng, generator = {}, random.Random(0), np.random.default_rng(0)
    for table in TABLES:
        single = env(*table)
        plain, with_clues = (vector_env(GAMES, *table, clues=clues) for clues in (False, True))
        turns = [
            (
                one_at_a_time(single, rng),
                all_at_once(plain, generator),
                all_at_once(with_clues, generator),
            )
            for _ in range(TURNS)
        ]
        speeds = [statistics.median(column) for column in zip(*turns, strict=True)]
        ratios[table] = statistics.median(many / one for one, many, _ in turns)
        print(
            f"{table[1]:7} {table[0]} seats: env() {speeds[0]:,.0f} steps a second, vector_env "
            f"{speeds[1]:,.0f} ({ratios[table]:.1f} times), with clues {speeds[2]:,.0f}",
            flush=True,
        )
    sys.exit(ratios[4, "classic"] < TARGET)
