"""A class list as a teacher's roster."""

import re
from dataclasses import dataclass
from itertools import chain

from arena.classes.class_list import EMAILS, IDS, NAMES, Row, Sheet, read_sheet

# Canvas and Moodle take a file back only if it still has these.
_NEEDED = ("Integration ID", "Root Account", "Section", "Last modified (grade)")
_POINTS = re.compile(r"[0-9]{1,6}([.,][0-9]{1,2})?")
_LATE = re.compile(r"(?i)\blate\b")


@dataclass(frozen=True)
class Enrolment:
    """One row of the grades. `cells` are the roster's own, and `bot` is what the student sent.

    `maybe` are submissions that bear the name, which somebody else on the roster has too.
    """

    student: str
    id: str | None
    cells: tuple[str, ...]
    late: bool = False
    bot: str | None = None
    file: str | None = None
    on_roster: bool = True
    maybe: tuple[str, ...] = ()


@dataclass(frozen=True)
class Roster:
    """Only the columns that say who a student is. `named_in` and `ids` are indexes of some.

    `points` is the assignment's maximum, if the roster gives just one.
    """

    headings: tuple[str, ...]
    students: tuple[Enrolment, ...]
    named_in: int = 0
    ids: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    points: float | None = None


def read_roster(data: bytes, column: str | None = None, source: str = "") -> Roster:
    """`column` names the students: a heading, or a number from 1. Raises `Misread`."""
    sheet = read_sheet(data, column, source)
    ids = sheet.columns(*IDS)
    names = [found for words in NAMES if len(found := sheet.columns(*words)) == len(words)]
    naming = [sheet.named_in] * bool(column) + names + [sheet.named_in] + [[i] for i in ids]
    kept = sorted({*chain(*naming), *sheet.columns(*EMAILS, *_NEEDED)})
    return Roster(
        tuple(Row(0, sheet.headings).cell(index) or "student" for index in kept),
        tuple(_enrolment(sheet, row, naming, kept) for row in sheet.rows),
        kept.index(naming[0][-1]),
        tuple(map(kept.index, ids)),
        tuple(sheet.notes),
        _maximum(sheet),
    )


def _maximum(sheet: Sheet) -> float | None:
    moodle = [row.cell(index) for index in sheet.columns("Maximum Grade") for row in sheet.rows]
    numbers = filter(_POINTS.fullmatch, (*sheet.points, *moodle))
    found = {float(each.replace(",", ".")) for each in numbers} - {0}
    return found.pop() if len(found) == 1 else None


def _enrolment(sheet: Sheet, row: Row, naming: list[list[int]], kept: list[int]) -> Enrolment:
    filled = (columns for columns in naming if any(map(row.cell, columns)))
    ids = [index for index in sheet.columns(*IDS) if row.cell(index)]
    return Enrolment(
        row.name(next(filled, sheet.named_in)),
        row.name(ids[:1]) if ids else None,
        tuple(map(row.cell, kept)),
        any(_LATE.search(row.cell(index)) for index in sheet.columns("status")),
    )
