"""Whether a review can be trusted. Exits 1 if it falls short.

python -m benchmarks.review interval [REPEATS]  its width, and how often it holds the truth
python -m benchmarks.review habits              planted habits, and greedy's own mended
"""

import json
import statistics
import subprocess
import sys
import tempfile

from arena.workbench.review.share import estimate
from example_bots.greedy_bot import Greedy
from example_bots.nash.bot import Nash
from tests.nash.rounds import PLANTED, habits_in, rounds_against_nash
from tests.support import ARENA, ROOT

GAMES = 200
# The first two habits that a review finds in greedy have the same cure.
CURE = "guess the card with the most copies unseen"
MENDS = """
    if move.guess and not theirs:
        return kept - 0.5 + view.unseen.get(move.guess, 0) / 10
"""


def interval(repeats=100):
    fair, counted = [], []
    for repeat in range(repeats):
        rounds = rounds_against_nash(Greedy, GAMES, f"repeat {repeat}")
        fair.append(estimate(rounds, [each.fair for each in rounds]))
        counted.append(estimate(rounds, [each.counted for each in rounds]))
    truth = statistics.fmean(share for share, _ in fair)
    for name, found in ("Counted", counted), ("Without luck", fair):
        shares, widths = [share for share, _ in found], [200 * margin for _, margin in found]
        held = sum(abs(share - truth) <= margin for share, margin in found)
        print(
            f"{name}: {statistics.fmean(shares):.2%} ± "
            f"{1.96 * statistics.stdev(shares) / repeats**0.5:.2%}; intervals "
            f"{statistics.fmean(widths):.2f} points wide, at most {max(widths):.2f}; "
            f"{held} of {repeats} hold {truth:.2%}"
        )
    return max(widths) < 2.2 and held >= 0.95 * repeats - 2 * (0.95 * 0.05 * repeats) ** 0.5


def habits():
    met = True
    for bot in *PLANTED, Nash, Greedy:
        rounds = rounds_against_nash(bot, GAMES, "habits")
        found = habits_in(rounds)
        print(f"{bot.__name__}: {len(found)} habits")
        for habit in found[:3]:
            print(f"  {habit.plays}: {100 * habit.cost / len(rounds):.1f} points")
        if bot is Greedy:
            met &= [habit.better for habit in found[:2]] == [CURE, CURE]
        else:
            met &= not found if bot is Nash else found[0].plays.startswith(bot.found_as)
    source, before = (
        (ROOT / "example_bots/greedy_bot.py").read_text(),
        "    if move.card is Card.KING:",
    )
    with tempfile.TemporaryDirectory() as folder:
        (ROOT / folder / "mended.py").write_text(source.replace(before, MENDS[1:] + before))
        words = ["compare", "mended.py", "greedy", "--seed", "mended", "--format", "json"]
        result = json.loads(subprocess.check_output([*ARENA, *words], cwd=folder))
    print(
        f"Mended: {result['verdict']}, winning {result['win_rate']:.1%} of {result['games']} games"
    )
    return met and result["verdict"] == "better"


if __name__ == "__main__":
    chosen = {each.__name__: each for each in (interval, habits)}[sys.argv[1]]
    sys.exit(not chosen(*map(int, sys.argv[2:])))
