"""`arena ratings`, `report`, and `tournament list`, `show`, `export` and `verify`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    PlainStyle,
    Server,
    Style,
    TextOrJson,
    TournamentId,
)
from arena.cli.render.grades import print_grades
from arena.cli.render.output import Grid, print_json, print_result, say
from arena.cli.render.standings import (
    print_combined,
    print_ladder,
    print_published,
    print_tournament,
)
from arena.errors import BadInput, Failure
from arena.export.verify import Findings
from arena.export.verify import verify as verify_export
from arena.export.write import export_lines
from arena.grading import assignments
from arena.model.settings import RuleChoices
from arena.notes import note
from arena.server import client
from arena.shell import command
from arena.standings.documents import TournamentSummary
from arena.standings.ranking import ladder_standings
from arena.standings.results import combined_results, results_of
from arena.store import tournaments
from arena.store.opening import opened, reading
from arena.text import counted, listed, one_line, some
from arena.web.report import write_report

_GAMES_A_NOTE = 20_000


def list_(db: Db = DEFAULT_DB, style: Format = Style.TABLE) -> None:
    with reading(db) as session:
        found = [TournamentSummary.of(each) for each in tournaments.summaries(session)[::-1]]
    columns = ["Id", "Name", "Started (UTC)", "Edition", "Players", "Games", "Status"]
    rows = [
        [t.id, t.name, f"{t.created:%F %R}", t.rules.edition, t.rules.players, t.games, t.status]
        for t in found
    ]
    above = (
        [] if found else [f"No tournaments yet. Play one: {command('tournament', 'run', db=db)}"]
    )
    grid = Grid(columns, rows, words=["Name", "Edition", "Status"])
    below = [f"Tournament {t.id} extends {t.extends}." for t in found if t.extends]
    if excluded := [str(t.id) for t in found if t.excluded]:
        below.append(f"Not counted for the ladder: {listed(excluded)}.")
    print_result(style, found, grid, above=above, below=below)


def show(
    tournament: TournamentId,
    upload: Annotated[
        Path | None, Option(metavar="FILE", help="Write a grading's marks there, for the site.")
    ] = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    if upload or assignments.is_grading(db, tournament):
        print_grades(assignments.stored_grades(db, tournament, upload), style, db)
        return
    with reading(db) as session:
        print_tournament(results_of(session, tournament), style, db, matrix=True)


def export(tournament: TournamentId, server: Server = None, db: Db = DEFAULT_DB) -> None:
    """The format is JSON Lines, which `arena tournament verify` checks."""
    if server is not None:
        for line in client.fetch_export(server, tournament):
            print(line)
        return
    with reading(db) as session:
        for line in export_lines(session, tournaments.load(session, tournament)):
            print(line)


@with_flags(players="any", edition="any", tokens="any")
def ratings(
    rules: RuleChoices,
    tournament: Annotated[
        list[int] | None, Option(metavar="ID", help="Only this one. Repeat it to combine several.")
    ] = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """There is a ladder for each set of rules. This shows the latest that fits the flags."""
    if tournament and rules.given:
        raise BadInput("--players, --edition and --tokens choose a ladder: leave out --tournament.")
    if server is not None:
        print_published(*client.fetch_ratings(server, tournament or (), rules.given), style, server)
        return
    with reading(db) as session:
        if not tournament:
            print_ladder(*ladder_standings(session, **rules.given), style, db)
        elif len(set(tournament)) == 1:
            print_tournament(results_of(session, tournament[0]), style, db)
        else:
            print_combined(*combined_results(session, tournament), style, db)


def verify(
    file: Annotated[Path, Argument(metavar="FILE", help="From `arena tournament export`.")],
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It deals every deck, replays every move, and recomputes the standings, with no database.

    If anything differs, it names the first such thing and exits 1.
    """
    try:
        with file.open("rb") as stream:
            found = verify_export(stream, os.fstat(stream.fileno()).st_size, _progress)
    except OSError as error:
        raise BadInput(
            f"Cannot read {file}: {error.strerror}. Name a file that was made with: "
            "arena tournament export ID > FILE"
        ) from None
    if style is PlainStyle.JSON:
        print_json(found)
    if found.difference:
        raise Failure(f"{file} does not verify. {found.difference}")
    if style is PlainStyle.TABLE:
        print(*_lines(found), sep="\n")


def _progress(done: int, planned: int) -> None:
    if done % _GAMES_A_NOTE == 0:
        note(f"{done:,} of {planned:,} games checked")


def _lines(found: Findings) -> Iterator[str]:
    yield (
        f"Tournament {found.tournament} is verified: {counted(found.games, 'game')} dealt from the "
        "seed and replayed, and the standings recomputed."
    )
    yield f"Seed hash: {found.seed_hash}"
    yield "Compare that with the hash that was announced before the games."
    for kind, names in found.on_trust.items():
        if names:
            yield f"Taken on trust as {kind}: {one_line(listed(names), 2000)}"
    if found.unrated_games or found.unplayed_games:
        unrated, unplayed = found.unrated_games, found.unplayed_games
        yield f"Of their games, {unrated:,} are unrated, and {unplayed:,} were not played."


def report(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write it.")],
    replays: Annotated[
        int, Option(metavar="N", min=0, max=5000, help="The most games to choose as replays.")
    ] = 30,
    db: Db = DEFAULT_DB,
) -> None:
    """They open from disk or any web host.

    The replays are taken in turn for each bot: its latest loss, win and forfeit, then the ones
    before. Running it again brings the folder up to date, keeps its earlier replays, and touches
    only the files it wrote.
    """

    with opened(db) as database, database.read() as session:
        written = write_report(session, folder, replays)
    which = "each bot's latest losses, wins and forfeits, in turn " * bool(written.replays)
    print(
        f"Wrote {counted(written.files, 'file')}, with {counted(written.replays, 'replay')}"
        f"{': ' if which else ' '}{which}(--replays sets how many)."
    )
    if written.kept:
        print(
            f"Kept {counted(written.kept, 'earlier replay')} too, so that links still work. To "
            "drop them, delete the game-*.html files and run this again."
        )
    if written.lost:
        games = some([str(number) for number in written.lost], 5)
        note(f"Removed the earlier replays of games that this database does not show: {games}.")
    say(f"Open {written.index}")
