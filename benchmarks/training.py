"""How fast the training environment steps: python -m benchmarks.training

It needs `pip install rlcard pygame-ce` for PettingZoo's Leduc hold'em, and exits 1 unless `env()`
makes three times Leduc's steps a second. It also weighs a table keyed by information sets.
"""

import random
import statistics
import sys
import tracemalloc

from pettingzoo.classic.rlcard_envs import leduc_holdem

from arena_sdk.training import env, information_key
from benchmarks.vector import one_at_a_time

TARGET, TURNS, ENTRIES = 3, 15, 20_000
LEDUC = "Leduc hold'em"


def bytes_an_entry(key):
    table, rng, entries = env(), random.Random(0), {}
    table.reset(seed=0)
    tracemalloc.start()
    while len(entries) < ENTRIES:
        if any(table.terminations.values()):
            table.reset()
        agent = table.agent_selection
        entries[key(table.view(agent))] = None
        table.step(rng.choice(table.observe(agent)["action_mask"].nonzero()[0].tolist()))
    full, _ = tracemalloc.get_traced_memory()
    entries.clear()  # what stays is the engine's caches
    emptied, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (full - emptied) / ENTRIES


if __name__ == "__main__":
    ours = {
        f"{edition}, {players} players": env(players, edition)
        for edition, players in [("classic", 2), ("classic", 4), ("2019", 2), ("2019", 6)]
    }
    tables = {LEDUC: leduc_holdem.env(), "Leduc, unwrapped": leduc_holdem.raw_env(), **ours}
    rng = random.Random(0)
    for table in tables.values():
        table.reset(seed=0)
    turns = [{name: one_at_a_time(tables[name], rng) for name in tables} for _ in range(TURNS)]
    ratios = {name: statistics.median(t[name] / t[LEDUC] for t in turns) for name in tables}
    for name in tables:
        speed = statistics.median(turn[name] for turn in turns)
        print(f"{name:20} {speed:8,.0f} steps a second, {ratios[name]:.1f} times Leduc", flush=True)
    for name, key in {"information_key": information_key, "View": lambda view: view}.items():
        print(
            f"{ENTRIES:,} entries keyed by {name}: {bytes_an_entry(key):.0f} bytes each", flush=True
        )
    sys.exit(ratios["classic, 2 players"] < TARGET)
