"""Whether ranks follow the results, and not the names: python -m benchmarks.order [SCALE]

It simulates close bots, at 51:49 between neighbours. A run has an inversion if some bot stands
above one with a better score. `benchmarks.wins` counts them at larger tables.
"""

import math
import random
import sys
from itertools import chain, combinations
from statistics import fmean, stdev

from arena.model import Outcome
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.ratings.tallies import tallied
from benchmarks.rank_ranges import spaced
from tests.simulation import board_from, deals_of, every_table, played


def inverted(board):
    """For each two bots, whether the one with the lower score has the higher rating."""
    points = {
        bot: round(sum(each.points[at.index(bot)] for at, each in board.tallies_of(bot).items()), 6)
        for bot in board.scores
    }
    best_first = sorted(board.scores, key=lambda bot: -board.scores[bot].rating)
    return [points[upper] < points[lower] for upper, lower in combinations(best_first, 2)]


def inversions(runs, skills, design):
    """The share of runs with an inversion, and of pairs: spread, and in the schedule's order."""
    rng, spread, scheduled = random.Random(0), [], []
    names = {bot: f"bot{bot}" for bot in range(len(skills))}
    parameters = Parameters.for_table(len(next(iter(design))))
    for _ in range(runs):
        deals = list(deals_of(rng, rng.sample(skills, len(skills)), design))
        tallies = tallied(deals)
        spread.append(inverted(rated(tallies, names, parameters)))
        scheduled.append(inverted(rated(tallies, names, parameters, chain(*deals))))
    return [(fmean(map(any, each)), fmean(chain(*each))) for each in (spread, scheduled)]


def ranks_by_name(runs, bots, design):
    """Each of so many equal bots' mean rank, and the standard error of one."""
    rng, ranks = random.Random(0), [[] for _ in range(bots)]
    for _ in range(runs):
        scores = played(rng, [0] * bots, design).scores
        for rank, bot in enumerate(sorted(scores, key=lambda bot: -scores[bot].rating), 1):
            ranks[bot].append(rank)
    return [fmean(each) for each in ranks], stdev(range(bots)) / math.sqrt(runs)


def loser_leads(wins, losses):
    games = [(1, 2)] * wins + [(2, 1)] * losses
    scores = board_from([Outcome(0, (0, 1), ranks)] for ranks in games).scores
    return scores[0].rating <= scores[1].rating


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    scores = [(wins, losses) for wins in range(120) for losses in range(wins)]
    print(
        f"The loser leads in {sum(loser_leads(*each) for each in scores)} of {len(scores)} scores"
    )
    found = {}
    for name, runs, bots, design in [
        ("4 bots", 1000, 4, every_table(4, 2, 100)),
        ("24 bots", 20, 24, every_table(24, 2, 100)),
    ]:
        runs = math.ceil(runs * scale)
        found[name], before = inversions(runs, spaced(bots, 0.51), design)
        print(
            "{}, {} runs: inverted in {:.1%} of runs and {:.2%} of pairs; ".format(
                name, runs, *found[name]
            )
            + "in the schedule's order {:.1%} and {:.2%}".format(*before),
            flush=True,
        )
    assert found["4 bots"][0] <= 0.01
    for name, runs, bots, design in [
        ("24 equal bots", 200, 24, every_table(24, 2, 10)),
        ("4 seats, 8 equal bots", 150, 8, every_table(8, 4, 5)),
    ]:
        means, error = ranks_by_name(math.ceil(runs * scale), bots, design)
        print(
            f"{name}: mean ranks {min(means):.2f} to {max(means):.2f}, each ± {error:.2f}; "
            f"the first name {means[0]:.2f}, the last {means[-1]:.2f}",
            flush=True,
        )
        assert all(abs(mean - (bots + 1) / 2) < 3.5 * error for mean in means)
