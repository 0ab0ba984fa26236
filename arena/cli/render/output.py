"""Prints results, in whichever format was asked for. Bots' names stay text in all of them."""

import io
import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.options import Style
from arena.text import one_line, printable
from arena.textfiles.spreadsheets import write_csv

_UNBOUNDED = 10_000
_MARKDOWN_SIGNS = re.compile(r"([\\`*_\[\]<>|&~$!#@])")


@dataclass(frozen=True)
class Grid:
    """Rows under `columns`. Those named in `words` are set left, and may wrap; figures go right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    words: Sequence[str] = ()


def console(*, stderr: bool = False) -> Console:
    """Markup is off, and in a pipe nothing wraps."""
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _UNBOUNDED
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def say(text: str) -> None:
    print(printable(text), flush=True)


def print_json(document: object) -> None:
    print(json.dumps(to_jsonable_python(document), indent=2))


def print_result(
    style: Style,
    document: object,
    grid: Grid,
    *,
    data: Grid | None = None,
    above: Iterable[str] = (),
    below: Iterable[str | Grid] = (),
) -> None:
    """`document` as JSON, `data` (or `grid`) as CSV, or `grid` between lines of text."""
    if style is Style.JSON:
        print_json(document)
    elif style is Style.CSV:
        _print_csv(data or grid)
    else:
        parts = [*above, *([grid] if grid.rows else []), *below]
        if style is Style.MARKDOWN:
            print("\n\n".join(_markdown(part) for part in parts if part))
        else:
            _print_for_terminal(parts)


def _print_for_terminal(parts: Sequence[str | Grid]) -> None:
    out = console()
    for index, part in enumerate(parts):
        if index and Grid in (type(part), type(parts[index - 1])):
            out.print()
        if isinstance(part, str):
            out.print(printable(part), soft_wrap=True)
            continue
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in part.columns:
            heading = Text(one_line(column))
            if column in part.words:
                table.add_column(heading, overflow="fold")
            else:
                table.add_column(heading, justify="right", no_wrap=True)
        for row in part.rows:
            table.add_row(*(Text(one_line(str(cell))) for cell in row))
        out.print(table)


def _markdown(part: str | Grid) -> str:
    def escaped(value: object) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\1", one_line(str(value), 2000))

    if isinstance(part, str):
        return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", escaped(part))  # or it would start a list
    rule = [":--" if column in part.words else "--:" for column in part.columns]
    lines = [map(escaped, part.columns), rule, *(map(escaped, row) for row in part.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _print_csv(grid: Grid) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    write_csv(sys.stdout, [grid.columns, *grid.rows])
