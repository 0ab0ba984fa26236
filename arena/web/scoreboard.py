"""Lays a table out for a projector: a line for every team, in as few columns as will hold them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.standings.documents import Standing

_MOST_ROWS = (10, 20, 20)
"""In each column, where there are one, two or three."""
_LEAST_ROWS = 7


@dataclass(frozen=True)
class Line:
    """A bot that has no `row` has a `remark`, which says why."""

    bot: str
    owner: str | None
    row: Standing | None
    remark: str


@dataclass(frozen=True)
class Scoreboard:
    """The columns are filled to one length with `None`. The `leader` is the best of the teams."""

    columns: Sequence[Sequence[Line | None]]
    leader: Line | None
    left_out: int


def scoreboard(
    rows: Sequence[Standing], remarks: Mapping[str, str], owners: Mapping[str, str]
) -> Scoreboard:
    """`remarks` and `owners` are by bot. One with a remark and no row gets a line at the end."""
    rated = [
        Line(row.bot, row.owner, row, "built-in" if row.built_in else remarks.get(row.bot, ""))
        for row in rows
    ]
    unrated = sorted(remarks.keys() - {row.bot for row in rows})
    lines = [*rated, *(Line(bot, owners.get(bot), None, remarks[bot]) for bot in unrated)]
    teams = [line for line in lines if not (line.row and line.row.built_in)]
    room = len(_MOST_ROWS) * _MOST_ROWS[-1]
    shown = lines if len(lines) <= room else teams[:room]
    count = next(n for n, most in enumerate(_MOST_ROWS, 1) if len(shown) <= n * most)
    length = max(_LEAST_ROWS, math.ceil(len(shown) / count))
    filled = [*shown, *[None] * (count * length - len(shown))]
    return Scoreboard(
        [filled[start : start + length] for start in range(0, len(shown), length)],
        next((line for line in teams if line.row), None),
        len(lines) - len(shown),
    )
