"""A class list as a teacher's roster, and whose each submission is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from arena.intake.class_list import EMAILS, IDS, NAMES, Row, Sheet, read_sheet
from arena.intake.course import Student
from arena.text import key_of

# Canvas and Moodle take a file back only if it still has these.
_NEEDED = ("Integration ID", "Root Account", "Section", "Last modified (grade)")
_NUMBER = re.compile(r"(?:[^\W\d][^\d]* )?0*(\d+)(?:\.0+)?")  # Moodle writes "Participant 657718"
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


def roster_of(students: Mapping[str, Student]) -> Roster:
    """For want of a roster: everybody who sent something."""
    ordered = sorted(students.items(), key=lambda pair: (key_of(pair[1].name), pair[1].id))
    rows = [_with(Enrolment(s.name, None, (s.name, s.id)), bot, s) for bot, s in ordered]
    return Roster(("student", "id"), tuple(rows))


def match(roster: Roster, students: Mapping[str, Student]) -> Roster:
    """The roster with each student's `bot`, and then a row for each submission that is nobody's.

    The site's id decides, if the roster has those. Otherwise a name does, if only one has it.
    """
    rows = list(roster.students)
    by_name = _by_name(rows, students)
    column, owners = _by_id(roster, students, by_name)
    identified = set() if column is None else {n for n, r in enumerate(rows) if r.cells[column]}
    guesses = {
        bot: numbers - identified if students[bot].id else numbers - {*owners.values()}
        for bot, numbers in by_name.items()
        if bot not in owners
    }
    claims = Counter(number for numbers in guesses.values() for number in numbers)
    for bot, numbers in guesses.items():
        for number in numbers:
            if len(numbers) == claims[number] == 1:
                owners[bot] = number
            else:
                rows[number] = replace(rows[number], maybe=(*rows[number].maybe, bot))
    if column is not None:
        rows = [replace(row, id=_id(row.cells[column]) or row.id) for row in rows]
    for bot, student in sorted(students.items()):
        if bot in owners:
            rows[owners[bot]] = _with(rows[owners[bot]], bot, student)
        else:
            known = {roster.named_in: student.name, column: student.id}
            cells = tuple(known.get(index, "") for index in range(len(roster.headings)))
            rows.append(_with(Enrolment(student.name, None, cells, on_roster=False), bot, student))
    return replace(roster, students=tuple(rows))


def _with(row: Enrolment, bot: str, sender: Student) -> Enrolment:
    late, id_ = row.late or sender.late, row.id or sender.id or None
    return replace(row, bot=bot, file=sender.file or None, late=late, id=id_)


def _by_id(
    roster: Roster, students: Mapping[str, Student], by_name: Mapping[str, set[int]]
) -> tuple[int | None, dict[str, int]]:
    """The column that holds the site's ids, if any, and the row of each bot that is found in it."""
    best: tuple[int | None, dict[str, int]] = (None, {})
    for column in roster.ids:
        ids = [_id(row.cells[column]) for row in roster.students]
        counts = Counter(ids)
        rows = {id_: number for number, id_ in enumerate(ids) if id_ and counts[id_] == 1}
        found = {bot: rows[each.id] for bot, each in students.items() if each.id in rows}
        # A school's own numbers may equal some of the site's by chance.
        others = sum(bool(by_name[bot]) and row not in by_name[bot] for bot, row in found.items())
        if 2 * others < len(found) > len(best[1]):
            best = column, found
    return best


def _by_name(rows: list[Enrolment], students: Mapping[str, Student]) -> dict[str, set[int]]:
    """The rows that each bot's sender could be."""
    bearers: dict[str, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for text in (row.student, *row.cells, *(cell.partition("@")[0] for cell in row.cells)):
            for spelling in _spellings(text):
                bearers[spelling].add(number)

    def found(name: str) -> set[int]:
        return bearers.get("".join(_words(name)), set())

    # GitHub Classroom puts the assignment's name before each user's.
    prefixes = Counter(
        student.name[: end.end()]
        for student in students.values()
        for end in re.finditer("^|[-_]", student.name)
        if found(student.name[end.end() :])
    )
    prefix = max(prefixes, key=lambda each: (prefixes[each], -len(each)), default="")
    return {bot: found(each.name.removeprefix(prefix)) for bot, each in students.items()}


def _spellings(name: str) -> Iterable[str]:
    """With either the family name or the given names first, and no spaces."""
    words = _words(name)[:20]
    return ("".join(words[start:] + words[:start]) for start in range(len(words)))


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", key_of(name))
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _id(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    return number[1] if number else cell
