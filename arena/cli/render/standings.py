"""The standings, as they are printed."""

from collections.abc import Iterator, Sequence

from sqlmodel import Session

from arena.cli.options import Style, command
from arena.cli.render.output import Grid, print_result
from arena.model import FaultKind
from arena.quantities import duration
from arena.results import documents
from arena.results.documents import Rated, Standing
from arena.results.standings import (
    Standings,
    describe_rules,
    rules_flags,
    tournament_document,
    tournament_standings,
    verdict,
)
from arena.store import tournaments
from arena.text import counted

_MATRIX_COLUMNS = 10


def print_tournament(
    session: Session, number: int, style: Style, db: str, *, matrix: bool = False
) -> None:
    stored = tournaments.load(session, number)
    standings = tournament_standings(session, stored)
    tournament = tournament_document(stored, standings)
    name = f" ({tournament.name})" if tournament.name else ""
    games = counted(tournament.games, "game")
    above = [f"Tournament {number}{name}: {describe_rules(tournament.rules)}; {games}"]
    if stored.finished:
        above.append(f"Seed: {tournament.seed}")
    else:
        above.append(f"It is {tournament.status}, so these standings are provisional.")
        above.append(f"Seed hash: {tournament.seed_hash}")
    below: list[str | Grid] = [*_matrices(standings)] if matrix and standings.board.tallies else []
    below += [f"Withdrawn: {each.bot} {each.reason}" for each in tournament.withdrawn]
    if any(any(row.faults.values()) for row in standings.rows):
        below.append(f"Faults: {command('games', '--faults', '--tournament', number, db=db)}")
    _print(style, tournament, above, [*below, *_conclusion(standings, final=stored.finished)])


def print_ladder(ladder: documents.Ladder, standings: Standings, style: Style) -> None:
    none = "No ratings yet. Play a tournament: arena tournament run"
    above = [f"Ladder: {describe_rules(ladder.rules)}" if ladder.rules else none]
    below = [f"Another ladder: arena ratings {rules_flags(each)}" for each in ladder.other_ladders]
    _print(style, ladder, above, below + _conclusion(standings, final=False))


def _print(style: Style, rated: Rated, above: list[str], below: Sequence[str | Grid]) -> None:
    print_result(style, rated, _grid(rated), data=_data(rated.standings), above=above, below=below)


def _grid(rated: Rated) -> Grid:
    columns = ["Rank", "Bot", "Rating", "mu ± sigma", "Games", "Win rate", "Time/move", "Faults"]
    rows = [
        [
            _rank(row),
            row.bot + (" (remote)" if row.remote else ""),
            f"{row.rating:.2f}",
            f"{row.mu:.2f} ± {row.sigma:.2f}",
            f"{row.games:,}",
            _win_rate(row),
            "-" if (pace := rated.seconds_per_move[row.bot]) is None else duration(pace),
            f"{sum(row.faults.values()):,}",
        ]
        for row in rated.standings
    ]
    return Grid(columns, rows, words=["Rank", "Bot"])


def _conclusion(standings: Standings, *, final: bool) -> list[str]:
    unsure = any(len(set(row.rank_range)) > 1 for row in standings.rows)
    legend = "Ranks in brackets are those that the games leave open, at 95%." if unsure else ""
    return [line for line in (legend, verdict(standings, final=final)) if line]


def _matrices(standings: Standings) -> Iterator[str | Grid]:
    """In strips, so that a large field still fits a terminal."""
    yield "Head to head: % of games together in which the row placed above the column's rank"
    meetings = standings.head_to_head
    for start in range(0, len(standings.rows), _MATRIX_COLUMNS):
        others = standings.rows[start : start + _MATRIX_COLUMNS]
        rows = [
            [
                f"{row.rank} {row.bot}",
                *(
                    f"{100 * met.share:.0f}" if (met := meetings[row.bot].get(other.bot)) else "-"
                    for other in others
                ),
            ]
            for row in standings.rows
        ]
        yield Grid(["Bot", *(str(other.rank) for other in others)], rows, words=["Bot"])


def _rank(row: Standing) -> str:
    best, worst = row.rank_range
    return str(row.rank) if best == worst else f"{row.rank} ({best}–{worst})"


def _win_rate(row: Standing) -> str:
    """Near 0 or 100% the interval is lopsided, so no one margin would be true."""
    low, high = row.win_rate_interval
    return f"{row.win_rate:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def _data(standings: Sequence[Standing]) -> Grid:
    columns = "rank rank_best rank_worst bot version rating mu sigma games wins win_rate"
    rows = [
        [
            row.rank,
            *row.rank_range,
            row.bot,
            row.version,
            *(round(figure, 6) for figure in (row.rating, row.mu, row.sigma)),
            row.games,
            row.wins,
            *(round(figure, 6) for figure in (row.win_rate, *row.win_rate_interval)),
            *row.faults.values(),
        ]
        for row in standings
    ]
    return Grid([*columns.split(), "win_rate_low", "win_rate_high", *FaultKind], rows)
