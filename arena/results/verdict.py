"""What a table comes to: who won and how surely, and who beats whom."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

from arena.ratings.intervals import critical_value, differences
from arena.results.standings import Table
from arena.text import listed

_HOPELESS = 1_000_000


class Meeting(NamedTuple):
    """Two bots' games together, and the share in which the first placed higher, ties as halves."""

    games: int
    share: float


def head_to_head(table: Table) -> dict[str, dict[str, Meeting]]:
    """By bot and then opponent, both in order of rank, for those that have met."""
    games: dict[tuple[int, int], int] = defaultdict(int)
    ahead: dict[tuple[int, int], float] = defaultdict(float)
    for bots, tally in table.board.tallies.items():
        for i, first in enumerate(bots):
            for j, second in enumerate(bots):
                games[first, second] += tally.games * (i != j)
                ahead[first, second] += tally.ahead[i][j]
    return {
        row.bot: {
            other.bot: Meeting(count, ahead[row.key, other.key] / count)
            for other in table.standings
            if (count := games[row.key, other.key])
        }
        for row in table.standings
    }


def verdict(table: Table, *, final: bool) -> str:
    """One or two plain sentences. `final` is for a tournament that has finished."""
    rows = table.standings
    if len(rows) < 2 or not rows[0].score.games:
        return "Too few games were rated to name a winner." if rows else ""
    leader, verb = rows[0], "wins" if final else "leads"
    rivals = [row for row in rows[1:] if row.rank_range[0] == 1]
    if not rivals and leader.rank_range == (1, 1):
        return f"{leader.bot} {verb}, and is better than every other bot with 95% confidence."
    rivals = rivals or [rows[1]]
    names = [row.bot for row in rivals[:3]] + [f"{len(rivals) - 3} more"] * (len(rivals) > 3)
    doubt = f"{leader.bot} {verb} on rating, but the games cannot tell it from {listed(names)}."
    more = _games_to_settle(table, leader.key, [row.key for row in rivals])
    if more is None:
        return f"{doubt} Too little separates them to say how many more games would."
    return f"{doubt} If the gap is real, about {more:,} more games a table would settle the top."


def _games_to_settle(table: Table, leader: int, rivals: list[int]) -> int | None:
    """Until the narrowest gap, as it stands, would reach the bar. Errors shrink as 1/sqrt(n)."""
    gaps = [
        differences(table.board, [leader, rival], table.contrast).get((leader, rival))
        for rival in rivals
    ]
    narrowest = min(abs(gap.mean) / gap.error if gap else 0.0 for gap in gaps)
    if narrowest < 1e-6:
        return None
    played = [tally.games for bots, tally in table.board.tallies.items() if leader in bots]
    growth = (critical_value(len(table.standings)) / narrowest) ** 2
    more = max(10.0, sum(played) / len(played) * (growth - 1))
    step = 10 ** max(1, int(math.log10(more)) - 1)
    return math.ceil(more / step) * step if more < _HOPELESS else None
