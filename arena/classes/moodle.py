"""Moodle's grading worksheet, known by the order and the contents of its columns.

In every language these are: the identifier, the name and so on unless marking is blind, the status,
any group and marker, the grade, the maximum or the scale, any workflow state, whether the grade can
be changed, and then when the submission and the grade were last changed.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena.classes.gradebook import NUMBER, Gradebook, no_maximum, number_in
from arena.classes.rows import Row
from arena.model.sites import Site
from arena.textfiles.decoding import Misread

_IDENTIFIER = re.compile(r"(?P<word>[^\W\d]\D{0,40})(?P<id>\d{1,20})")
_TIME = re.compile(r"(?=.*\d{4}).*\d(:|\.| ?h ?|時 ?|时 ?|시 ?)\d\d.*")
_NEVER = "-"
_LONGEST_TIME = 80
_FEWEST_CELLS = 4
_ENGLISH = ("Identifier", "Grade", "Last modified (grade)")


@dataclass(frozen=True)
class Worksheet:
    """Which column holds what. Several may be the one that holds the `groups`."""

    identifier: int
    name: int | None
    groups: Sequence[int]
    grade: int | None
    maximum: int | None
    submitted: int | None
    marked: int


def heading_of(rows: Sequence[Row]) -> Row | None:
    """The row above the participants, if these rows are a worksheet."""
    words = [_word(row.cell(0)) if row.filled >= _FEWEST_CELLS else "" for row in rows]
    for word, _ in Counter(filter(None, words)).most_common(1):
        people = [row for row, own in zip(rows, words, strict=True) if own == word]
        if (first := words.index(word)) and layout(rows[first - 1], people):
            return rows[first - 1]
    return None


def layout(heading: Row, rows: Sequence[Row]) -> Worksheet | None:
    """`None` unless it is a worksheet."""
    if len(named := heading.columns(*_ENGLISH)) == len(_ENGLISH):
        # Headings that can be read still hold if somebody has moved or removed columns.
        def find(*headings: str) -> int | None:
            return next(iter(heading.columns(*headings)), None)

        most, sent = find("Maximum grade", "Scale"), find("Last modified (submission)")
        groups = heading.columns("Group")
        return Worksheet(named[0], find("Full name"), groups, named[1], most, sent, named[2])
    words = {_word(row.cell(0)) for row in rows}
    if len(words) != 1 or "" in words:
        return None
    columns = [[row.cell(index) for row in rows] for index in range(len(heading.cells))]
    times = [index for index, cells in enumerate(columns) if all(map(_is_time, cells))]
    places = range(2, max(times, default=0))
    most = max((index for index in places if _is_maximum(columns, index, times)), default=None)
    if most is None:
        return Worksheet(0, 1, (), None, None, times[-2], times[-1]) if len(times) > 1 else None
    grade, later = most - 1, [index for index in times if index > most]
    # With three columns before the grade, the second is the name, or else a blind list's status.
    has_names = grade > 3 or (grade == 3 and 2 * len(set(columns[1])) > len(rows))
    groups = list(range(max(2, grade - 2), grade))
    sent = later[0] if len(later) > 1 else None
    return Worksheet(0, 1 if has_names else None, groups, grade, most, sent, later[-1])


def is_rearranged(heading: Row, rows: Sequence[Row]) -> bool:
    """Whether a list that has no worksheet's layout has a worksheet's identifiers and times."""
    columns = [{row.cell(index) for row in rows} for index in range(len(heading.cells))]
    times = [cells for cells in columns if all(map(_is_time, cells))]
    words = [set(map(_word, cells)) for cells in columns]
    has_identifiers = any(len(own) == 1 and "" not in own for own in words)
    return has_identifiers and len(times) > 1 and any(_NEVER in cells for cells in times)


def id_in(cell: str) -> str:
    """The number that follows the site's word for a participant."""
    return found["id"] if (found := _IDENTIFIER.fullmatch(cell)) else cell


def has_submitted(sheet: Worksheet, row: Row) -> bool:
    return sheet.submitted is not None and row.cell(sheet.submitted) not in ("", _NEVER)


def maximum(sheet: Worksheet, heading: Row, rows: Sequence[Row]) -> float:
    """On a scale, it is the steps from the worst word to the best. Raises `Misread`."""
    if sheet.maximum is None:
        if sheet.grade is None and sheet.submitted is not None:
            raise Misread(no_maximum(heading, rows[0], sheet.submitted - 2))
        raise Misread("has no column of the assignment's maximum or scale.")
    usual = _commonest([row.cell(sheet.maximum) for row in rows])
    most = number_in(usual) or len(_scale(usual)[1:])
    for row in rows:
        if not most or row.cell(sheet.maximum) != usual:
            raise Misread(no_maximum(heading, row, sheet.maximum))
    return most


def gradebook(sheet: Worksheet, heading: Row, rows: Sequence[Row]) -> Gradebook | None:
    """Every row and column, since Moodle also takes each student's feedback from the file."""
    if sheet.grade is None:
        return None
    most = "" if sheet.maximum is None else _commonest([row.cell(sheet.maximum) for row in rows])
    width = max(index for index, cell in enumerate(heading.cells) if cell) + 1

    def cells(row: Row) -> tuple[str, ...]:
        saved = [*row.saved, *[""] * width][:width]
        saved[sheet.identifier] = row.cell(sheet.identifier)
        return tuple(saved)

    own = tuple((id_in(row.cell(sheet.identifier)), cells(row)) for row in rows)
    return Gradebook(Site.MOODLE, heading.cells[:width], own, sheet.grade, most, _scale(most))


def _word(cell: str) -> str:
    return found["word"] if (found := _IDENTIFIER.fullmatch(cell)) else ""


def _is_time(cell: str) -> bool:
    if cell == _NEVER:
        return True
    return len(cell) < _LONGEST_TIME and bool(_TIME.fullmatch(cell)) and not NUMBER.fullmatch(cell)


def _is_maximum(columns: list[list[str]], index: int, times: list[int]) -> bool:
    """It follows grades that fit it, and only a word or two stand between it and a time."""
    most = _commonest(columns[index])
    scale, grades = _scale(most), list(filter(None, columns[index - 1]))
    time = next(each for each in times if each > index)
    between = [cell for cells in columns[index + 1 : time] for cell in cells]
    if time - index > 3 or not all(between) or any(map(NUMBER.fullmatch, between)):
        return False
    if scale:
        return set(grades) <= set(scale)
    return bool(NUMBER.fullmatch(most)) and all(map(NUMBER.fullmatch, grades))


def _scale(cell: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in cell.split("\n")) if "\n" in cell else ()


def _commonest(cells: Sequence[str]) -> str:
    return Counter(cells).most_common(1)[0][0]
