"""Plays a bot against `nash`, and writes up what the games show."""

from collections.abc import Callable, Iterator, Sequence

from pydantic import Field

from arena.builtins.bots import NASH, built_in
from arena.errors import Failure
from arena.launch import probe
from arena.model import GameRecord, Settings, Snapshot
from arena.model.schedule import new_seed
from arena.model.settings import Identity, Limits, Machines, Whole
from arena.model.transcript import Replay
from arena.notes import note
from arena.standings.documents import Document
from arena.tournament.compare import Comparison, Side, Stopping
from arena.tournament.workers.interface import open_workers
from arena.workbench.review.examples import Example, example_of
from arena.workbench.review.habits import find_habits
from arena.workbench.review.share import PlayedRound, estimate, played_rounds
from arena_sdk.rules import Rules

_MOST_HABITS = 8


class ReviewOptions(Identity, frozen=True):
    games: Whole = Field(
        default=200, ge=10, le=5000, description="Games to play, rounded up to whole deals."
    )


class CostlyHabit(Document):
    plays: str
    better: str
    times: int
    points: float = Field(description="What mending it would add to `round_share`, in hundredths.")
    example: Example | None


class Review(Side):
    seed: str
    rounds: int
    round_share: float
    interval: tuple[float, float]
    counted_share: float
    counted_interval: tuple[float, float]
    habits: list[CostlyHabit]


def play_nash(
    bot: Snapshot,
    limits: Limits,
    options: ReviewOptions,
    machines: Machines,
    follow: Callable[[Comparison, Iterator[None], int], None],
) -> Comparison:
    """`follow` takes the match through its looks, and is told how many games it will have."""
    settings = probe.settle(Settings(limits=limits), [bot], on_a_cluster=bool(machines.cluster))
    match = against_nash(bot, settings, options.games, options.seed or new_seed())
    note(f"Playing {bot.name} against nash.")
    with open_workers(machines) as workers:
        follow(match, match.play(workers), options.games)
    return match


def against_nash(bot: Snapshot, settings: Settings, games: int, seed: str) -> Comparison:
    stopping = Stopping(games=games + games % 2)
    return Comparison(
        [bot, built_in(NASH)], settings, stopping, seed, keeping=True, to_the_end=True
    )


def review_of(match: Comparison, name: str) -> Review:
    """Of a match that has been played. Raises `Failure`."""
    if gone := match.new.withdrawn:
        raise Failure(f"There is no review: {name} {gone.reason}")
    if match.old.withdrawn or match.old.causes:
        causes = [cause.message for cause in match.old.causes.values()]
        why = match.old.withdrawn.reason if match.old.withdrawn else causes[0]
        raise Failure(f"There is no review: the built-in nash {why}. Allow it more time or memory.")
    rounds = list(rounds_of([game for _, result in match.played for game in result.games]))
    share, interval = _with_interval(rounds, [each.fair for each in rounds])
    counted, counted_interval = _with_interval(rounds, [each.counted for each in rounds])
    habits = find_habits([move for each in rounds for move in each.moves], len(rounds))
    return Review.of(
        match.new,
        bot=name,
        seed=match.seed,
        rounds=len(rounds),
        round_share=share,
        interval=interval,
        counted_share=counted,
        counted_interval=counted_interval,
        habits=[
            CostlyHabit.of(
                habit,
                times=len(habit.choices),
                points=round(100 * habit.cost / len(rounds), 2),
                example=example_of(habit),
            )
            for habit in habits[:_MOST_HABITS]
        ],
    )


def rounds_of(games: Sequence[GameRecord]) -> Iterator[PlayedRound]:
    for game in games:
        yield from played_rounds(Replay(Rules(), game.transcript), game.seats.index(0), game.deal)


def _with_interval(
    rounds: Sequence[PlayedRound], shares: Sequence[float]
) -> tuple[float, tuple[float, float]]:
    mean, margin = estimate(rounds, shares)
    low, mean, high = (round(min(max(mean + step * margin, 0), 1), 6) for step in (-1, 0, 1))
    return mean, (low, high)
