"""Grades a class as the teacher asks: from the download and the roster to the marks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.classes.class_list import from_file
from arena.classes.roster import Roster, read_roster
from arena.errors import BadInput
from arena.grading import sheets, stages, worth
from arena.grading.documents import Grades
from arena.grading.feedback import feedback
from arena.grading.marking import Marking
from arena.grading.marks import grades
from arena.grading.matching import enrolled, match, roster_of
from arena.grading.pages import write_pages
from arena.grading.references import ReferenceBot, references_of
from arena.grading.stages import Watch
from arena.intake.find import find_bot, find_students
from arena.launch import probe
from arena.model import Action, Settings
from arena.model.settings import Isolation, Machines
from arena.notes import note
from arena.store import tournaments
from arena.store.database import Database
from arena.store.opening import BotsInStore, opened
from arena.text import counted
from arena.tournament.player import limits_to_resume
from arena.tournament.workers.interface import Workers, open_workers


@dataclass(frozen=True)
class Coursework:
    """The words that name the `submissions` and the references, and how they are to be marked."""

    submissions: list[str]
    against: list[str]
    marking: Marking
    settings: Settings


def grade(
    place: str, work: Coursework, machines: Machines, workers: Workers, watch: Watch
) -> Grades:
    marking, known = work.marking, BotsInStore(place)
    _check(marking)
    players = work.settings.rules.players
    against = references_of(work.against, partial(find_bot, stored=known), players)
    listed, points = _roster_and_points(marking, against)
    seats = [name for each in against for name in each.seats]
    field = find_students(work.submissions, known, seats, enrolled(listed))
    bots = [*field.bots.values(), *(each.bot for each in against)]
    settings = probe.settle(work.settings, bots, on_a_cluster=bool(machines.cluster))
    for line in (*(listed.notes if listed else ()), *field.notes):
        note(line)
    roster = match(listed, field.students) if listed else roster_of(field.students)
    with opened(place, writing=True) as db:
        number = stages.create(db, field, roster, against, settings, marking, points, workers)
        stages.play(db, number, workers, watch, sandbox=settings.limits.sandbox)
        return _conclude(db, number)


def is_grading(place: str, number: int) -> bool:
    with opened(place) as db, db.read() as session:
        return tournaments.load(session, number).purpose.permits(Action.GRADE)


def resume(
    place: str, number: int, isolation: Isolation, machines: Machines, watch: Watch
) -> Grades:
    with opened(place) as db:
        with db.read() as session:
            finished = tournaments.load(session, number).finished
        if not finished:
            limits = limits_to_resume(db, number, isolation, machines)
            with open_workers(machines, limits) as workers:
                stages.play(db, number, workers, watch, sandbox=limits.sandbox)
        return _conclude(db, number)


def stored_grades(place: str, number: int, upload: Path | None) -> Grades:
    """It writes the file to upload again, if one is named."""
    with opened(place) as db, db.read() as session:
        tournament = tournaments.load(session, number)
        tournament.purpose.check(Action.GRADE, number)
        found = grades(session, tournament)
    if upload:
        sheets.write_upload(upload, found)
    return found


def _roster_and_points(
    marking: Marking, against: list[ReferenceBot]
) -> tuple[Roster | None, float | None]:
    """Raises `BadInput` for whatever would spoil the marks, so that it stops before any game."""
    parts = [each.points for each in against if each.points is not None]

    def read(data: bytes, column: str | None, source: str) -> tuple[Roster, float | None]:
        roster = read_roster(data, column, source, marking.assignment)
        if marking.upload:
            worth.check_column(roster)
        return roster, worth.full_marks(roster, parts, marking.points)

    if marking.roster is None:
        return None, worth.full_marks(None, parts, marking.points)
    return from_file(read, marking.roster, marking.column)


def _check(marking: Marking) -> None:
    for flag in ("column", "assignment", "upload"):
        if getattr(marking, flag) is not None and marking.roster is None:
            raise BadInput(f"--{flag} needs the class from the gradebook. Give --roster FILE too.")
    if marking.upload:
        sheets.check_place(marking.upload, marking.roster)
    if (folder := marking.feedback) and any(each.is_file() for each in (folder, *folder.parents)):
        raise BadInput(f"{folder} is not a folder. Give --feedback a folder, or a new name.")


def _conclude(db: Database, number: int) -> Grades:
    """The grades, once the files that were asked for are written."""
    with db.read() as session:
        tournament = tournaments.load(session, number)
        found = grades(session, tournament)
        if upload := found.assignment.upload:
            sheets.write_upload(Path(upload), found)
        if folder := found.assignment.feedback:
            write_pages(Path(folder), found, partial(feedback, session, tournament))
            note(f"Wrote {counted(len(found.students), 'page')} of feedback to {folder}")
    return found
