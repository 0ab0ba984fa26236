"""The rows of a CSV file or a workbook, as spreadsheets really save them."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from arena.text import key_of, one_line
from arena.textfiles.decoding import TEXT, Misread, decode

MAX_BYTES = 5 << 20
_MAX_UNPACKED = 50 << 20
_MAX_CELLS = 2_000_000
_TOO_LARGE = "is too large to be a class list. Is it the right file?"
_LONGEST_NAME = 100
_SEPARATORS = ",;\t|"
_SPOILED = re.compile(r"(?i)\d([.,]\d+)?e\+\d+|#(n/a|ref!|name\?|value!|div/0!)|#+")
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([\d=+@-].*)')


@dataclass(frozen=True)
class Row:
    """`cells` are tidied for reading. A site must get back the cells as they were `saved`."""

    line: int
    cells: tuple[str, ...]
    saved: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, line: int, saved: Sequence[str]) -> "Row":
        return cls(line, tuple(map(_tidied, saved)), tuple(saved))

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, index: int) -> str:
        return self.cells[index] if 0 <= index < len(self.cells) else ""

    def columns(self, *headings: str) -> list[int]:
        """Where these stand in this row, in this order. Case, spaces and plurals do not count."""
        own = list(map(plain, self.cells))
        return [own.index(word) for word in map(plain, headings) if word in own]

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


def plain(heading: str) -> str:
    return re.sub(r"[\W_]|(?<!s)s$", "", key_of(heading))


def owner_name(text: str) -> str:
    """`text` with its spacing tidied. Raises `Misread` if it cannot be a name."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not key_of(name) or len(name) > _LONGEST_NAME or one_line(name) != name or "\ufffd" in name:
        raise Misread(
            f"'{one_line(name, 60)}' cannot be an owner's name, which is 1 to {_LONGEST_NAME} "
            "printable characters."
        )
    return name


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\3\4")


def readings(data: bytes, source: str) -> list[list[Row]]:
    """The rows with something in them: of each sheet, or with each separator. Raises `Misread`."""
    if len(data) > MAX_BYTES:
        raise Misread(_TOO_LARGE)
    if is_workbook(data):
        return _sheets(data)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")):
        raise Misread("is a document, or an old or locked workbook. Save it as CSV or .xlsx.")
    text = decode(data, source, TEXT)
    if declared := re.match(r'(?i)"?sep=(.)"?\n', text):
        return [_rows("\n" + text[declared.end() :], declared[1])]
    return [_rows(text, separator) for separator in _SEPARATORS]


def _rows(text: str, separator: str) -> list[Row]:
    csv.field_size_limit(MAX_BYTES)  # Moodle puts all that a student typed into one cell
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row.of(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise Misread(f"line {line} is not CSV. Is a quotation mark left open?") from None
    # An open quotation mark would swallow the rest of the class.
    if rows and text.count('"') % 2 and any("\n" in cell for cell in rows[-1].cells):
        raise Misread(f"line {rows[-1].line}: a quotation mark is left open. Close it.")
    return [row for row in rows if row.filled]


def _sheets(data: bytes) -> list[list[Row]]:
    import openpyxl  # it is slow to import, and most lists are CSV

    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(part.file_size for part in parts) > _MAX_UNPACKED:
            raise Misread(_TOO_LARGE)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in shown:  # some programs misstate a sheet's size
                sheet.reset_dimensions()
            return [list(_cells(sheet.iter_rows(values_only=True))) for sheet in shown] or [[]]
    except Misread:
        raise
    except Exception:  # a damaged workbook raises whatever its zip or its XML parser does
        raise Misread("is no workbook that can be read. Save it as CSV or .xlsx.") from None


def _cells(sheet: Iterable[Sequence[object]]) -> Iterator[Row]:
    count = 0
    for line, values in enumerate(sheet, 1):
        if (count := count + len(values) + 1) > _MAX_CELLS:
            raise Misread(_TOO_LARGE)
        if (row := Row.of(line, list(map(_as_text, values)))).filled:
            yield row


def _as_text(value: object) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _tidied(cell: str) -> str:
    cell = cell.replace("\u200b", "").replace("\ufeff", "").strip()
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return (kept[1] or kept[2] or "") if kept else cell
