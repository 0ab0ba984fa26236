"""A review's share of rounds, its figures beside the reference's, and its habits."""

from collections.abc import Iterator

from arena.builtins.bots import NASH
from arena.text import counted
from arena.workbench.review.match import Review


def review_lines(review: Review) -> Iterator[str]:
    takes = f"{review.bot} takes {review.round_share:.1%} of rounds against {review.reference}"
    won = f"won {review.wins:,} of {review.games:,} games"
    if review.reference == NASH:
        yield f"{takes}, with the luck taken out ({_range(review.interval)} at 95%)."
        yield (
            f"As the cards fell, it took {review.counted_share:.1%} of {review.rounds:,} rounds "
            f"({_range(review.counted_interval)}), and {won}."
        )
    else:
        yield f"{takes} ({_range(review.interval)} at 95%)."
        seats = review.rules.players
        yield f"At {seats} seats, {1 / seats:.1%} is level. It {won}, in {review.rounds:,} rounds."
    if lost := sum(review.faults.values()):
        yield f"It forfeited {counted(lost, 'game')}. Each forfeit counts as a round thrown away."
    yield from _figure_lines(review)
    if not review.habits:
        yield "\nThese games show no costly habit."
    else:
        yield "\nIts costliest habits. A point is one round in a hundred."
    if review.reference != NASH:
        yield "Costs are master's estimates. It is a strong player, and not a solution."
    for number, habit in enumerate(review.habits, 1):
        times = counted(habit.times, "time")
        yield f"\n{number}. {habit.plays}: {times}, {habit.points:.1f} points"
        yield f"   Better: {habit.better}."
        if example := habit.example:
            yield f"     view = {example.view}"
            yield f"     # It played {example.played}. Better: {example.better}"
    if any(habit.example for habit in review.habits):
        yield "\nIn a test, ask one bot for its move many times: it may choose at random."
    yield f"\nSeed: {review.seed}"


def _figure_lines(review: Review) -> Iterator[str]:
    mine, theirs = review.figures.rates(), review.reference_figures.rates()
    width = max(len(review.bot), 12)
    yield f"\n{'':32}{review.bot:>{width}}  {review.reference:>12}"
    for label in mine:
        yield f"{label:32}{mine[label]!s:>{width}}  {theirs[label]!s:>12}"


def _range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"
