"""How strong the example bots are: python -m benchmarks.strength [table] [GAMES]

Exits 1 if one falls short of its target. With `table`, it prints instead what each wins against
copies of `counting`, at two and four seats in both editions.

The games are the referee's, played in this process. The seed is not one used for tuning. Each deal
is played in every rotation, and counts as one observation. A shared first place is a win.
"""

import statistics
import sys
import time
from typing import NamedTuple

from arena_sdk.testing import play_games
from example_bots.cautious_bot import Cautious
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy
from example_bots.master.bot import Master
from example_bots.nash.bot import Nash
from example_bots.random_bot import Random
from example_bots.search_bot import Search

MOST_MS_A_MOVE = 50
# A bot, its opponents, and the least share of games that it must win.
MATCHES = [
    (Cautious, [Random], 0.5),
    (Greedy, [Cautious], 0.5),
    (Counting, [Greedy], 0.5),
    (Counting, [Cautious], 0.5),
    (Counting, [Cautious] * 3, 0.25),
    (Search, [Counting], 0.55),
    (Search, [Cautious], 0.92),
    (Search, [Cautious] * 3, 0.63),
]


class Strength(NamedTuple):
    games: int
    win_rate: float
    margin: float  # of a 95% interval
    ms_a_move: float
    longest_ms: float


def measure(bot_class, opponents, games, seed="strength", **rules):
    spent = []

    class Timed(bot_class):
        def play(self, view):
            start = time.process_time()
            move = super().play(view)
            spent.append(1000 * (time.process_time() - start))
            return move

    bots = {"bot": Timed} | {f"opponent {n}": each for n, each in enumerate(opponents, 1)}
    wins = [game["bot"].won for game in play_games(bots, games, seed=seed, **rules)]
    # The rotations of one deal are not independent, so the deal is the unit.
    deals = [statistics.fmean(wins[at : at + len(bots)]) for at in range(0, len(wins), len(bots))]
    margin = 1.96 * statistics.stdev(deals) / len(deals) ** 0.5
    return Strength(len(wins), statistics.fmean(wins), margin, statistics.fmean(spent), max(spent))


def table(games=1000):
    columns = [(edition, players) for edition in ("classic", "2019") for players in (2, 4)]
    print("| Bot |", *(f"{edition}, {players} seats |" for edition, players in columns))
    for bot_class in Random, Cautious, Greedy, Counting, Search, Nash, Master:
        cells = []
        for edition, players in columns:
            if bot_class is Nash and (edition, players) != ("classic", 2):
                cells.append("|")
            else:
                found = measure(bot_class, [Counting] * (players - 1), games, edition=edition)
                cells.append(f"{found.win_rate:.1%} ±{100 * found.margin:.1f} |")
        print(f"| `{bot_class.__name__.lower()}` |", *cells, flush=True)


def targets(games=2000):
    all_met = True
    for bot_class, opponents, target in MATCHES:
        found = measure(bot_class, opponents, games)
        met = found.win_rate >= target and found.ms_a_move < MOST_MS_A_MOVE
        all_met &= met
        print(
            f"{bot_class.__name__:8} v {len(opponents)} {opponents[0].__name__:8} "
            f"{found.games} games, won {found.win_rate:.1%} ± {found.margin:.1%} "
            f"(target {target:.0%}), CPU {found.ms_a_move:.2f} ms a move, "
            f"at most {found.longest_ms:.0f}: {'met' if met else 'NOT MET'}",
            flush=True,
        )
    return all_met


if __name__ == "__main__":
    if sys.argv[1:2] == ["table"]:
        table(*map(int, sys.argv[2:]))
    else:
        sys.exit(not targets(*map(int, sys.argv[1:])))
