"""Sorts a course site's download by student, from the names that the site gives its files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from arena.intake import clutter
from arena.intake.tree import Entry, File, Folder

_CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>\S+?)_)(?P<late>LATE_|late_)?"
    r"(?P<id>[1-9]\d{0,19}|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d{2,19})_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<id>\d{1,20})_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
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
class _Part:
    student: Student
    files: Callable[[], list[Entry]] | None
    upload: int = 0


def read_download(folder: Folder) -> Download | None:
    """`None` unless at least half of what is in `folder` is named as one site names it."""
    entries, _ = clutter.sift(folder)
    for site, read in (("Moodle", _from_moodle), ("Canvas", _from_canvas)):
        read_as = [(entry, read(entry)) for entry in entries]
        parts = [part for _, part in read_as if part]
        dated = site == "Canvas" and _only_dated(parts)
        if parts and 2 * len(parts) >= len(entries) and not dated:
            return Download(site, _grouped(parts), [entry for entry, part in read_as if not part])
    return None


def _only_dated(parts: list[_Part]) -> bool:
    """Whether they are one author's versions, such as `mine_20260115_1730_final.py`."""
    return all(_DATE.fullmatch(part.student.id) for part in parts) and (
        len({part.student.name for part in parts}) == 1
    )


def _from_canvas(entry: Entry) -> _Part | None:
    found = _CANVAS.fullmatch(entry.name)
    if not found or not isinstance(entry, File):
        return None
    student = Student(found["name"] or found["id"], found["id"], bool(found["late"]))
    if not found["file"]:
        return _Part(student, None)
    return _Part(student, lambda: [replace(entry, name=found["file"])], int(found["upload"]))


def _from_moodle(entry: Entry) -> _Part | None:
    if not (found := _MOODLE.fullmatch(entry.name)):
        return None
    student = Student(found["name"], found["id"])
    if found["plugin"] != "file":
        return _Part(student, None)
    if isinstance(entry, Folder):
        return _Part(student, lambda: entry.entries)
    return _Part(student, lambda: [replace(entry, name=found["file"] or entry.name)])


def _grouped(parts: list[_Part]) -> list[Sent]:
    """Two downloads may be in one folder. Then a student is as their last upload has them."""
    by_id: dict[str, list[_Part]] = {}
    for part in sorted(parts, key=lambda part: part.upload):
        by_id.setdefault(part.student.id, []).append(part)
    return [(own[-1].student, partial(_files, own)) for _, own in sorted(by_id.items())]


def _files(parts: list[_Part]) -> list[Entry] | None:
    listings = [part.files for part in parts if part.files]
    return [entry for listing in listings for entry in listing()] if listings else None
