"""What `Round.sample` costs, over views of random play: python -m benchmarks.sampling"""

import random
from statistics import fmean
from time import process_time

from arena_sdk.rules import Round, Rules
from tests.support import random_play

ROUNDS, REPEATS = 100, 5

if __name__ == "__main__":
    rng = random.Random(0)
    for rules in Rules(2), Rules(4), Rules(6, "2019"):
        firsts, repeats = [], []
        for seed in range(ROUNDS):
            for current in random_play(rules, seed, forfeits=0.01):
                view, start = current.view(current.turn), process_time()
                samples = [Round.sample(view, rng)]
                counted = process_time()
                samples += [Round.sample(view, rng) for _ in range(REPEATS)]
                repeats.append((process_time() - counted) / REPEATS)
                firsts.append(counted - start)
                assert all(sample.view(view.seat) == view for sample in samples)
        print(
            f"{rules.edition}, {rules.players} players, {len(firsts)} views, in CPU time: "
            f"first sample {1e3 * fmean(firsts):.1f} ms (at most {1e3 * max(firsts):.0f}), "
            f"then {1e6 * fmean(repeats):.0f} µs each"
        )
