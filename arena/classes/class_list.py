"""The people in a class list: a CSV file, as spreadsheets really save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from arena.errors import BadInput, did_you_mean
from arena.text import key_of, listed, one_line
from arena.textfiles.decoding import TEXT, Misread, decode

T = TypeVar("T")
MAX_BYTES = 5 << 20
_LONGEST_NAME = 100
_SEPARATORS = ",;\t|"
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
# Canvas lists these among the students.
_POINTS = "points possible"
_TEST_STUDENT = ("student, test", "test student")
_SPOILED = re.compile(r"(?i)\d([.,]\d+)?e\+\d+|#(n/a|ref!|name\?|value!|div/0!)|#+")
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([\d=+@-].*)')


@dataclass(frozen=True)
class ClassList:
    """`notes` tell the user how the file was read."""

    owners: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, index: int) -> str:
        return self.cells[index] if 0 <= index < len(self.cells) else ""

    def name(self, columns: list[int]) -> str:
        """What stands in `columns`, as one name. Raises `Misread`."""
        text = " ".join(map(self.cell, columns)).strip()
        if not text:
            raise Misread(f"line {self.line} has no name. Fill it in, or remove the line.")
        if _SPOILED.fullmatch(text):
            raise Misread(f"line {self.line}: a spreadsheet has turned a name or id into '{text}'.")
        try:
            return owner_name(text)
        except Misread as error:
            raise Misread(f"line {self.line}: {error}") from None


@dataclass(frozen=True)
class Sheet:
    """A row for each person, who is `named_in` some columns. `origin` says which, in words.

    `points` are the cells of Canvas's row of the most that each assignment gives.
    """

    headings: tuple[str, ...]
    rows: list[Row]
    named_in: list[int]
    origin: str
    notes: list[str]
    points: tuple[str, ...]

    def columns(self, *words: str) -> list[int]:
        """Those with these headings, in this order. Case, spaces and plurals do not count."""
        plain = [_plain(heading) for heading in self.headings]
        return [plain.index(word) for word in map(_plain, words) if word in plain]


def owner_name(text: str) -> str:
    """`text` with its spacing tidied. Raises `Misread` if it cannot be a name."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not key_of(name) or len(name) > _LONGEST_NAME or one_line(name) != name or "\ufffd" in name:
        raise Misread(
            f"'{one_line(name, 60)}' cannot be an owner's name, which is 1 to {_LONGEST_NAME} "
            "printable characters."
        )
    return name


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
    shared = bool(set(sheet.named_in) & set(sheet.columns(*_SHARED)))
    namesakes: dict[str, list[tuple[str, Row]]] = {}
    for row in sheet.rows:
        name = row.name(sheet.named_in)
        namesakes.setdefault(key_of(name), []).append((name, row))
    owners, notes = [], [f"The owners are from {sheet.origin}.", *sheet.notes]
    for same in namesakes.values():
        (name, first), *others = same
        if shared or not others:
            owners.append(name)
            continue
        ids = [i for i in sheet.columns(*IDS) if _tells_apart([row.cell(i) for _, row in same])]
        if not ids:
            raise Misread(
                f"has '{name}' on lines {first.line} and {others[0][1].line}, who would share a "
                "token. Tell them apart, or choose another --column."
            )
        owners += [owner_name(f"{name} ({row.name(ids[:1])})") for name, row in same]
        notes.append(f"Those called {name} are told apart by '{sheet.headings[ids[0]]}'.")
    return ClassList(tuple(owners), tuple(notes))


def read_sheet(data: bytes, column: str | None, source: str) -> Sheet:
    """`column` is a heading, or a number from 1. Raises `Misread`."""
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")):
        raise Misread("is a workbook or a document. Save it as CSV.")
    if len(data) > MAX_BYTES:
        raise Misread("is too large to be a class list. Is it the right file?")
    numbered = column is not None and column.isdecimal() and len(column) < 5
    wanted = _HEADINGS if column is None or numbered else ((_plain(column),),)
    rows = _best_reading(decode(data, source, TEXT), wanted)
    heading = _heading(rows, wanted)
    if heading:
        words = [_plain(cell) for cell in heading.cells]
        rows = [row for row in rows if row.line > heading.line and row.cells != heading.cells]
    of_columns = _about_columns(rows)
    people, notes = _people(rows, set(of_columns))
    if not people:
        raise Misread("has no names in it.")
    if column and numbered:
        columns, origin = [int(column) - 1], f"column {column}"
    elif heading:
        columns = [words.index(word) for word in next(w for w in wanted if set(w) <= set(words))]
        origin = listed([f"the column '{heading.cells[index]}'" for index in columns])
    elif column is None and len(used := _used_columns(people)) == 1:
        columns, origin = [*used], "every row, as there is no heading"
    else:
        cells = [cell for cell in max(rows, key=lambda row: row.filled).cells if cell]
        raise Misread(
            f"has no column called '{column or 'owner'}'.{did_you_mean(column or '', cells)} Give "
            f"--column a heading, or a number, from: {one_line(', '.join(cells), 200)}"
        )
    points = of_columns[0].cells if of_columns else ()
    return Sheet(heading.cells if heading else (), people, columns, origin, notes, points)


def _people(rows: list[Row], of_columns: set[Row]) -> tuple[list[Row], list[str]]:
    """The rows that are somebody's, and why each other is left out."""
    found: dict[tuple[str, ...], Row] = {}
    notes = []
    for row in rows:
        first = next(filter(None, row.cells))
        if _REMARK.match(first) or row in of_columns or _is_test_student(row):
            notes.append(f"Line {row.line} is left out, as nobody's: {one_line(first, 60)}")
        elif (earlier := found.setdefault(row.cells, row)) is not row:
            notes.append(f"Line {row.line} is left out, as it repeats line {earlier.line}.")
    return list(found.values()), notes


def _about_columns(rows: list[Row]) -> list[Row]:
    """Canvas's row of points, and those above it that have no name, as on how grades are posted."""
    for number, row in enumerate(rows):
        if _POINTS in (cells := list(map(key_of, row.cells))):
            return [
                row,
                *(above for above in rows[:number] if not above.cell(cells.index(_POINTS))),
            ]
    return []


def _is_test_student(row: Row) -> bool:
    names = (*row.cells, ", ".join(row.cells[:2]))  # the family name may have its own column
    return any(key_of(name) in _TEST_STUDENT for name in names)


def _tells_apart(cells: list[str]) -> bool:
    return all(cells) and len(set(map(key_of, cells))) == len(cells)


def _best_reading(text: str, wanted: tuple[tuple[str, ...], ...]) -> list[Row]:
    if declared := re.match(r'(?i)"?sep=(.)"?\n', text):
        return _rows("\n" + text[declared.end() :], declared[1])

    def merit(rows: list[Row]) -> tuple[int, float]:
        if heading := _heading(rows, wanted):
            # Under a lone heading, the comma in "Lovelace, Ada" separates nothing.
            return len(heading.cells), -sum(len(row.cells) > len(heading.cells) for row in rows)
        return 0, sum(len(row.cells) > 1 for row in rows)

    return max((_rows(text, separator) for separator in _SEPARATORS), key=merit)


def _rows(text: str, separator: str) -> list[Row]:
    """Those with something in them."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, tuple(map(_tidied, cells))))
            line = reader.line_num + 1
    except csv.Error:
        raise Misread(f"line {line} is not CSV. Is a quotation mark left open?") from None
    # An open quotation mark would swallow the rest of the class.
    if rows and text.count('"') % 2 and any("\n" in cell for cell in rows[-1].cells):
        raise Misread(f"line {rows[-1].line}: a quotation mark is left open. Close it.")
    return [row for row in rows if row.filled]


def _tidied(cell: str) -> str:
    cell = cell.replace("\u200b", "").replace("\ufeff", "").strip()
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return (kept[1] or kept[2] or "") if kept else cell


def _heading(rows: list[Row], wanted: tuple[tuple[str, ...], ...]) -> Row | None:
    """A title may look like a heading, but the heading is at least as wide, and comes after it."""
    found = [
        row
        for row in rows[:_HEADING_ROWS]
        if any(set(words) <= set(map(_plain, row.cells)) for words in wanted)
    ]
    if not found:
        return None
    widest = max(found, key=lambda row: row.filled)
    after = rows[rows.index(widest) + 1 :][:1]
    return after[0] if widest.filled == 1 and after and after[0] in found else widest


def _used_columns(rows: list[Row]) -> set[int]:
    return {index for row in rows for index, cell in enumerate(row.cells) if cell}


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]|(?<!s)s$", "", key_of(heading))
