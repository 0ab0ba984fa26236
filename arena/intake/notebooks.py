"""A Jupyter notebook as the Python files that its code cells make."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.intake import scripts, snapshot
from arena.intake.tree import File
from arena.model import CannotStart, reasons
from arena.textfiles.decoding import decode

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)\n?")
_AROUND_PYTHON = ("time", "capture", "prun")
_WRITES = re.compile(r"""\s+(-a\s+)?["']?(?:\./)?(\w[\w.-]*)["']?\s*""")
_MAGIC = re.compile(
    r"([ \t]*+)(?:(?:\w[\w, ]*+=[ \t]*+)?[%!?](?:.*\\\n)*.*|[\w.]++\?\??[ \t]*$)", re.MULTILINE
)
# A line may start with % or ! and still be Python, within a string, brackets or a continued line.
_PIECE = re.compile(
    r"""(?x) \#.* | \\\n | [][(){}\n]
    | (?P<long>'''|\"\"\") (?s: \\. | . )*? (?: (?P=long) | \Z )
    | (?P<short>['"]) (?: \\(?s:.) | . )*? (?: (?P=short) | (?=\n) | \Z )"""
)


def files_of(notebook: File) -> dict[str, bytes]:
    """Its cells as one script, and what they `%%writefile`. Raises `CannotStart` if no bot."""
    snapshot.check_amount(1, notebook.size)
    code, written = [], dict[str, list[str]]()
    for cell in _code_cells(notebook.read()):
        magic = _CELL_MAGIC.match(cell)
        body = cell[magic.end() :] if magic else cell
        if not magic or magic[1] in _AROUND_PYTHON:
            code.append("".join(_without_magics(body)))
        elif magic[1] in ("writefile", "file") and (target := _WRITES.fullmatch(magic[2])):
            earlier = written.get(target[2], []) if target[1] else []
            written[target[2]] = [*earlier, body]
    files = {name: _joined(parts) for name, parts in written.items()}
    if scripts.defines_bot(script := _joined(code)):
        files[f"{PurePosixPath(notebook.name).stem}.py"] = script
    if not any(scripts.is_script(name) and scripts.defines_bot(files[name]) for name in files):
        raise CannotStart(reasons.NOTEBOOK)
    return files


def _code_cells(data: bytes) -> list[str]:
    try:
        cells = json.loads(decode(data))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise CannotStart(reasons.DAMAGED_NOTEBOOK) from None


def _without_magics(cell: str) -> Iterator[str]:
    position = depth = 0
    at_statement = True
    while True:
        if at_statement and (magic := _MAGIC.match(cell, position)):
            yield magic[1] and f"{magic[1]}pass"  # it may be all that a block holds
            position = magic.end()
        if not (piece := _PIECE.search(cell, position)):
            yield cell[position:]
            return
        yield cell[position : piece.end()]
        position = piece.end()
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        at_statement = piece[0] == "\n" and depth <= 0


def _joined(cells: list[str]) -> bytes:
    return "\n".join(f"{cell.rstrip()}\n" for cell in cells).encode(errors="replace")
