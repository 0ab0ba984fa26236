"""The standings, as they are printed."""

import math
from collections.abc import Iterator, Sequence

from arena.cli.options import Style
from arena.cli.render.output import Grid, print_result
from arena.errors import Failure
from arena.model import Action, FaultKind, RankedBy
from arena.notes import note
from arena.quantities import duration
from arena.shell import command
from arena.standings import documents
from arena.standings.documents import Rated, Standing
from arena.standings.ranking import (
    Standings,
    describe_rules,
    games_to_settle,
    rules_flags,
    verdict,
)
from arena.standings.results import Results
from arena.standings.series import CombinedResults
from arena.store.ladders import ENOUGH_GAMES
from arena.store.tournaments import StoredTournament
from arena.text import counted, listed, some

_MATRIX_COLUMNS = 10
_NAMED = 10
_WIDE = 0.04
_ONE_LOOK = (
    "The 95% holds for one look. If games were added because the result was close, it is less sure."
)


def print_tournament(results: Results, style: Style, db: str, *, matrix: bool = False) -> None:
    """A part of a series comes after the series, and names no winner."""
    stored, tournament, standings = results.stored, results.document, results.standings
    if results.series and style is not Style.JSON:
        print_combined(results.series, True, style, db, matrix=matrix)
        if style is Style.CSV:
            return
        print()
    above = _heading(stored, ", this part alone" * bool(results.series))
    if not stored.finished:
        above.insert(1, f"It is {tournament.status}, so these standings are provisional.")
    below = [*_matrices(standings)] if matrix and not results.series else []
    absent = [f"Withdrawn: {each.bot} {each.reason}" for each in tournament.withdrawn]
    absent += [f"Disqualified: {each.bot} ({each.reason})" for each in tournament.disqualified]
    below += absent
    for each in stored.corrections:
        if not each.bot and not each.undone:
            why = f" ({each.reason})" * bool(each.reason)
            below.append(f"This tournament does not count for the ladder{why}.")
    if not results.series:
        below += _faults(standings, db, "--tournament", stored.id)
        below += _conclusion(standings, verdict(standings, final=stored.finished))
        if stored.finished and stored.purpose.permits(Action.EXTEND):
            below += _how_to_settle(standings, stored.id, db)
    _print(style, tournament, above, below, absent)


def print_played(results: Results, style: Style, db: str) -> None:
    """After a run. An extension shows its whole series."""
    stored, series = results.stored, results.series
    if series and style is not Style.JSON:
        withdrawn = [each for each in stored.withdrawn if each.bot in series.standings.keys]
        above = [*_heading(stored), *(f"Withdrawn: {each.bot} {each.reason}" for each in withdrawn)]
        print_combined(series, True, style, db, above)
    else:
        print_tournament(results, style, db)
    if not stored.plan.tables:
        logs = command("bot", "logs", stored.withdrawn[0].bot, db=db)
        raise Failure(f"Too few bots could start to fill a table. To see what one printed: {logs}")


def print_combined(
    results: CombinedResults,
    whole_series: bool,
    style: Style,
    db: str,
    above: Sequence[str] = (),
    matrix: bool = False,
) -> None:
    combined, standings, top = results.document, results.standings, results.top
    first, *later = map(str, combined.tournaments)
    which = f"Tournaments {listed([first, *later])} together" if later else f"Tournament {first}"
    heading = f"{which}: {describe_rules(combined.rules)}; {counted(combined.games, 'game')}"
    notes = [f"Withdrawn: {each.bot} {each.reason}" for each in combined.withdrawn]
    notes += [*_corrections(combined.corrections), *(each.message for each in combined.play_offs)]
    notes += [f"Tournament {each} counts once it has finished." for each in results.awaited]
    below = [*_matrices(standings)] if matrix else []
    below += [*notes, *_faults(standings, db), _ONE_LOOK, *_conclusion(standings, results.verdict)]
    if whole_series and not results.awaited:
        flags = ("--top", len(top.document.bots)) if top else ()
        below += _how_to_settle(top.standings if top else standings, int(first), db, *flags)
    _print(style, combined, [*above, heading], below, notes)


def print_ladder(
    ladder: documents.LadderDocument, standings: Standings, style: Style, db: str
) -> None:
    none = f"No ratings yet. Play a tournament: {command('tournament', 'run', db=db)}"
    above = [f"Ladder: {describe_rules(ladder.rules)}" if ladder.rules else none]
    others = (command("ratings", *rules_flags(e).split(), db=db) for e in ladder.other_ladders)
    below = [f"Another ladder: {each}" for each in others]
    if any(row.waiting for row in ladder.standings):
        below.append(
            f"An old version keeps its row until the new one has {ENOUGH_GAMES} games here, "
            "or as many as the old one."
        )
    below += _corrections(ladder.corrections)
    if not ladder.rules and any(not each.bot for each in ladder.corrections):
        undo = command("tournament", "exclude", "ID", "--undo", db=db)
        below.append(f"To count a tournament: {undo}")
    _print(style, ladder, above, below + _conclusion(standings, verdict(standings, final=False)))


def print_published(rated: documents.Published, closing: str, style: Style, server: str) -> None:
    """From a server, which sends only a document and its verdict."""
    if isinstance(rated, documents.TournamentDocument) and style is not Style.JSON:
        rated = rated.series or rated
    notes = list(_corrections([each for each in rated.corrections if not each.undone]))
    if isinstance(rated, documents.LadderDocument):
        heading = f"Ladder: {describe_rules(rated.rules)}" if rated.rules else "No ratings yet."
        again = command("ratings", "--server", server)
        notes += [f"Another ladder: {again} {rules_flags(each)}" for each in rated.other_ladders]
    else:
        ids = rated.tournaments if isinstance(rated, documents.Combined) else [rated.id]
        which = f"Tournament{'s' * (len(ids) > 1)} {listed([str(each) for each in ids])}"
        heading = f"{which}: {describe_rules(rated.rules)}; {counted(rated.games, 'game')}"
        notes += [f"Withdrawn: {each.bot} {each.reason}" for each in rated.withdrawn]
    if isinstance(rated, documents.Combined):
        notes += [each.message for each in rated.play_offs]
    _print(style, rated, [heading], [*notes, *_conclusion(rated, closing)], notes)


def _print(
    style: Style,
    rated: Rated,
    above: list[str],
    below: Sequence[str | Grid],
    notes: Sequence[str] = (),
) -> None:
    print_result(style, rated, _grid(rated), data=_data(rated.standings), above=above, below=below)
    if style is Style.CSV:  # which has no place for them
        for warning in rated.warnings:
            note(f"Warning: {warning.message}")
        for line in notes:
            note(f"Warning: not in the CSV. {line}")


def _heading(tournament: StoredTournament, more: str = "") -> list[str]:
    name = f" ({tournament.name})" if tournament.name else ""
    games = counted(tournament.games, "game")
    return [
        f"Tournament {tournament.id}{name}{more}: {describe_rules(tournament.rules)}; {games}",
        f"Seed: {tournament.seed}" if tournament.finished else f"Seed hash: {tournament.seed_hash}",
    ]


def _corrections(corrections: Sequence[documents.CorrectionDocument]) -> Iterator[str]:
    if excluded := sorted({each.tournament for each in corrections if not each.bot}, reverse=True):
        which = some([str(each) for each in excluded], _NAMED)
        yield f"Not counted: tournament{'s' * (len(excluded) > 1)} {which}."
    for each in corrections:
        if each.bot and each.tournament not in excluded:
            yield f"Disqualified in tournament {each.tournament}: {each.bot} ({each.reason})"
        elif not each.bot and each.reason:
            yield f"Tournament {each.tournament} was excluded: {each.reason}"


def _faults(standings: Standings, db: str, *flags: object) -> Iterator[str]:
    if any(any(row.faults.values()) for row in standings.rows):
        yield f"Faults: {command('games', '--faults', *flags, db=db)}"


def _how_to_settle(standings: Standings, number: int, db: str, *flags: object) -> Iterator[str]:
    if more := games_to_settle(standings):
        extend = command("tournament", "extend", number, *flags, "--games", more, db=db)
        yield f"To play them: {extend}"
    rows = standings.rows
    if not flags and rows and rows[0].games and 1 < (top := rows[0].rank_range[1]) < len(rows):
        extend = command("tournament", "extend", number, "--top", top, db=db)
        yield f"For a play-off among the first {top}: {extend}"


def _grid(rated: Rated) -> Grid:
    columns = ["Rank", "Bot", "Rating", "mu ± sigma", "Games", "Win rate", "Time/move", "Faults"]
    rows = [
        [
            _rank(row),
            row.bot + " (remote)" * row.remote + " (old version)" * bool(row.waiting),
            f"{row.rating:.2f}",
            f"{row.mu:.2f} ± {row.sigma:.2f}",
            f"{row.games:,}",
            _win_rate(row),
            "-" if (pace := rated.seconds_per_move[row.bot]) is None else duration(pace),
            f"{sum(row.faults.values()):,}",
        ]
        for row in rated.standings
    ]
    if any(row.owner for row in rated.standings):
        columns.insert(2, "Owner")
        for cells, row in zip(rows, rated.standings, strict=True):
            cells.insert(2, row.owner or ("(built-in)" if row.built_in else "-"))
    return Grid(columns, rows, words=["Rank", "Bot", "Owner"])


def _conclusion(standings: Standings | Rated, closing: str) -> list[str]:
    rows = standings.standings if isinstance(standings, Rated) else standings.rows
    unsure = any(len(set(row.rank_range)) > 1 for row in rows)
    legend = "Ranks in brackets are those that the games leave open, at 95%." if unsure else ""
    warnings = [f"Warning: {each.message}" for each in standings.warnings]
    return [line for line in (*warnings, legend, closing) if line]


def _matrices(standings: Standings) -> Iterator[str | Grid]:
    """In strips, so that a large field still fits a terminal."""
    if not standings.board.tallies:
        return
    if standings.ranked_by is RankedBy.WINS:
        yield "Head to head: the row's % of the games that it or the column's rank won"
    else:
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
    if high - low >= _WIDE:  # whole numbers keep the usual table within 80 columns
        return f"{row.win_rate:.1%} ({math.floor(100 * low)}–{math.ceil(100 * high)})"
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
            row.owner or "",
            str(row.built_in).lower(),
        ]
        for row in standings
    ]
    return Grid(
        [*columns.split(), "win_rate_low", "win_rate_high", *FaultKind, "owner", "built_in"], rows
    )
