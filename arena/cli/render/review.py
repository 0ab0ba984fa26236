"""A review's progress, its share of rounds, and its habits."""

from collections.abc import Iterator
from time import monotonic

from arena.notes import note
from arena.text import counted
from arena.tournament.compare import Comparison
from arena.workbench.review.match import Review

_LINE_SECONDS = 10


def count_games(match: Comparison, looks: Iterator[None], total: int) -> None:
    shown = monotonic()
    for _ in looks:
        if monotonic() - shown > _LINE_SECONDS and match.games < total:
            shown = monotonic()
            note(f"{match.games:,} of {total:,} games")


def review_lines(review: Review) -> Iterator[str]:
    yield (
        f"{review.bot} takes {review.round_share:.1%} of rounds against nash, with the luck taken "
        f"out ({_range(review.interval)} at 95%)."
    )
    yield (
        f"As the cards fell, it took {review.counted_share:.1%} of {review.rounds:,} rounds "
        f"({_range(review.counted_interval)}), and won {review.wins:,} of {review.games:,} games."
    )
    if lost := sum(review.faults.values()):
        yield f"It forfeited {counted(lost, 'game')}. Each forfeit counts as a round thrown away."
    if not review.habits:
        yield "\nThese games show no costly habit."
    else:
        yield "\nIts costliest habits. A point is one round in a hundred."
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


def _range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"
