"""Whose each submission is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena.classes.roster import Enrolment, Roster
from arena.errors import BadInput
from arena.intake.course import Enrolled, Student
from arena.model.sites import Site
from arena.text import key_of, letters_of, some, words_of

_NUMBER = re.compile(r"(?:[^\W\d][^\d]* )?0*(\d+)(?:\.0+)?")  # Moodle writes "Participant 657718"
_NOT_IN_FILE_NAMES = re.compile(r"[&<>\"`|':\\/]")


def enrolled(roster: Roster | None) -> Enrolled:
    if roster is None:
        return Enrolled()
    return Enrolled({row.id: row.student for row in roster.students if row.id}, roster.test_ids)


def roster_of(students: Mapping[str, Student]) -> Roster:
    """For want of a roster: everybody who sent something."""
    ordered = sorted(students.items(), key=lambda pair: (key_of(pair[1].name), pair[1].id))
    rows = [_with(Enrolment(s.name, None, (s.name, s.id)), bot, s) for bot, s in ordered]
    return Roster(("student", "id"), tuple(rows))


def match(roster: Roster, students: Mapping[str, Student]) -> Roster:
    """The roster with each student's `bot`, and then a row for each submission that is nobody's.

    A group's name decides, or else the site's id, if the roster has those. Otherwise a name does,
    if only one has it. Raises `BadInput` if nothing matches.
    """
    rows = list(roster.students)
    by_name = _by_name(rows, students)
    column, owners = _by_id(roster, students, by_name)
    if column is not None and roster.site is None:
        rows = [replace(row, id=_id(row.cells[column]) or row.id) for row in rows]
    confirmed = {
        bot
        for bot, row in owners.items()
        if row in by_name[bot] or _bears(students[bot], rows[row])
    }
    # A name that fits several rows may be a group's, where the roster names students by group.
    people = sum(len(own) == 1 for own in by_name.values()) if column is None else len(confirmed)
    groups = _by_group(roster, students, more_than=people)
    # Moodle gives a group's work the group's id, which may be some participant's too.
    owners = {
        bot: row
        for bot, row in owners.items()
        if bot not in groups
        if students[bot].site is not Site.MOODLE
        or bot in confirmed
        or (not groups and (confirmed or _is_blind(roster, students[bot], row, column)))
    }
    identified = set() if column is None else {n for n, r in enumerate(rows) if r.cells[column]}
    claims: dict[str, list[set[int]]] = {bot: [{row}] for bot, row in owners.items()}
    claims |= {bot: list(found.values()) for bot, found in groups.items()}
    for bot in students.keys() - claims.keys():
        claims[bot] = [{row} for row in by_name[bot] - (identified if students[bot].id else set())]
    claimants = Counter(row for choices in claims.values() for each in choices for row in each)
    placed = set()
    for bot, choices in sorted(claims.items()):
        sender = students[bot]
        for number in (row for each in choices for row in each):
            if len(choices) > 1 or (claimants[number] > 1 and bot not in owners):
                rows[number] = replace(rows[number], maybe=(*rows[number].maybe, bot))
                continue
            placed.add(bot)
            row = _with(rows[number], bot, sender)
            if bot in groups:
                row = replace(row, id=rows[number].id, group=next(iter(groups[bot])))
            elif bot in owners.keys() - confirmed and sender.site is Site.CANVAS:
                # Canvas gives a group's work the group's name, and the id of one member.
                row = replace(row, group=sender.name, members_unknown=True)
            rows[number] = row
    if not claimants:
        raise BadInput(_nothing_matches(students))
    for bot in sorted(students.keys() - placed):
        sender = students[bot]
        known = {roster.named_in: sender.name, column: sender.id}
        cells = tuple(known.get(index, "") for index in range(len(roster.headings)))
        rows.append(_with(Enrolment(sender.name, None, cells, on_roster=False), bot, sender))
    return replace(roster, students=tuple(rows))


def _nothing_matches(students: Mapping[str, Student]) -> str:
    if any(each.id.startswith("anon_") for each in students.values()):
        return (
            "No submission matches the roster, since Canvas has hidden the students' names and "
            "ids. Turn off anonymous grading for the assignment, and download both files again."
        )
    return (
        f"No submission matches anybody on the roster. They are from {some(sorted(students), 5)}. "
        "Check that both files are from one assignment, or give --column the column of these names."
    )


def _with(row: Enrolment, bot: str, sender: Student) -> Enrolment:
    late, id_ = row.late or sender.late, row.id or sender.id or None
    return replace(row, bot=bot, file=sender.file or None, late=late, id=id_, rivals=sender.rivals)


def _by_id(
    roster: Roster, students: Mapping[str, Student], by_name: Mapping[str, set[int]]
) -> tuple[int | None, dict[str, int]]:
    """The column that holds the site's ids, if any, and the row of each bot that is found in it."""
    if roster.site:
        own = {bot: each for bot, each in students.items() if each.site is roster.site}
        found = _rows_with([row.id or "" for row in roster.students], own)
        return roster.ids[0] if own else None, found
    best: tuple[int | None, dict[str, int]] = (None, {})
    for column in roster.ids:
        found = _rows_with([_id(row.cells[column]) for row in roster.students], students)
        # A school's own numbers may equal some of the site's by chance.
        others = sum(bool(by_name[bot]) and row not in by_name[bot] for bot, row in found.items())
        if 2 * others < len(found) > len(best[1]):
            best = column, found
    return best


def _rows_with(ids: list[str], students: Mapping[str, Student]) -> dict[str, int]:
    counts = Counter(ids)
    rows = {id_: number for number, id_ in enumerate(ids) if id_ and counts[id_] == 1}
    return {bot: rows[each.id] for bot, each in students.items() if each.id in rows}


def _bears(sender: Student, row: Enrolment) -> bool:
    """Some Moodle sites put a group's name or a user name before the student's own."""
    name = "".join(f" {word}" for word in words_of(row.student))
    longer = "".join(f" {word}" for word in words_of(sender.name))
    return sender.site is Site.MOODLE and name.count(" ") > 1 and longer.endswith(name)


def _is_blind(roster: Roster, sender: Student, row: int, column: int | None) -> bool:
    """Whether the download or a plain roster gives no name, so that only the id can tell."""
    identifier = "" if column is None else roster.students[row].cells[column]
    if roster.site is None and roster.students[row].student == identifier:
        return True
    return letters_of(sender.name + sender.id) == letters_of(identifier)


def _by_group(
    roster: Roster, students: Mapping[str, Student], more_than: int
) -> dict[str, dict[str, set[int]]]:
    """The groups that each bot could be from, with their rows, if it is group work."""
    best: dict[str, dict[str, set[int]]] = {}
    for names in roster.groups:
        members: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for number, name in enumerate(names):
            for key in filter(None, (_as_file_name(name), letters_of(name))):
                members[key][name].add(number)
        prefix = _prefix(students, members)
        sent = {bot: each.name.removeprefix(prefix) for bot, each in students.items()}
        found = {
            bot: groups
            for bot, name in sent.items()
            if (groups := members.get(_as_file_name(name)) or members.get(letters_of(name)))
        }
        if len(found) > max(more_than, len(best)):
            best = found
    return best


def _as_file_name(group: str) -> str:
    """As Moodle writes it, which tells `A+` from `A-`. The slash sets it apart from letters."""
    name = " ".join(_NOT_IN_FILE_NAMES.sub("", key_of(group)).replace("_", " ").split())
    return name and f"/{name}"


def _by_name(rows: list[Enrolment], students: Mapping[str, Student]) -> dict[str, set[int]]:
    """The rows that each bot's sender could be."""
    bearers: dict[str, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for text in (row.student, *row.cells, *(cell.partition("@")[0] for cell in row.cells)):
            for spelling in _spellings(text):
                bearers[spelling].add(number)
    prefix = _prefix(students, bearers)
    return {
        bot: bearers.get(letters_of(each.name.removeprefix(prefix)), set())
        for bot, each in students.items()
    }


def _prefix(students: Mapping[str, Student], known: Mapping[str, object]) -> str:
    """GitHub Classroom puts the assignment's name before each user's or group's."""
    prefixes = Counter(
        student.name[: end.end()]
        for student in students.values()
        for end in re.finditer("^" if student.site else "^|[-_]", student.name)
        if letters_of(student.name[end.end() :]) in known
    )
    return max(prefixes, key=lambda each: (prefixes[each], -len(each)), default="")


def _spellings(name: str) -> Iterable[str]:
    """With either the family name or the given names first, and no spaces."""
    words = words_of(name)[:20]
    return ("".join(words[start:] + words[:start]) for start in range(len(words)))


def _id(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    return number[1] if number else cell
