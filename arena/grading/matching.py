"""Whose each submission is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena.classes.roster import Enrolment, Roster
from arena.intake.course import Student
from arena.text import key_of

_NUMBER = re.compile(r"(?:[^\W\d][^\d]* )?0*(\d+)(?:\.0+)?")  # Moodle writes "Participant 657718"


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
