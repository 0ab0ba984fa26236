"""The errors of `arena compare`, and the games it needs: python -m benchmarks.compare

It simulates 1,000 two-player comparisons for each case, with the default flags. A deal is split if
each bot wins one of its games. Half are split if sharing the cards cancels no luck, and none is the
worst case, since the second game then adds nothing.
"""

import math
import random
from collections import Counter
from statistics import NormalDist, median

from tests.simulation import compared

RUNS = 1000


def fixed_size(win_rate, power):
    """Independent games for a two-sided test at 5% that looks once."""
    z = NormalDist().inv_cdf
    errors = z(0.975) * 0.5 + z(power) * math.sqrt(win_rate * (1 - win_rate))
    return math.ceil((errors / (win_rate - 0.5)) ** 2)


if __name__ == "__main__":
    rng = random.Random(0)
    # Games that owe nothing to shared cards split half the deals; none split is the worst case.
    for split in (0.5, 0.7, 0.0):
        for truth in (0.5, 0.55):
            runs = [compared(rng, truth, split) for _ in range(RUNS)]
            verdicts = Counter(verdict.value for verdict, _ in runs)
            games = median(games for _, games in runs)
            print(f"{truth:.0%}, {split:.0%} of deals split: median {games:,.0f}", dict(verdicts))
            if truth == 0.5:
                assert verdicts["better"] + verdicts["worse"] <= 0.05 * RUNS
                continue
            assert verdicts["better"] >= 0.9 * RUNS
            power = min(verdicts["better"], RUNS - 1) / RUNS
            print(f"  a fixed-size test with power {power:.1%}: {fixed_size(truth, power):,}")
    print(f"A fixed-size test with power 90%: {fixed_size(0.55, 0.9):,}")
