"""Grades a class as the teacher asks: from the download and the roster to the marks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.classes.class_list import from_file
from arena.classes.roster import read_roster
from arena.errors import BadInput
from arena.grading import stages
from arena.grading.feedback import feedback
from arena.grading.marks import Grades, grades
from arena.grading.matching import match, roster_of
from arena.grading.pages import write_pages
from arena.grading.references import references_of
from arena.grading.stages import Marking, Watch
from arena.intake.find import find_bot, find_students
from arena.launch import probe
from arena.model import Action, Settings
from arena.model.settings import Isolation, Machines
from arena.notes import note
from arena.store import grading, tournaments
from arena.store.database import Database
from arena.store.opening import BotsInStore, opened
from arena.text import counted
from arena.tournament.player import sandbox_to_resume
from arena.tournament.workers.interface import open_workers


@dataclass(frozen=True)
class Coursework:
    """The words that name the `submissions` and the references, and how they are to be marked."""

    submissions: list[str]
    against: list[str]
    marking: Marking
    settings: Settings


def grade(place: str, work: Coursework, machines: Machines, watch: Watch) -> Grades:
    marking, known = work.marking, BotsInStore(place)
    _check(marking)
    listed = from_file(read_roster, marking.roster, marking.column) if marking.roster else None
    against = references_of(
        work.against, partial(find_bot, stored=known), work.settings.rules.players
    )
    field = find_students(work.submissions, known, [n for each in against for n in each.seats])
    bots = [*field.bots.values(), *(each.bot for each in against)]
    settings = probe.settle(work.settings, bots, on_a_cluster=bool(machines.cluster))
    for line in (*(listed.notes if listed else ()), *field.notes):
        note(line)
    roster = match(listed, field.students) if listed else roster_of(field.students)
    with open_workers(machines) as workers, opened(place, writing=True) as db:
        number = stages.create(db, field, roster, against, settings, marking, workers)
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
            sandbox = sandbox_to_resume(db, number, isolation, machines)
            with open_workers(machines) as workers:
                stages.play(db, number, workers, watch, sandbox=sandbox)
        return _conclude(db, number)


def _check(marking: Marking) -> None:
    if marking.column is not None and marking.roster is None:
        raise BadInput("--column names a column of the roster. Give --roster FILE too.")
    if (folder := marking.feedback) and any(each.is_file() for each in (folder, *folder.parents)):
        raise BadInput(f"{folder} is not a folder. Give --feedback a folder, or a new name.")


def _conclude(db: Database, number: int) -> Grades:
    """The grades, once any feedback that was asked for is written."""
    with db.read() as session:
        tournament = tournaments.load(session, number)
        found = grades(session, tournament)
        students = {each.bot for each in found.students}
        for name, entrant in tournament.entrant_ids.items():
            if name not in students and (faults := grading.faults(session, entrant)):
                note(f"Warning: the reference {name} forfeited {counted(len(faults), 'game')}.")
        if folder := found.assignment.feedback:
            write_pages(Path(folder), found, partial(feedback, session, tournament))
            note(f"Wrote {counted(len(found.students), 'page')} of feedback to {folder}")
    return found
