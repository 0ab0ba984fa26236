"""The people in a class list, and which of its columns names them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from arena.classes import canvas, moodle
from arena.classes.rows import MAX_BYTES, Row, is_workbook, owner_name, plain, readings
from arena.errors import BadInput, did_you_mean
from arena.text import key_of, listed, one_line
from arena.textfiles.decoding import Misread

T = TypeVar("T")
_HEADING_ROWS = 30
_LOGINS = ("username", "user", "login", "loginid", "userid", "netid")
NAMES = (
    ("firstname", "lastname"),
    ("firstname", "surname"),
    ("forename", "surname"),
    ("givenname", "familyname"),
    *[(word,) for word in ("name", "fullname", "studentname", "student", "entrant", "participant")],
)
_SHARED = ("team", "teamname", "group")
GROUPS = (*_SHARED, "groupname")
EMAILS = ("email", "emailaddress", "mail")
_NUMBERS = ("studentid", "studentnumber", "idnumber", "id")
_SITES_IDS = ("identifier", "sisuserid", "sisloginid", "rosteridentifier", "githubusername")
IDS = (*_NUMBERS, *_SITES_IDS, *_LOGINS)
# Each is one way to name a person, and the first that a file has is used.
_HEADINGS = (
    *[(word,) for word in ("owner", *_LOGINS)],
    *NAMES,
    *[(word,) for word in (*_SHARED, *EMAILS, *_NUMBERS, *_SITES_IDS)],
)
_REMARK = re.compile(
    r"(?i)# |```|(grand |sub)?totals?(:|$| \d)|(generated|exported|printed) |(source|notes?):"
)


@dataclass(frozen=True)
class ClassList:
    """`notes` tell the user how the file was read."""

    owners: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    """People are `named_in` some columns, and `origin` says which, in words.

    Each of the `people` has one row or more. The other rows that matter are Canvas's: those `about`
    its columns, and its `test_students`.
    """

    heading: Row
    people: list[list[Row]]
    named_in: list[int]
    origin: str
    notes: list[str]
    about: list[Row]
    test_students: list[Row]

    @property
    def rows(self) -> list[Row]:
        return sorted((row for own in self.people for row in own), key=lambda row: row.line)


def from_file(read: Callable[[bytes, str | None, str], T], path: Path, column: str | None) -> T:
    """What `read` makes of the class list at `path`. Raises `BadInput`."""
    try:
        with path.open("rb") as file:
            return read(file.read(MAX_BYTES + 1), column, str(path))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except Misread as error:
        raise BadInput(f"{path} {error}") from None


def read_class_list(data: bytes, column: str | None = None, source: str = "") -> ClassList:
    """`column` is a heading, or a number from 1. Raises `Misread`."""
    sheet = read_sheet(data, column, source)
    shared = bool(set(sheet.named_in) & set(sheet.heading.columns(*GROUPS)))
    ids = sheet.heading.columns(*IDS)
    owners, notes = [], [f"The owners are from {sheet.origin}.", *sheet.notes]
    namesakes: dict[str, list[tuple[str, Row]]] = {}
    for row, *_ in sheet.people:
        stand_in = [] if column or shared else [index for index in ids if row.cell(index)][:1]
        if stand_in and not any(map(row.cell, sheet.named_in)):
            name = row.name(stand_in)
            notes.append(f"Line {row.line} has no name, so its owner is called {name}.")
        else:
            name = row.name(sheet.named_in)
        namesakes.setdefault(key_of(name), []).append((name, row))
    for same in namesakes.values():
        (name, first), *others = same
        if shared or not others:
            owners.append(name)
            continue
        telling = [index for index in ids if _tells_apart([row.cell(index) for _, row in same])]
        if not telling:
            raise Misread(
                f"has '{name}' on lines {first.line} and {others[0][1].line}, who would share a "
                "token. Tell them apart, or choose another --column."
            )
        owners += [owner_name(f"{name} ({row.name(telling[:1])})") for name, row in same]
        notes.append(f"Those called {name} are told apart by '{sheet.heading.cell(telling[0])}'.")
    return ClassList(tuple(owners), tuple(notes))


def read_sheet(data: bytes, column: str | None, source: str) -> Sheet:
    """`column` is a heading, or a number from 1. Raises `Misread`."""
    numbered = column is not None and column.isdecimal() and len(column) < 5
    wanted = _HEADINGS if column is None or numbered else ((plain(column),),)
    rows = _best_reading(data, source, wanted)
    heading = _heading(rows, wanted) or Row(0, ())
    rows = [row for row in rows if row.line > heading.line and row.cells != heading.cells]
    remarks = [row for row in rows if _REMARK.match(next(filter(None, row.cells)))]
    others = _without(rows, remarks)
    about = canvas.about_columns(heading, others) if canvas.is_export(heading, others) else []
    tests = canvas.test_students(heading, others)
    if not (others := _without(others, [*about, *tests])):
        raise Misread("has no names in it.")
    worksheet = moodle.layout(heading, others)
    if column and numbered:
        columns, origin = [int(column) - 1], f"column {column}"
    elif heading.cells:
        ways = (found for words in wanted if len(found := heading.columns(*words)) == len(words))
        columns = next(ways, [0])
        if worksheet and not column and not heading.columns("Identifier"):
            columns = [worksheet.name or worksheet.identifier]
        origin = listed([f"the column '{heading.cells[index]}'" for index in columns])
    elif column is None and len(used := _used_columns(others)) == 1:
        columns, origin = [*used], "every row, as there is no heading"
    else:
        cells = [cell for cell in max(rows, key=lambda row: row.filled).cells if cell]
        raise Misread(
            f"has no column called '{column or 'owner'}'.{did_you_mean(column or '', cells)} Give "
            f"--column a heading, or a number, from: {one_line(', '.join(cells), 200)}"
        )
    notes = [
        f"Line {row.line} names no student: {one_line(next(filter(None, row.cells)), 60)}"
        for row in _without(rows, others)
    ]
    ids = [worksheet.identifier] if worksheet else heading.columns("ID") if about else []
    people = _people(others, ids or heading.columns(*IDS, *EMAILS), columns)
    notes += [
        f"Line {row.line} is the same person as line {first.line}."
        for first, *repeats in people
        for row in repeats
    ]
    return Sheet(heading, people, columns, origin, notes, about, tests)


def _without(rows: list[Row], unwanted: list[Row]) -> list[Row]:
    lines = {row.line for row in unwanted}
    return [row for row in rows if row.line not in lines]


def _people(rows: list[Row], ids: list[int], names: list[int]) -> list[list[Row]]:
    """Rows with the same name and ids are one person's, who may be in two sections."""
    found: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        own = tuple(key_of(row.cell(index)) for index in (*ids, *names))
        found.setdefault(own if any(map(row.cell, ids)) else row.cells, []).append(row)
    return list(found.values())


def _tells_apart(cells: list[str]) -> bool:
    return all(cells) and len(set(map(key_of, cells))) == len(cells)


def _best_reading(data: bytes, source: str, wanted: tuple[tuple[str, ...], ...]) -> list[Row]:
    def merit(rows: list[Row]) -> tuple[int, float]:
        if heading := _heading(rows, wanted):
            # Under a lone heading, the comma in "Lovelace, Ada" separates nothing.
            return len(heading.cells), -sum(len(row.cells) > len(heading.cells) for row in rows)
        return 0, sum(len(row.cells) > 1 for row in rows) + bool(rows)

    found = readings(data, source)
    if is_workbook(data) and sum(bool(_heading(rows, wanted)) for rows in found) > 1:
        raise Misread("has class lists on several sheets. Save the one that you mean as CSV.")
    return max(found, key=merit)


def _heading(rows: list[Row], wanted: tuple[tuple[str, ...], ...]) -> Row | None:
    """A title may look like a heading, but the heading is at least as wide, and comes after it."""
    if wanted is _HEADINGS and (worksheets := moodle.heading_of(rows)):
        return worksheets
    found = [
        row
        for row in rows[:_HEADING_ROWS]
        if any(set(words) <= set(map(plain, row.cells)) for words in wanted)
    ]
    if not found:
        return None
    widest = max(found, key=lambda row: row.filled)
    after = rows[rows.index(widest) + 1 :][:1]
    return after[0] if widest.filled == 1 and after and after[0] in found else widest


def _used_columns(rows: list[Row]) -> set[int]:
    return {index for row in rows for index, cell in enumerate(row.cells) if cell}
