"""The part of a course site's export that goes back to it with the marks."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass

from arena.classes.rows import Row
from arena.model.sites import Site
from arena.text import one_line

NUMBER = re.compile(r"(?P<whole>\d{1,6})(?:(?P<point>[.,\u066b])(?P<decimals>\d{1,5}))?")


@dataclass(frozen=True)
class Gradebook:
    """Each of the `rows` is a student's id and cells, of which the mark is the one in `column`.

    Marks are words of the `scale`, worst first, or else numbers, written as the `specimen` is.
    """

    site: Site
    headings: tuple[str, ...]
    rows: tuple[tuple[str, tuple[str, ...]], ...]
    column: int
    specimen: str = "0.00"
    scale: tuple[str, ...] = ()

    def filled_in(self, marks: Mapping[str, float | str]) -> str:
        """The file to upload. It changes nothing for a student whose id is not among `marks`."""
        file = io.StringIO()
        # Canvas would take a byte-order mark for a part of the first heading.
        file.write("\ufeff" * (self.site is Site.MOODLE))
        writer = csv.writer(file)
        writer.writerow(self.headings)
        for id_, cells in self.rows:
            if id_ in marks:
                mark = self._written(marks[id_])
                writer.writerow([*cells[: self.column], mark, *cells[self.column + 1 :]])
            elif self.site is Site.MOODLE:  # Canvas would erase a mark for an empty cell
                writer.writerow(cells)
        return file.getvalue()

    def _written(self, mark: float | str) -> str:
        if isinstance(mark, str):
            return mark
        like = NUMBER.fullmatch(self.specimen)
        point, places = (
            (like["point"], len(like["decimals"])) if like and like["point"] else (".", 0)
        )
        whole, _, decimals = f"{mark:.5f}".partition(".")
        decimals = decimals.rstrip("0").ljust(places, "0")
        return whole + (point + decimals if decimals else "")


def number_in(cell: str) -> float | None:
    found = NUMBER.fullmatch(cell)
    return float(f"{found['whole']}.{found['decimals'] or 0}") if found else None


def no_maximum(heading: Row, row: Row, column: int) -> str:
    """Words that follow the file's name."""
    return (
        f"line {row.line}, column '{one_line(heading.cell(column), 80)}': "
        f"'{one_line(row.cell(column), 40)}' cannot be read as the assignment's maximum."
    )
