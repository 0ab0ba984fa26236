"""Sorts a course site's download by student, from the names that the site gives its files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from arena.intake.contents import Contents
from arena.intake.tree import Entry, File, Folder
from arena.model.sites import Site
from arena.text import letters_of

_CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>\S+?)_)(?P<late>LATE_|late_)?"
    r"(?P<id>[1-9]\d{0,19}|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{2,19})_(?P<file>.+)|(?:text|link)\.html)"
)
_AFTER_A_NUMBER = re.compile(r"(?P<upload>[1-9]\d{2,19})_(?P<file>.+)|(?:text|link)\.html")
# Those who are in no group form one that has no id.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d{1,20}))?_assignsubmission_"
    r"(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_CODE = re.compile(r"(?i).*\.(py|ipynb|zip|toml)")
_LEAST_LIKELY_UPLOAD = 10_000
_MOST_GROUPS = 99
_TEST_STUDENT = ("studenttest", "teststudent")
_DATE = re.compile(r"20\d\d([01]\d[0-3]\d)?")


@dataclass(frozen=True)
class Student:
    """Who sent a submission, as far as the download tells, and which `file` of it plays.

    It may be a group. `rivals` are the name and file of each other bot that could be the one meant.
    """

    name: str
    id: str = ""
    late: bool = False
    file: str = field(default="", compare=False)
    site: Site | None = field(default=None, compare=False)
    rivals: tuple[tuple[str, str], ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Enrolled:
    """What a roster tells of Canvas's ids: the students' `names`, and who is only for `tests`."""

    names: Mapping[str, str] = field(default_factory=dict)
    tests: tuple[str, ...] = ()

    def is_test(self, student: Student) -> bool:
        if student.site is not Site.CANVAS or student.id in self.names:
            return False
        return student.id in self.tests or student.name in _TEST_STUDENT


Sent = tuple[Student, Callable[[], list[Entry] | None]]
"""It lists their files, oldest first and as they named them, or `None` if they sent only text."""


@dataclass(frozen=True)
class Download:
    """`others` are not named as the site names things."""

    site: Site
    sent: list[Sent]
    others: list[Entry]


@dataclass(frozen=True)
class _Upload:
    student: Student
    files: Callable[[], list[Entry]] | None
    upload: int = 0


def read_download(here: Contents, enrolled: Enrolled | None = None) -> Download | None:
    """`None` unless the entries are named as one of the sites names things."""
    from_canvas = partial(_from_canvas, names=enrolled.names if enrolled else {})
    for site, read in ((Site.MOODLE, _from_moodle), (Site.CANVAS, from_canvas)):
        read_as = [(entry, read(entry)) for entry in here.kept]
        parts = [part for _, part in read_as if part]
        if parts and (site is Site.MOODLE or _is_a_class(read_as)):
            return Download(site, _grouped(parts), [entry for entry, part in read_as if not part])
    return None


def _is_a_class(read_as: list[tuple[Entry, _Upload | None]]) -> bool:
    """Authors' files may look like Canvas's: `net_3_5000_best.zip`, `mine_20260115_1730_a.py`."""
    code = [p for entry, p in read_as if isinstance(entry, Folder) or _CODE.fullmatch(entry.name)]
    parts = [part for part in code if part]
    names, ids = {part.student.name for part in parts}, {part.student.id for part in parts}
    numbered = len(ids) > 1 and any(part.upload < _LEAST_LIKELY_UPLOAD for part in parts)
    one_authors = len(names) == 1 and (numbered or all(map(_DATE.fullmatch, ids)))
    return len(names) > 2 * (len(code) - len(parts)) and not one_authors


def _from_canvas(entry: Entry, names: Mapping[str, str]) -> _Upload | None:
    found = _CANVAS.fullmatch(entry.name)
    if not found or not isinstance(entry, File):
        return None
    name, id_ = found["name"] or found["id"], found["id"]
    late, rest = bool(found["late"]), _AFTER_A_NUMBER.fullmatch(found["file"] or "")
    if rest and not late and _ends_in_a_number(name, id_, found["upload"], names):
        name, id_, found = f"{name}_{id_}", found["upload"], rest
    student, file = Student(name, id_, late, site=Site.CANVAS), found["file"]
    if not file:
        return _Upload(student, None)
    return _Upload(student, lambda: [replace(entry, name=file)], int(found["upload"]))


def _ends_in_a_number(name: str, first: str, second: str, names: Mapping[str, str]) -> bool:
    """Whether `team_1_340938_2084_a.py` is from the group Team_1, or from the student with id 1."""
    if not first.isdecimal() or letters_of(names.get(first, "")) == letters_of(name):
        return False
    return second in names or int(first) <= _MOST_GROUPS


def _from_moodle(entry: Entry) -> _Upload | None:
    if not (found := _MOODLE.fullmatch(entry.name)):
        return None
    student = Student(found["name"], found["id"] or "", site=Site.MOODLE)
    if found["plugin"] != "file":
        return _Upload(student, None)
    if isinstance(entry, Folder):
        return _Upload(student, lambda: entry.entries)
    return _Upload(student, lambda: [replace(entry, name=found["file"] or entry.name)])


def _grouped(parts: list[_Upload]) -> list[Sent]:
    """Two downloads may be in one folder. Then a student is as their last upload has them."""
    by_id: dict[str, list[_Upload]] = {}
    for part in sorted(parts, key=lambda part: part.upload):
        by_id.setdefault(part.student.id or part.student.name, []).append(part)
    return [(own[-1].student, partial(_files, own)) for _, own in sorted(by_id.items())]


def _files(parts: list[_Upload]) -> list[Entry] | None:
    listings = [part.files for part in parts if part.files]
    return [entry for listing in listings for entry in listing()] if listings else None
