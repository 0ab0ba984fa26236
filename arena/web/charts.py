"""The geometry of the charts. Places are percentages, so that a chart fits any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Self

from arena.model import Score
from arena.standings.documents import Standing
from arena.web.queries.profiles import Moment, Record

_LABELLED = 8
_LABEL_GAP = 7.0
_WARM_UP = 10  # games, before which a rating is mostly its prior


@dataclass(frozen=True)
class Axis:
    """From `low` at 0 to `high` at 100."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Sequence[float]) -> Self:
        low, high = min(values, default=0.0), max(values, default=1.0)
        margin = (high - low) * 0.04 or 1.0
        return cls(low - margin, high + margin)

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[float]:
        """Two to six round numbers."""
        span = self.high - self.low
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 6)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [round(step * count, 6) for count in steps]


@dataclass(frozen=True)
class Curve:
    """`label_at` is `None` for a bot that is drawn faintly, behind the leaders."""

    bot: str
    points: str
    end: tuple[float, float]
    label_at: float | None


@dataclass(frozen=True)
class History:
    """Ticks are a place and its label. Vertical places run from the top."""

    lines: Sequence[Curve]
    across: Sequence[tuple[float, str]]
    down: Sequence[tuple[float, str]]


def rating_axis(standings: Sequence[Standing]) -> Axis:
    """Wide enough for three sigmas each side of every bot's mu."""
    ends = [row.mu + side * row.sigma for row in standings for side in (-3, 3)]
    return Axis.around(ends)


def history(scores: Mapping[str, Score | Record]) -> History | None:
    """Each bot's rating against its games, on a log scale; `None` if there is no line to draw."""
    courses = [(bot, _course(score)) for bot, score in scores.items() if score.games]
    if any(score.games >= 4 * _WARM_UP for score in scores.values()):
        courses = [(bot, [p for p in ps if p[0] >= _WARM_UP] or ps[-1:]) for bot, ps in courses]
    points = [point for _, course in courses for point in course]
    counts = {games for games, _ in points}
    if len(counts) < 2:
        return None
    x = Axis(math.log10(min(counts)), math.log10(max(counts)))
    y = Axis.around([value for _, value in points])
    drawn = [
        [(x.at(math.log10(games)), round(100 - y.at(value), 2)) for games, value in course]
        for _, course in courses
    ]
    labels = _spread([places[-1][1] for places in drawn[:_LABELLED]])
    return History(
        [
            Curve(
                bot,
                " ".join(f"{left},{top}" for left, top in places),
                places[-1],
                labels[index] if index < len(labels) else None,
            )
            for index, ((bot, _), places) in enumerate(zip(courses, drawn, strict=True))
        ],
        [(x.at(math.log10(games)), _short(games)) for games in _round_counts(counts)],
        [(round(100 - y.at(value), 2), f"{value:g}") for value in y.ticks],
    )


def short_names(names: Sequence[str], length: int) -> dict[str, str]:
    """Each within `length`, and cut where that keeps what tells it from the others."""

    def cut(name: str) -> str:
        if len(name) <= length:
            return name
        others = [other for other in names if other != name]
        shared = max((len(commonprefix([name, other])) for other in others), default=0)  # noqa: RUF071
        if shared < length - 1:
            return f"{name[: length - 1]}…"
        rest = name[min(shared - 2, len(name) - length + 1) :]
        return f"…{rest}" if len(rest) < length else f"…{rest[: length - 2]}…"

    return {name: cut(name) for name in names}


def heat(share: float) -> int:
    """A shade from 0, far behind, through 4, level, to 8, far ahead."""
    return 4 + int(math.copysign(sum(abs(share - 0.5) > gap for gap in _SHADES), share - 0.5))


_SHADES = (0.025, 0.1, 0.2, 0.35)


def _course(score: Score | Record) -> list[tuple[int, float]]:
    steps = [(m.games, m.mu, m.sigma) if isinstance(m, Moment) else m for m in score.history]
    earlier = [(games, mu - 3 * sigma) for games, mu, sigma in steps if 0 < games < score.games]
    return [*earlier, (score.games, score.rating)]


def _spread(places: list[float]) -> list[float]:
    """Labels near their places, which are in order, moved apart so that none overlaps."""
    spread = list(places)
    for index in range(1, len(spread)):
        spread[index] = max(spread[index], spread[index - 1] + _LABEL_GAP)
    floor = 98.0
    for index in reversed(range(len(spread))):
        spread[index] = round(min(spread[index], floor), 2)
        floor = spread[index] - _LABEL_GAP
    return spread


def _round_counts(counts: set[int]) -> list[int]:
    low, high = min(counts), max(counts)
    leads = (1,) if high / low > 300 else (1, 3) if high / low > 30 else (1, 2, 5)
    every = [lead * 10**power for power in range(10) for lead in leads]
    return [count for count in every if low <= count <= high] or [low, high]


def _short(count: int) -> str:
    if count >= 1_000_000:
        return f"{count / 1_000_000:g}M"
    return f"{count / 1000:g}k" if count >= 1000 else str(count)
