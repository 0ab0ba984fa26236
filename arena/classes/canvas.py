"""Canvas's gradebook export. Its headings are English in every language, and its importer
takes each column that it does not know for an assignment."""

import re
from collections.abc import Sequence

from arena.classes.gradebook import Gradebook, no_maximum, number_in
from arena.classes.rows import Row
from arena.model.sites import Site
from arena.text import key_of, one_line, some
from arena.textfiles.decoding import Misread

_SIS = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
_ASSIGNMENT = re.compile(r"(?s)(?P<title>.*?) ?\((?P<id>\d+)\)")
_TOTAL = re.compile(r"(?i)(current|final|override) (score|points|grade)( \(.*\))?$")
_GROUPED = re.compile(r"(\d{1,3})[.,\s'\u2019](\d{3})([.,]\d\d)")
_POINTS = "points possible"
_TEST_NAMES = ("student, test", "test student")
_TEST_LOGIN = re.compile("[0-9a-f]{40}")


def is_export(heading: Row, rows: Sequence[Row]) -> bool:
    if not (_names(heading) and heading.columns("ID")):
        return False
    labelled = any(_POINTS in map(key_of, row.cells) for row in rows)
    return labelled or any(map(_ASSIGNMENT.fullmatch, heading.cells))


def about_columns(heading: Row, rows: Sequence[Row]) -> list[Row]:
    """The rows that tell how marks are posted and what they are out of, and so are nobody's."""
    own = heading.columns("ID", *_SIS, "Section")
    marks = [index for index, cell in enumerate(heading.cells) if _ASSIGNMENT.fullmatch(cell)]
    return [
        row
        for number, row in enumerate(rows)
        if not any(map(row.cell, own))
        and (number < 2 or any(map(row.cell, marks)) or _POINTS in map(key_of, row.cells))
    ]


def test_students(heading: Row, rows: Sequence[Row]) -> list[Row]:
    """Canvas translates the name, but lists this student last, with a hash for a login."""
    logins = heading.columns("SIS Login ID")
    hashed = [row for row in rows if any(_TEST_LOGIN.fullmatch(row.cell(i)) for i in logins)]
    named = [
        row
        for row in rows
        # The family name may have its own column.
        if any(key_of(name) in _TEST_NAMES for name in (*row.cells, ", ".join(row.cells[:2])))
    ]
    return named or (hashed if len(rows) > 1 and hashed == rows[-1:] else [])


def id_in(cell: str) -> str:
    """A script that has read the ids as numbers writes `340938.0`."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)


def assignments(heading: Row, about: Sequence[Row]) -> list[int]:
    points, own = _points(heading, about), heading.columns("ID", *_SIS, "Section")
    return [
        index
        for index, cell in enumerate(heading.cells)
        if _ASSIGNMENT.fullmatch(cell) or (points and _number(points.cell(index)) is not None)
        if index not in own and not _TOTAL.search(cell)
    ]


def choose(heading: Row, among: Sequence[int], name: str) -> int:
    """The assignment with this heading, with or without its id. Raises `Misread`."""

    def spellings(index: int) -> tuple[str, ...]:
        parts = _ASSIGNMENT.fullmatch(heading.cells[index])
        return (key_of(parts["title"]), parts["id"]) if parts else ()

    found = [index for index in among if key_of(heading.cells[index]) == key_of(name)]
    found = found or [index for index in among if key_of(name) in spellings(index)]
    if len(found) != 1:
        raise Misread(
            f"has {'several assignments' if found else 'no assignment'} called "
            f"'{one_line(name, 80)}'. {choices([heading.cells[i] for i in found or among])}"
        )
    return found[0]


def choices(headings: Sequence[str]) -> str:
    if not headings:
        return "Publish the assignment, and export the grades again."
    return f"Give --assignment one of: {some([repr(one_line(h, 80)) for h in headings], 100)}."


def maximum(heading: Row, about: Sequence[Row], column: int) -> float:
    """Raises `Misread`."""
    if not (points := _points(heading, about)):
        title = one_line(heading.cells[column], 80)
        raise Misread(f"has no row of Points Possible, so '{title}' has no maximum.")
    if not (most := _number(points.cell(column))):
        raise Misread(no_maximum(heading, points, column))
    return most


def gradebook(heading: Row, rows: Sequence[Row], column: int) -> Gradebook:
    """The importer wants these columns in this order, and some only together with others."""
    sis = [name for name in _SIS if heading.columns(name)]
    if sis[:2] != list(_SIS[:2]):
        sis = [name for name in sis if name == "SIS Login ID"]
    names = [*_names(heading), "ID", *sis, "Section"]
    places = [next(iter(heading.columns(name)), len(heading.cells)) for name in names] + [column]
    (ids,) = heading.columns("ID")
    own: dict[str, tuple[str, ...]] = {}
    for row in rows:
        # Canvas wraps a name that starts with "=", and only that wrapping keeps it text.
        cells = [row.saved[i] if row.cell(i)[:1] == "=" else row.cell(i) for i in places]
        cells[names.index("ID")] = id_ = id_in(row.cell(ids))
        own.setdefault(id_, tuple(cells))
    return Gradebook(Site.CANVAS, (*names, heading.cells[column]), tuple(own.items()), len(names))


def _names(heading: Row) -> tuple[str, ...]:
    ways = (("Student",), ("LastName", "FirstName"))
    return next((way for way in ways if len(heading.columns(*way)) == len(way)), ())


def _points(heading: Row, about: Sequence[Row]) -> Row | None:
    """It alone has a label, in whatever language."""
    return next((row for row in about if row.cell(heading.columns(*_names(heading))[0])), None)


def _number(cell: str) -> float | None:
    """Canvas writes two decimals, so `1,000` is a spreadsheet's, and may be one or a thousand."""
    if re.fullmatch(r"\d+[.,]\d{3}", cell):
        return None
    return number_in(_GROUPED.sub(r"\1\2\3", cell))
