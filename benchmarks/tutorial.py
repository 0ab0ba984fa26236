"""How often the tutorial's bot beats `greedy`, at each of its stages."""

import statistics

from arena_sdk.testing import play_games
from example_bots.greedy_bot import Greedy
from tests.workbench import tutorial


def win_rate(edits, games):
    """With the half-width of its 95% interval, for which a deal's two games are one unit."""
    bots = {"mine": tutorial.bot_class(edits), "greedy": Greedy}
    wins = [game["mine"].won for game in play_games(bots, games, seed="tutorial")]
    deals = [(first + second) / 2 for first, second in zip(wins[::2], wins[1::2], strict=True)]
    return statistics.mean(deals), 1.96 * statistics.stdev(deals) / len(deals) ** 0.5


if __name__ == "__main__":
    for edits in range(len(tutorial.EDITS) + 1):
        rate, margin = win_rate(edits, 10_000)
        print(f"after {edits} edits: {rate:.1%} ±{100 * margin:.1f}", flush=True)
