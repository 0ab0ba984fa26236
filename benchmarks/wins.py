"""Whether standings follow the wins above two seats: python -m benchmarks.wins [SCALE]

A gambler has the skill of its rivals and more luck, so it is both first and last more often. It is
told apart when it is shown to be better than each of them. Its win rate's interval allows that when
it lies above all of theirs. The games until then are geometric means.

Then close bots, at 51:49 between neighbours, play full round-robins in shuffled seats, and the same
games are fed to TrueSkill in several ways. A run is inverted if a bot stands above one with more
wins. Tying the losers is slow, so it is tried only at one table.

A shared win beats fewer bots, and each loser loses twice. So where tables differ in how many wins
were shared, the ratings can disagree with the count of wins by one or two.
"""

import math
import random
import sys
from collections import Counter, defaultdict
from itertools import chain, pairwise
from statistics import geometric_mean

from arena.model import Finish, Outcome, Score
from arena.ratings.order import spread
from arena.ratings.skill import Parameters, Rater
from benchmarks.rank_ranges import spaced
from tests.simulation import board_from, deals_of, every_table, table_of


def gambles(rng, players, games, swing=2):
    design = every_table(players, players, games // players)
    return list(deals_of(rng, [0] * players, design, swings={0: swing}))


def gambler_found(rng, players):
    """Its rank once its interval is apart, and the games until then and until it is told apart."""
    deals, rank, allowed, told = [], None, None, None
    while not (allowed and told):
        deals += gambles(rng, players, players * max(10, len(deals) // 5))
        own, *rivals = sorted(table_of(board_from(deals)).rows, key=lambda row: row.bot)
        highest = max(each.win_rate_interval[1] for each in rivals)
        if not allowed and own.win_rate_interval[0] > highest:
            rank, allowed = own.rank, own.games
        if not told and own.rank_range == (1, 1):
            told = own.games
    return rank, allowed, told


def reseated(rng, game, shared=0.0):
    """In shuffled seats. In the share `shared` of games, the second joins the first."""
    ranks = game.ranks
    if rng.random() < shared:
        ranks = [1 if rank == 2 else rank for rank in ranks]
    seats = rng.sample([*zip(game.bots, ranks, strict=True)], len(ranks))
    return Outcome(0, *zip(*seats, strict=True))


def in_pairs(deals):
    """As the arena does."""
    return board_from(deals).scores


def game_by_game(deals):
    """The winner against each loser in turn, with only whole games spread evenly."""
    games = spread(_tied_finishes(deals))
    return _fed((Finish((bots[0], bot), (1, 2)) for bots, _ in games for bot in bots[1:]), 0.001)


def tied_in_seat_order(deals):
    return _fed(spread(_tied_finishes(deals)), 0.5)


def tied_in_balanced_order(deals):
    wins, balanced = Counter(), Counter()
    for (winner, *losers), ranks in _tied_finishes(deals).elements():
        wins[winner] += 1
        losers, turn = sorted(losers), wins[winner] % len(losers)
        balanced[Finish((winner, *losers[turn:], *losers[:turn]), ranks)] += 1
    return _fed(spread(balanced), 0.5)


def _tied_finishes(deals):
    return Counter(
        Finish.of(game.bots, [min(rank, 2) for rank in game.ranks]) for game in chain(*deals)
    )


def _fed(finishes, draw_probability):
    parameters = Parameters(draw_probability)
    scores, rater = defaultdict(lambda: Score(parameters.mu, parameters.sigma)), Rater(parameters)
    for bots, ranks in finishes:
        rater.rate([scores[bot] for bot in bots], ranks)
    return scores


def inverted_runs(runs, bots, players, games, feeds=(in_pairs,), shared=0.0):
    """By feed."""
    rng, inverted = random.Random(0), Counter()
    design = every_table(bots, players, math.ceil(games / players))
    for _ in range(runs):
        dealt = deals_of(rng, rng.sample(spaced(bots, 0.51), bots), design)
        deals = [[reseated(rng, game, shared) for game in deal] for deal in dealt]
        seats = (zip(game.bots, game.ranks, strict=True) for game in chain(*deals))
        wins = Counter(bot for bot, rank in chain(*seats) if rank == 1)
        for feed in feeds:
            scores = feed(deals)
            worst_first = sorted(scores, key=lambda bot: scores[bot].rating)
            inverted[feed.__name__] += any(wins[a] > wins[b] for a, b in pairwise(worst_first))
    return inverted


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    for players in (3, 4, 6):
        rng, runs = random.Random(0), math.ceil(40 * scale)
        ranks, *games = zip(*(gambler_found(rng, players) for _ in range(runs)), strict=True)
        allowed, told = map(geometric_mean, games)
        print(
            f"A gambler at {players} seats is first in {ranks.count(1)} of {runs} runs. It is told "
            f"apart after {told:.0f} games, and its interval is apart after {allowed:.0f}",
            flush=True,
        )
        assert set(ranks) == {1}
        # The ranges must all hold at once, which no one interval must, so they need a few more.
        assert told <= 1.25 * allowed
    every = (in_pairs, game_by_game, tied_in_seat_order, tied_in_balanced_order)
    for runs, bots, players, feeds, shared in [
        (200, 4, 4, every, 0),
        (60, 6, 6, every, 0),
        (100, 6, 4, every[:1], 0),
        (40, 8, 4, every[:1], 0),
        (200, 4, 4, every[:1], 0.03),
        (100, 6, 4, every[:1], 0.03),
    ]:
        inverted = inverted_runs(runs := math.ceil(runs * scale), bots, players, 200, feeds, shared)
        field = f"{bots} bots, {players} seats, {shared:.0%} of wins shared"
        print(f"{field}, {runs} runs: inverted {dict(inverted)}", flush=True)
        if inverted["in_pairs"] > 0.05 * runs:
            print("That is above the aim of 5%.")
            assert shared and bots > players
