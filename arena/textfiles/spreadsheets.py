"""Writes CSV in which a spreadsheet takes all text for text."""

import csv
import re
from collections import UserString
from collections.abc import Iterable, Sequence
from typing import IO

from arena.text import one_line

_READ_AS_VALUE = re.compile(
    r"""(?ix) [=+\-@] .*                                    # a formula
    | [$€£(]? [\d.,:/\ %()-]* \d [\d.,:/\ %()-]* (e[+-]?\d+ | [ap]m)?  # a number, date or time
    | true | false | \#(n/a|[a-z/0]+[!?])
    | (\d+[-/\ ]?)? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} [-/\ ]?\d+
    | \d+[-/\ ]? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}
    """
)


def write_csv(file: IO[str], table: Iterable[Sequence[object]]) -> None:
    rows = [[_csv_cell(cell) for cell in row] for row in table]
    # Without the byte-order mark, Excel reads the file in the machine's code page.
    if not all(str(cell).isascii() for row in rows for cell in row):
        file.write("\ufeff")
    csv.writer(file).writerows(rows)


def verbatim(text: str) -> object:
    """An id as a cell that gets no apostrophe, unless it is a formula: a gradebook must know it."""
    return text if re.match(r"\s*[=+\-@].", text) else UserString(one_line(text))


def _csv_cell(cell: object) -> object:
    """An apostrophe goes before any text that a spreadsheet would run or convert."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell, 2000)
    return f"'{text}" if _READ_AS_VALUE.fullmatch(text) else text
