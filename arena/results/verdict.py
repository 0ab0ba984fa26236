"""What a table comes to: who won and how surely, and who beats whom."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

from arena.ratings.intervals import Evidence, weigh
from arena.results.standings import Standing, Table
from arena.text import listed

_HOPELESS = 1_000_000
_NAMED = 3
_LIKELY = 0.84  # standard errors to spare, so that a gap shows four times in five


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
    leader, *others = rows
    evidence = weigh(table.board, [row.key for row in rows], table.contrast)
    opening = f"{leader.bot} {'wins' if final else 'leads'}"
    rivals = [row for row in others if row.key not in evidence.worse[leader.key]]
    if not rivals:
        return f"{opening}, and is better than every other bot with 95% confidence."
    if betters := [row for row in rivals if leader.key in evidence.worse[row.key]]:
        return f"{opening} on rating, but {_names(betters)} scored better, with 95% confidence."
    doubt = f"{opening} on rating, but the games cannot tell it from {_names(rivals)}."
    contenders = [row.key for row in (leader, *rivals)]
    if any((leader.key, row.key) not in evidence.leads for row in rivals):
        return f"{doubt} To settle the top, play them in one tournament, at every table."
    more = _games_to_settle(table, evidence, contenders)
    if more is None:
        return f"{doubt} Too little separates them to say how many more games would."
    return f"{doubt} If the gap is real, about {more:,} more games a table should settle the top."


def _names(rows: list[Standing]) -> str:
    rest = len(rows) - _NAMED
    return listed([row.bot for row in rows[:_NAMED]] + [f"{rest} more"] * (rest > 0))


def _games_to_settle(table: Table, evidence: Evidence, contenders: list[int]) -> int | None:
    """Until the best scorer's narrowest lead would clear the bar. Leads grow as sqrt(games)."""
    narrowest, best = max(
        (min(evidence.leads.get((bot, other), 0.0) for other in contenders if other != bot), bot)
        for bot in contenders
    )
    if narrowest < 1e-6:
        return None
    played = [tally.games for bots, tally in table.board.tallies.items() if best in bots]
    growth = ((evidence.bar + _LIKELY) / narrowest) ** 2
    more = max(10.0, sum(played) / len(played) * (growth - 1))
    step = 10 ** max(1, int(math.log10(more)) - 1)
    return math.ceil(more / step) * step if more < _HOPELESS else None
