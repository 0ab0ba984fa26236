"""A Jupyter notebook as files: one that holds its code cells, and those that its cells write.

No cell is parsed or run here. The bot's own process does that, with `arena_sdk._runtime.notebook`.
"""

import re
from pathlib import PurePosixPath

from arena.intake import allowance, scripts
from arena.intake.tree import File
from arena.model import CannotStart, reasons
from arena.textfiles.decoding import decode
from arena.textfiles.json_file import MAX_JSON_DEPTH, MAX_JSON_ITEMS, TooMuchJson, parse_json
from arena_sdk._runtime import cells

MAX_NOTEBOOK_BYTES = 64 << 20
_WORK_AN_ITEM = 64
_WRITES = re.compile(
    rb"""\s*+%%(?:write)?file ++(-a ++)?["']?(?:\./)?([^\s"'/\\.][^\s"'/\\]*+)["']? *+\n"""
)


def files_of(notebook: File) -> dict[str, bytes]:
    """Raises `CannotStart`, also if none of them has a bot in it."""
    code, written = dict[int, bytes](), dict[str, list[bytes]]()
    for number, cell in enumerate(_code_cells(notebook), 1):
        if target := _WRITES.match(cell):
            parts = written.setdefault(target[2].decode(), [])
            if not target[1]:
                parts.clear()
            parts.append(cell[target.end() :] + b"\n")
        elif cell:
            code[number] = cell
    files = {name: b"\n".join(parts) for name, parts in written.items()}
    if any(map(scripts.defines_bot, code.values())):
        files[f"{PurePosixPath(notebook.name).stem}.py"] = cells.joined(code)
    if not any(scripts.is_script(name) and scripts.defines_bot(files[name]) for name in files):
        raise CannotStart(reasons.NOTEBOOK(path=notebook.name))
    return files


def _code_cells(notebook: File) -> list[bytes]:
    if notebook.size > MAX_NOTEBOOK_BYTES:
        raise CannotStart(reasons.NOTEBOOK_TOO_LARGE(path=notebook.name, limit=MAX_NOTEBOOK_BYTES))
    data = notebook.read()
    allowance.spend(_WORK_AN_ITEM * min(sum(map(data.count, b",[{")), MAX_JSON_ITEMS))
    try:
        found = parse_json(decode(data))["cells"]
        return [_typed(cell["source"]) for cell in found if cell["cell_type"] == "code"]
    except TooMuchJson:
        limits = {"items": MAX_JSON_ITEMS, "depth": MAX_JSON_DEPTH}
        raise CannotStart(reasons.TOO_MUCH_JSON(path=notebook.name, **limits)) from None
    except (ValueError, LookupError, TypeError):
        raise CannotStart(reasons.DAMAGED_NOTEBOOK(path=notebook.name)) from None


def _typed(source: str | list[str]) -> bytes:
    text = source if isinstance(source, str) else "".join(source)
    return text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip()
