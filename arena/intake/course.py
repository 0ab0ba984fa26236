"""Sorts a course site's download by student, from the names that the site gives its files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from arena.intake.contents import Contents
from arena.intake.tree import Entry, File, Folder

_CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>\S+?)_)(?P<late>LATE_|late_)?"
    r"(?P<id>[1-9]\d{0,19}|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{2,19})_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<id>\d{1,20})_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_CODE = re.compile(r"(?i).*\.(py|ipynb|zip|toml)")
_LEAST_LIKELY_UPLOAD = 10_000
_DATE = re.compile(r"20\d\d([01]\d[0-3]\d)?")


@dataclass(frozen=True)
class Student:
    """Who sent a submission, as far as the download tells, and which `file` of it plays."""

    name: str
    id: str = ""
    late: bool = False
    file: str = field(default="", compare=False)


Sent = tuple[Student, Callable[[], list[Entry] | None]]
"""It lists their files, oldest first and as they named them, or `None` if they sent only text."""


@dataclass(frozen=True)
class Download:
    """`others` are not named as the site names things."""

    site: str
    sent: list[Sent]
    others: list[Entry]


@dataclass(frozen=True)
class _Upload:
    student: Student
    files: Callable[[], list[Entry]] | None
    upload: int = 0


def read_download(here: Contents) -> Download | None:
    """`None` unless the entries are named as one of the sites names things."""
    for site, read in (("Moodle", _from_moodle), ("Canvas", _from_canvas)):
        read_as = [(entry, read(entry)) for entry in here.kept]
        parts = [part for _, part in read_as if part]
        if parts and (site == "Moodle" or _is_a_class(read_as)):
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


def _from_canvas(entry: Entry) -> _Upload | None:
    found = _CANVAS.fullmatch(entry.name)
    if not found or not isinstance(entry, File):
        return None
    student = Student(found["name"] or found["id"], found["id"], bool(found["late"]))
    if not found["file"]:
        return _Upload(student, None)
    return _Upload(student, lambda: [replace(entry, name=found["file"])], int(found["upload"]))


def _from_moodle(entry: Entry) -> _Upload | None:
    if not (found := _MOODLE.fullmatch(entry.name)):
        return None
    student = Student(found["name"], found["id"])
    if found["plugin"] != "file":
        return _Upload(student, None)
    if isinstance(entry, Folder):
        return _Upload(student, lambda: entry.entries)
    return _Upload(student, lambda: [replace(entry, name=found["file"] or entry.name)])


def _grouped(parts: list[_Upload]) -> list[Sent]:
    """Two downloads may be in one folder. Then a student is as their last upload has them."""
    by_id: dict[str, list[_Upload]] = {}
    for part in sorted(parts, key=lambda part: part.upload):
        by_id.setdefault(part.student.id, []).append(part)
    return [(own[-1].student, partial(_files, own)) for _, own in sorted(by_id.items())]


def _files(parts: list[_Upload]) -> list[Entry] | None:
    listings = [part.files for part in parts if part.files]
    return [entry for listing in listings for entry in listing()] if listings else None
