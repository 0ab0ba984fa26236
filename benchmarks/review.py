"""Whether a review can be trusted. Exits 1 if it falls short.

python -m benchmarks.review interval [REPEATS]  its width, and how often it holds the truth
python -m benchmarks.review habits              planted habits, and greedy's own mended
python -m benchmarks.review planted [GAMES]     habits planted in master, at four seats
python -m benchmarks.review mended              counting's first two habits there, mended
python -m benchmarks.review costs [ROUNDS]      what master says a move costs, and what it does
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.workbench.review.share import estimate
from example_bots.greedy_bot import Greedy
from example_bots.nash.bot import Nash
from tests.master import rounds as four_seats
from tests.master.mends import MENDED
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
        found = shown_habits(bot, rounds)
        if bot is Greedy:
            met &= [habit.better for habit in found[:2]] == [CURE, CURE]
        else:
            met &= not found if bot is Nash else found[0].plays.startswith(bot.found_as)
    source, before = (
        (ROOT / "example_bots/greedy_bot.py").read_text(),
        "    if move.card is Card.KING:",
    )
    return is_better(source.replace(before, MENDS[1:] + before), "greedy") and met


def planted(games=200):
    met = True
    for player in *four_seats.PLANTED, four_seats.itself:
        rounds = four_seats.findings_against_master(player, games, "planted").rounds
        found, words = shown_habits(player, rounds), four_seats.PLANTED.get(player)
        met &= bool(found) and found[0].plays.startswith(words) if words else not found
    return met


def mended():
    rounds = four_seats.findings_against_master(four_seats.counting, 400, "habits").rounds
    first = [habit.plays for habit in shown_habits(four_seats.counting, rounds)[:2]]
    if unknown := set(first) - MENDED.keys():
        sys.exit(f"Write a mend in tests/master/mends.py for: {unknown}")
    source = (ROOT / "tests/master/mends.py").read_text().replace("= MENDED  #", f"= {first}  #")
    counting = (ROOT / "example_bots/counting_bot.py").read_text()
    source = source.replace("example_bots.counting_bot", "original")
    return is_better(source, "counting", "--players", "4", original=counting)


def costs(rounds=6000):
    found = list(four_seats.estimated_and_real_costs(four_seats.counting, rounds, "costs"))
    for low, high in (0, 5), (5, 10), (10, 1000), (0, 1000):
        some = [each for each in found if low <= 100 * each[0] < high]
        said, game, share = map(in_points, zip(*some, strict=True))
        print(f"From {low} points, {len(some)} moves: said {said}; game {game}; rounds {share}")
    said, real, _ = map(sum, zip(*found, strict=True))
    return 2 / 3 < real / said < 3 / 2


def in_points(shares):
    margin = 1.96 * statistics.stdev(shares) / len(shares) ** 0.5
    return f"{100 * statistics.fmean(shares):.1f} ±{100 * margin:.1f}"


def shown_habits(bot, rounds):
    found = habits_in(rounds)
    share, margin = estimate(rounds, [each.fair for each in rounds])
    print(f"{bot.__name__}: {share:.1%} ±{100 * margin:.1f} of rounds, {len(found)} habits")
    for habit in found[:3]:
        print(f"  {habit.plays}: {100 * habit.cost / len(rounds):.1f} points")
    return found


def is_better(source, old, *flags, **modules):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"bot": source, **modules}.items():
            Path(folder, f"{name}.py").write_text(text)
        words = ["compare", folder, old, *flags, "--seed", "mended", "--format", "json"]
        result = json.loads(subprocess.check_output([*ARENA, *words], cwd=folder))
    low, high = result["interval"]
    print(f"Mended: {result['verdict']}, {low:.1%} to {high:.1%} in {result['games']} games")
    return result["verdict"] == "better"


if __name__ == "__main__":
    chosen = {each.__name__: each for each in (interval, habits, planted, mended, costs)}
    sys.exit(not chosen[sys.argv[1]](*map(int, sys.argv[2:])))
