"""`arena grade`, and what `tournament resume` does with a grading."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import DEFAULT_DB, Db, Format, Style, opened, stored_bots, takes
from arena.cli.render.grades import print_grades
from arena.cli.render.output import note
from arena.cli.render.progress import counting, resumable
from arena.competition import grading
from arena.competition.grading import Marking
from arena.errors import BadInput
from arena.intake.class_list import from_file
from arena.intake.find import find_bot, find_students
from arena.intake.roster import match, read_roster, roster_of
from arena.launch import probe
from arena.model import Settings
from arena.model.settings import Chosen, Identity, Machines
from arena.results import feedback as learning
from arena.results.grades import grades
from arena.store import grading as stored
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.text import counted
from arena.tournament.player import Progress
from arena.tournament.workers.interface import Workers, open_workers


@takes(Settings, Marking, Identity, Machines, without=["max_tables"])
def grade(
    chosen: Chosen,
    submissions: Annotated[
        list[str],
        Argument(metavar="SUBMISSIONS", help="A course site's download, or a folder of bots."),
    ],
    against: Annotated[
        list[str],
        Option(metavar="BOT=SHARE", help="A reference, and the share of games to win. Repeat it."),
    ],
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="The class, as a CSV from the gradebook.")
    ] = None,
    column: Annotated[
        str | None,
        Option(metavar="HEADING|N", help="The roster's column of names.  [default: a likely one]"),
    ] = None,
    feedback: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write a page for each student there.")
    ] = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """Each student plays each reference on the same deals, and must pass against all of them.

    The grades are stored as a private tournament: `arena tournament show ID` prints them again.
    """
    if column is not None and roster is None:
        raise BadInput("--column names a column of the roster. Give --roster FILE too.")
    if feedback and any(each.is_file() for each in (feedback, *feedback.parents)):
        raise BadInput(f"{feedback} is not a folder. Give --feedback a folder, or a new name.")
    machines, known = chosen.build(Machines), stored_bots(db)
    settings = probe.settle(chosen.build(Settings), on_a_cluster=bool(machines.cluster))
    listed = from_file(read_roster, roster, column) if roster else None
    references = grading.opponents(against, partial(find_bot, stored=known), settings.rules.players)
    field = find_students(submissions, known, [name for each in references for name in each.seats])
    for line in (*(listed.notes if listed else ()), *field.notes):
        note(line)
    rows = match(listed, field.students) if listed else roster_of(field.students)
    with open_workers(machines) as workers, opened(db, writing=True) as database:
        number = grading.create(
            database,
            field,
            rows,
            references,
            settings,
            chosen.build(Marking),
            chosen.build(Identity),
            workers,
            str(feedback.absolute()) if feedback else None,
        )
        _play(database, number, workers, db)
        _conclude(database, number, style, db)


def resume(
    database: Database, tournament: StoredTournament, machines: Machines, style: Style, db: str
) -> None:
    if not tournament.finished:
        with open_workers(machines) as workers:
            _play(database, tournament.id, workers, db)
    _conclude(database, tournament.id, style, db)


def _play(database: Database, number: int, workers: Workers, db: str) -> None:
    with database.read() as session:
        tournament = tournaments.load(session, number)
    players = tournament.rules.players

    @contextlib.contextmanager
    def watch(deals: range, playing: int, tables: int) -> Iterator[Progress]:
        games, where = counted(len(deals) * players, "game"), counted(playing, "table")
        first = f"Grading {number}: {games} at each of {where}."
        note(f"Still close at {where}: another {games} each." if deals.start else first)
        with counting(len(deals) * players * tables) as progress:
            yield progress

    with resumable(tournament, db):
        grading.play(database, number, workers, watch)


def _conclude(database: Database, number: int, style: Style, db: str) -> None:
    """Print the grades, and write any feedback that was asked for."""
    with database.read() as session:
        tournament = tournaments.load(session, number)
        found = grades(session, tournament)
        print_grades(found, style, db)
        students = {each.bot for each in found.students}
        for name, entrant in tournament.entrant_ids.items():
            if name not in students and (faults := stored.faults(session, entrant)):
                note(f"Warning: the reference {name} forfeited {counted(len(faults), 'game')}.")
        if folder := found.assignment.feedback:
            from arena.web.feedback import write_pages

            write_pages(Path(folder), found, partial(learning.feedback, session, tournament))
            note(f"Wrote {counted(len(found.students), 'page')} of feedback to {folder}")
