"""A play-off reorders its contenders in the standings of a series, and changes no rating there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from arena.standings.documents import PlayOffDocument, Standing
from arena.standings.ranking import Standings, verdict
from arena.store.tournaments import StoredTournament
from arena.text import listed


@dataclass(frozen=True)
class PlayOff:
    """`standings` are those of the contenders alone, from its games alone."""

    document: PlayOffDocument
    standings: Standings

    def verdict(self, *, final: bool) -> str:
        leader = f"{self.document.bots[0]} {'wins' if final else 'leads'}"
        if len(self.standings.rows) < 2:
            return f"{leader}, after a withdrawal from the play-off."
        if _is_level(self.standings):
            return f"{leader} on its earlier games, since the play-off ended level."
        score = listed([f"{row.bot} {row.wins:,}" for row in self.standings.rows])
        return f"In the play-off, {verdict(self.standings, final=final)} Games won there: {score}."


def settle(
    series: Standings, parts: Sequence[StoredTournament], played: Standings
) -> Iterator[PlayOff]:
    """Reorder `series` by the play-off that these `parts` make, whose standings are `played`.

    No contender passes a bot that took no part, such as a late entry that has come between them.
    One that was withdrawn comes last, so that it gains nothing by failing. If they all won
    equally often, their order stands.
    """
    field = {bot.name: bot for part in parts for bot in part.plan.entrants}
    rated = {row.bot for row in played.rows if row.games}
    withdrawn = {each.bot for part in parts for each in part.withdrawn} - rated
    for took_part, group in groupby(list(series.rows), lambda row: row.bot in parts[0].contenders):
        rows = {row.bot: row for row in group}
        if not took_part or len(rows) < 2:
            continue
        entrants = {played.keys[bot]: field[bot] for bot in rows if bot in rated}
        among = Standings(played.board, entrants, played.contrast)
        unrated = [bot for bot in rows if bot not in rated]
        level = _is_level(among)
        played_out = [bot for bot in rows if bot in rated] if level else among.keys
        order = [*played_out, *sorted(unrated, key=lambda bot: bot in withdrawn)]
        if len(among.rows) < 2 and (withdrawn.isdisjoint(rows) or withdrawn >= rows.keys()):
            continue
        first = min(row.rank for row in rows.values())
        ranges = {row.bot: row.rank_range for row in among.rows}
        for rank, bot in enumerate(order, first):
            _place(rows[bot], rank, range(first, first + len(order)), ranges.get(bot))
        series.sort_by_rank()
        numbers = [each.id for each in parts]
        message = (
            f"A play-off (tournament{'s' * (len(parts) > 1)} {listed([*map(str, numbers)])}) "
            f"{'ended level, and kept' if level else 'decided'} ranks {first} to "
            f"{first + len(order) - 1}: {', then '.join(order)}. Its games change no rating here."
        )
        document = PlayOffDocument(
            tournaments=numbers, first_rank=first, bots=order, standings=among.rows, message=message
        )
        yield PlayOff(document, among)


def _is_level(among: Standings) -> bool:
    return len(among.rows) > 1 and len({(row.wins, row.games) for row in among.rows}) == 1


def _place(row: Standing, rank: int, places: range, within: tuple[int, int] | None) -> None:
    """Its range is that `within` the play-off, widened by any doubt about the other bots."""
    best, worst = row.rank_range
    if within:
        best = min(best, places[0]) + within[0] - 1
        worst = max(worst, places[-1]) - (len(places) - within[1])
    row.rank, row.rank_range = rank, (min(best, rank), max(worst, rank))
