"""Plays a bot against the table's reference, and writes up what the games show."""

import math
from collections.abc import Sequence
from time import monotonic

from pydantic import Field

from arena.builtins.bots import built_in, check_table
from arena.errors import Failure
from arena.launch import probe
from arena.model import Settings, Snapshot
from arena.model.schedule import new_seed
from arena.model.settings import Identity, Machines, MaybeWhole
from arena.model.transcript import Replay
from arena.notes import note
from arena.replay.references import reference_at
from arena.standings.documents import Document
from arena.tournament.compare import Comparison, Side, Stopping
from arena.tournament.workers.interface import open_workers
from arena.workbench.review.examples import Example, example_of
from arena.workbench.review.figures import PlayFigures, turn_order
from arena.workbench.review.habits import find_habits
from arena.workbench.review.share import PlayedRound, estimate, played_rounds
from arena_sdk.rules import Rules

_MOST_HABITS = 8
_FEWEST_DEALS = 5  # for an interval
_USUAL_GAMES, _MOST_GAMES = 200, 5000
_WIDEST = 0.022
_LINE_SECONDS = 10


class ReviewOptions(Identity, frozen=True):
    games: MaybeWhole = Field(
        default=None,
        ge=10,
        le=_MOST_GAMES,
        description=f"Games to play, rounded up to {_FEWEST_DEALS} or more whole deals.  "
        f"[default: {_USUAL_GAMES}, and more until the interval is {100 * _WIDEST:g} points wide]",
    )


class CostlyHabit(Document):
    plays: str
    better: str
    times: int
    points: float = Field(description="What mending it would add to `round_share`, in hundredths.")
    example: Example | None


class Review(Side):
    seed: str
    rules: Rules
    reference: str
    rounds: int
    round_share: float
    interval: tuple[float, float]
    counted_share: float
    counted_interval: tuple[float, float]
    figures: PlayFigures
    reference_figures: PlayFigures = Field(description="Of all its seats, in the same rounds.")
    habits: list[CostlyHabit]


class ReviewSoFar:
    """What a bot's games against the reference have shown so far."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.games = rules, 0
        self.rounds: list[PlayedRound] = []
        self.figures, self.reference_figures = (PlayFigures.blank(rules) for _ in range(2))

    def add(self, transcript: bytes, seat: int, deal: int) -> None:
        replay = Replay(self.rules, transcript)
        self.games += 1
        self.rounds += played_rounds(replay, seat, deal)
        for ended in replay.game.ended:
            if seat in (order := turn_order(ended)):
                for place, each in enumerate(order):
                    figures = self.figures if each == seat else self.reference_figures
                    figures.count(ended, each, place)

    @property
    def width(self) -> float:
        """Of the share's interval."""
        return 2 * estimate(self.rounds, [each.fair for each in self.rounds])[1]

    @property
    def enough(self) -> bool:
        return self.games >= _USUAL_GAMES and self.width <= _WIDEST


def play_reference(
    bot: Snapshot, settings: Settings, options: ReviewOptions, machines: Machines
) -> tuple[Comparison, ReviewSoFar]:
    """Raises `BadInput`."""
    rules, reference = settings.rules, reference_at(settings.rules)
    check_table([bot], rules)
    settings = probe.settle(settings, [bot], on_a_cluster=bool(machines.cluster))
    deals = max(math.ceil((options.games or _MOST_GAMES) / rules.players), _FEWEST_DEALS)
    match = Comparison(
        [bot, built_in(reference)],
        settings,
        Stopping(games=deals * rules.players),
        options.seed or new_seed(),
        keeping=True,
        to_the_end=True,
    )
    findings, shown = ReviewSoFar(rules), monotonic()
    note(f"Playing {bot.name} against {reference}.")
    with open_workers(machines, settings.limits) as workers:
        for _ in match.play(workers):
            if match.old.causes:
                break
            for _, result in match.played:
                for game in result.games:
                    findings.add(game.transcript, game.seats.index(0), game.deal)
            match.played.clear()
            if options.games is None and findings.enough:
                break
            if monotonic() - shown > _LINE_SECONDS:
                shown = monotonic()
                note(
                    f"{match.games:,} games: the interval is {100 * findings.width:.1f} points wide"
                )
    return match, findings


def review_of(match: Comparison, findings: ReviewSoFar) -> Review:
    """Of a match that has been played. Raises `Failure`."""
    name, reference = (bot.name for bot in match.bots)
    if gone := match.new.withdrawn:
        raise Failure(f"There is no review: {name} {gone.reason}")
    if match.old.withdrawn or match.old.causes:
        causes = [cause.message for cause in match.old.causes.values()]
        why = match.old.withdrawn.reason if match.old.withdrawn else causes[0]
        raise Failure(
            f"There is no review: the built-in {reference} {why}. Allow it more time or memory."
        )
    rounds = findings.rounds
    share, interval = _with_interval(rounds, [each.fair for each in rounds])
    counted, counted_interval = _with_interval(rounds, [each.counted for each in rounds])
    habits = find_habits([move for each in rounds for move in each.moves], len(rounds))
    return Review.of(
        match.new,
        bot=name,
        seed=match.seed,
        rules=findings.rules,
        reference=reference,
        rounds=len(rounds),
        round_share=share,
        interval=interval,
        counted_share=counted,
        counted_interval=counted_interval,
        figures=findings.figures,
        reference_figures=findings.reference_figures,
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


def _with_interval(
    rounds: Sequence[PlayedRound], shares: Sequence[float]
) -> tuple[float, tuple[float, float]]:
    mean, margin = estimate(rounds, shares)
    low, mean, high = (round(min(max(mean + step * margin, 0), 1), 6) for step in (-1, 0, 1))
    return mean, (low, high)
