"""Grades as spreadsheets: the file that a gradebook takes, and the one with every figure."""

import io
from pathlib import Path

from arena.errors import BadInput, Failure
from arena.grading.documents import Grade, Grades
from arena.model.sites import Site
from arena.notes import note
from arena.store.tournaments import Status
from arena.text import counted
from arena.textfiles.private import write_private
from arena.textfiles.spreadsheets import verbatim, write_csv

_ANSWERS = {True: "yes", False: "no", None: ""}
_NEXT = {
    Site.CANVAS: " In Canvas, choose Grades and then Import.",
    Site.MOODLE: " In Moodle, choose Upload grading worksheet.",
}


def full_sheet(grades: Grades) -> tuple[list[str], list[list[object]]]:
    """The headings and the rows. A reference with points of its own has a verdict of its own."""
    figures, parts = ("games", "win rate", "low", "high"), grades.assignment.has_parts
    headings = [
        *grades.assignment.headings,
        *("Grade", "status", "late", "passed", "reason"),
        *(f"{each.bot} {figure}" for each in grades.references for figure in figures),
        *(f"{each.bot} passed" for each in grades.references if parts),
    ]
    rows = [
        [
            *map(verbatim, grade.cells),
            _mark(grade),
            *(grade.status.value, _ANSWERS[grade.late], _ANSWERS[grade.passed], grade.reason),
            *(
                figure
                for result in grade.against.values()
                for figure in (result.games, result.win_rate, *(result.interval or ("", "")))
            ),
            *(_ANSWERS[result.passed] for result in grade.against.values() if parts),
        ]
        for grade in grades.students
    ]
    return headings, rows


def check_place(upload: Path, roster: Path | None = None) -> None:
    """Raises `BadInput` unless the file can go there, and over nothing that would be missed."""
    if not upload.absolute().parent.is_dir():
        raise BadInput(f"There is no folder {upload.parent}. Give --upload a file in one that is.")
    if upload.exists() and not (upload.is_file() and upload.suffix.lower() == ".csv"):
        raise BadInput(f"{upload} is there already, and is no CSV file. Give --upload a new name.")
    if roster and roster.exists() and upload.exists() and upload.samefile(roster):
        raise BadInput(f"{upload} is the roster. Give --upload a new name.")


def upload_text(grades: Grades) -> str:
    """Raises `BadInput`."""
    assignment, listed = grades.assignment, [each for each in grades.students if each.on_roster]
    if grades.status is not Status.FINISHED:
        raise BadInput(f"Grading {grades.id} is {grades.status}. Finish it before you upload it.")
    if assignment.gradebook:
        marks = {each.id: each.mark for each in listed if each.id and each.mark is not None}
        return assignment.gradebook.filled_in(marks)
    if not assignment.plain_roster:
        raise BadInput(
            f"Grading {grades.id} has no gradebook's column stored with it. Run `arena grade` "
            f"again, with --roster and --upload. For the same games, add --seed {grades.seed}"
        )
    file, rows = io.StringIO(), [[*map(verbatim, each.cells), _mark(each)] for each in listed]
    write_csv(file, [[*assignment.headings, "Grade"], *rows])
    return file.getvalue()


def write_upload(path: Path, grades: Grades) -> None:
    check_place(path)
    try:
        write_private(path, upload_text(grades).encode())
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    count = sum(each.on_roster and each.mark is not None for each in grades.students)
    book = grades.assignment.gradebook
    note(f"Wrote {counted(count, 'mark')} to {path}.{_NEXT[book.site] if book else ''}")


def _mark(grade: Grade) -> object:
    """An empty cell could erase a mark, so one that we do not replace is written again."""
    mark = (grade.previous or "") if grade.mark is None else grade.mark
    return verbatim(mark) if isinstance(mark, str) else mark
