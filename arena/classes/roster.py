"""A class list as a teacher's roster."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain

from arena.classes import canvas, moodle
from arena.classes.class_list import EMAILS, GROUPS, IDS, NAMES, Sheet, read_sheet
from arena.classes.gradebook import Gradebook, no_maximum, number_in
from arena.classes.rows import Row
from arena.model.sites import Site
from arena.textfiles.decoding import Misread

_ALSO_KEPT = ("Integration ID", "Root Account", "Section", "Last modified (grade)")
_LATE = re.compile(r"(?i)\blate\b")


@dataclass(frozen=True)
class Enrolment:
    """One row of the grades. It is stored, so a field may be added only with a default.

    `cells` are the roster's own. So are the `previous` mark, and whether it shows work `submitted`.
    `bot` is what the student sent, and `rivals` are the name and file of whatever else could be it.
    `maybe` are submissions that bear the name, which somebody else on the roster has too.
    `group` names the group whose work it is. Where `members_unknown`, the roster has no groups.
    """

    student: str
    id: str | None
    cells: tuple[str, ...]
    late: bool = False
    bot: str | None = None
    file: str | None = None
    on_roster: bool = True
    maybe: tuple[str, ...] = ()
    previous: str | None = None
    submitted: bool = False
    rivals: tuple[tuple[str, str], ...] = ()
    group: str | None = None
    members_unknown: bool = False


@dataclass(frozen=True)
class Roster:
    """Only the columns that say who a student is. `named_in` and `ids` are indexes of some.

    Each of `groups` is a column that may name each student's group. `assignments` are the headings
    of Canvas's, if none of them is chosen. `maximum` gives the assignment's, or raises `Misread`.
    """

    headings: tuple[str, ...]
    students: tuple[Enrolment, ...]
    named_in: int = 0
    ids: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    site: Site | None = None
    gradebook: Gradebook | None = None
    assignments: tuple[str, ...] = ()
    maximum: Callable[[], float] | None = None
    test_ids: tuple[str, ...] = ()


def read_roster(
    data: bytes, column: str | None = None, source: str = "", assignment: str | None = None
) -> Roster:
    """`column` names the students: a heading, or a number from 1. Raises `Misread`."""
    sheet = read_sheet(data, column, source)
    if canvas.is_export(sheet.heading, sheet.about):
        return _from_canvas(sheet, bool(column), assignment)
    if assignment is not None:
        raise Misread("is not Canvas's export of grades, so leave out --assignment.")
    if worksheet := moodle.layout(sheet.heading, sheet.rows):
        return _from_moodle(sheet, bool(column), worksheet)
    if moodle.is_rearranged(sheet.heading, sheet.rows):
        raise Misread("is a Moodle worksheet whose columns have been moved. Download it again.")
    roster = _roster(sheet, bool(column), sheet.heading.columns(*IDS))
    most = sheet.heading.columns("Maximum grade")
    return replace(roster, maximum=lambda: _one_number(sheet, most[0])) if most else roster


def _from_canvas(sheet: Sheet, chosen: bool, assignment: str | None) -> Roster:
    heading, among = sheet.heading, canvas.assignments(sheet.heading, sheet.about)
    (ids,) = heading.columns("ID")
    roster = replace(
        _with_site_ids(_roster(sheet, chosen, [ids]), sheet, ids, canvas.id_in),
        site=Site.CANVAS,
        test_ids=tuple(canvas.id_in(row.cell(ids)) for row in sheet.test_students),
    )
    if assignment is None and len(among) != 1:
        return replace(roster, assignments=tuple(heading.cells[index] for index in among))
    column = among[0] if assignment is None else canvas.choose(heading, among, assignment)
    students = [
        replace(student, previous=_previous(rows, column))
        for student, rows in zip(roster.students, sheet.people, strict=True)
    ]
    return replace(
        roster,
        students=tuple(students),
        gradebook=canvas.gradebook(heading, sheet.rows, column),
        maximum=lambda: canvas.maximum(heading, sheet.about, column),
    )


def _from_moodle(sheet: Sheet, chosen: bool, worksheet: moodle.Worksheet) -> Roster:
    heading, ids = sheet.heading, worksheet.identifier
    emails = [i for i in range(worksheet.grade or 0) if all("@" in r.cell(i) for r in sheet.rows)]
    also = [*emails, worksheet.marked, worksheet.name or ids]
    roster = _with_site_ids(_roster(sheet, chosen, [ids], also), sheet, ids, moodle.id_in)
    students = [
        replace(
            student,
            previous=None if worksheet.grade is None else _previous(rows, worksheet.grade),
            submitted=moodle.has_submitted(worksheet, rows[0]),
        )
        for student, rows in zip(roster.students, sheet.people, strict=True)
    ]
    return replace(
        roster,
        students=tuple(students),
        groups=_columns(sheet, list(worksheet.groups)),
        site=Site.MOODLE,
        gradebook=moodle.gradebook(worksheet, heading, sheet.rows),
        maximum=lambda: moodle.maximum(worksheet, heading, sheet.rows),
    )


def _roster(sheet: Sheet, chosen: bool, ids: list[int], also: list[int] | None = None) -> Roster:
    heading = sheet.heading
    names = [found for words in NAMES if len(found := heading.columns(*words)) == len(words)]
    naming = [sheet.named_in] * chosen + names + [sheet.named_in] + [[index] for index in ids]
    kept = sorted({*chain(*naming), *heading.columns(*IDS, *EMAILS, *_ALSO_KEPT), *(also or ())})
    status = heading.columns("status")

    def enrolment(row: Row) -> Enrolment:
        filled = (columns for columns in naming if any(map(row.cell, columns)))
        own_ids = [index for index in ids if row.cell(index)]
        return Enrolment(
            row.name(next(filled, sheet.named_in)),
            row.name(own_ids[:1]) if own_ids else None,
            tuple(map(row.cell, kept)),
            any(_LATE.search(row.cell(index)) for index in status),
        )

    return Roster(
        tuple(heading.cell(index) or "student" for index in kept),
        tuple(enrolment(row) for row, *_ in sheet.people),
        kept.index(naming[0][-1]),
        tuple(map(kept.index, ids)),
        tuple(sheet.notes),
        _columns(sheet, heading.columns(*GROUPS)),
    )


def _with_site_ids(
    roster: Roster, sheet: Sheet, column: int, id_in: Callable[[str], str]
) -> Roster:
    """The site knows a student by this id alone, so each must have one, and their own."""
    lines: dict[str, int] = {}
    for row, *_ in sheet.people:
        id_, where = id_in(row.cell(column)), f"column '{sheet.heading.cell(column)}'"
        if not id_.isdecimal():
            raise Misread(f"line {row.line} has no id in {where}. Download the file again.")
        if (first := lines.setdefault(id_, row.line)) != row.line:
            raise Misread(
                f"has two names for the id {id_}, on lines {first} and {row.line}. "
                "Download the file again."
            )
    students = (replace(each, id=id_) for each, id_ in zip(roster.students, lines, strict=True))
    return replace(roster, students=tuple(students))


def _columns(sheet: Sheet, indexes: list[int]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(row.cell(index) for row, *_ in sheet.people) for index in indexes)


def _previous(rows: list[Row], column: int) -> str | None:
    return next(filter(None, (row.cell(column) for row in rows)), None)


def _one_number(sheet: Sheet, column: int) -> float:
    most = number_in(sheet.rows[0].cell(column)) or 0
    for row in sheet.rows:
        if not most or number_in(row.cell(column)) != most:
            raise Misread(no_maximum(sheet.heading, row, column))
    return most
