"""The ratings table, as it is printed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.cli.options import TableFormat, command
from arena.cli.render.output import Grid, print_result
from arena.model.games import FaultKind
from arena.quantities import duration
from arena.results import documents
from arena.results.standings import (
    LadderTable,
    Standing,
    Table,
    TournamentTable,
    describe_rules,
    rules_flags,
)
from arena.results.verdict import head_to_head, verdict
from arena.store.tournaments import Status
from arena.text import counted

_MATRIX_COLUMNS = 10


def print_tournament(
    table: TournamentTable, style: TableFormat, db: str, *, matrix: bool = False
) -> None:
    tournament = table.tournament
    name = f" ({tournament.name})" if tournament.name else ""
    games = counted(tournament.games, "game")
    above = [f"Tournament {tournament.id}{name}: {describe_rules(tournament.rules)}; {games}"]
    if tournament.status is Status.FINISHED:
        above.append(f"Seed: {tournament.seed}")
    else:
        above.append(f"It is {tournament.status}, so these standings are provisional.")
        above.append(f"Seed hash: {tournament.seed_hash}")
    below: list[str | Grid] = [*_matrices(table)] if matrix and table.board.tallies else []
    below += [f"Withdrawn: {each.bot} {each.reason}" for each in tournament.withdrawn]
    if any(row.score.faults for row in table.standings):
        below.append(
            f"Faults: {command('games', '--faults', '--tournament', tournament.id, db=db)}"
        )
    print_result(
        style,
        documents.tournament(table),
        _grid(table.standings),
        data=_data(table.standings),
        above=above,
        below=[*below, *_conclusion(table, final=tournament.status is Status.FINISHED)],
    )


def print_ladder(table: LadderTable, style: TableFormat) -> None:
    if table.rules:
        above = [f"Ladder: {describe_rules(table.rules)}"]
    else:
        above = ["No ratings yet. Play a tournament: arena tournament run"]
    print_result(
        style,
        documents.ladder(table),
        _grid(table.standings),
        data=_data(table.standings),
        above=above,
        below=[f"Another ladder: arena ratings {rules_flags(other)}" for other in table.others]
        + _conclusion(table, final=False),
    )


def _grid(standings: Sequence[Standing]) -> Grid:
    columns = ["Rank", "Bot", "Rating", "mu ± sigma", "Games", "Win rate", "Time/move", "Faults"]
    rows = [
        [
            _rank(row),
            row.bot + (" (remote)" if row.remote else ""),
            f"{row.rating:.2f}",
            f"{row.score.mu:.2f} ± {row.score.sigma:.2f}",
            f"{row.score.games:,}",
            f"{row.win_rate:.1%} ±{50 * (row.win_interval[1] - row.win_interval[0]):.1f}",
            "-" if row.seconds_per_move is None else duration(row.seconds_per_move),
            f"{sum(row.score.faults.values()):,}",
        ]
        for row in standings
    ]
    return Grid(columns, rows, words=["Rank", "Bot"])


def _conclusion(table: Table, *, final: bool) -> list[str]:
    unsure = any(len(set(row.rank_range)) > 1 for row in table.standings)
    legend = "Ranks in brackets are those that the games leave open, at 95%." if unsure else ""
    return [line for line in (legend, verdict(table, final=final)) if line]


def _matrices(table: Table) -> Iterator[str | Grid]:
    """In strips, so that a large field still fits a terminal."""
    yield "Head to head: % of games together in which the row placed above the column's rank"
    meetings = head_to_head(table)
    for start in range(0, len(table.standings), _MATRIX_COLUMNS):
        others = table.standings[start : start + _MATRIX_COLUMNS]
        rows = [
            [
                f"{row.rank} {row.bot}",
                *(
                    f"{100 * met.share:.0f}" if (met := meetings[row.bot].get(other.bot)) else "-"
                    for other in others
                ),
            ]
            for row in table.standings
        ]
        yield Grid(["Bot", *(str(other.rank) for other in others)], rows, words=["Bot"])


def _rank(row: Standing) -> str:
    best, worst = row.rank_range
    return str(row.rank) if best == worst else f"{row.rank} ({best}–{worst})"


def _data(standings: Sequence[Standing]) -> Grid:
    columns = "rank rank_best rank_worst bot version rating mu sigma games wins win_rate"
    rows = [
        [
            row.rank,
            *row.rank_range,
            row.bot,
            row.version,
            *(round(figure, 6) for figure in (row.rating, row.score.mu, row.score.sigma)),
            row.score.games,
            row.score.wins,
            *(round(figure, 6) for figure in (row.win_rate, *row.win_interval)),
            *(row.score.faults.get(kind, 0) for kind in FaultKind),
        ]
        for row in standings
    ]
    return Grid([*columns.split(), "win_rate_low", "win_rate_high", *FaultKind], rows)
