"""Runs a notebook's code cells as Jupyter would, in the bot's own process.

IPython turns its own syntax into calls of `get_ipython()`. The calls that run Python run it here
too. The rest install, list, plot or time things for a person at the screen, and are skipped.
"""

import __future__

import ast
import inspect
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

from arena_sdk._runtime import cells

_AROUND_PYTHON = re.compile(r"(\s*)%%(?:time|prun|capture(?:.* (\w+))?)(?: .*)?$", re.MULTILINE)
# Alone in a cell, a magic needs no percent sign.
_BARE_MAGIC = re.compile(
    r"\s*(?:pip|conda|mamba|uv|cd|ls|ll|pwd|cat|cp|mv|rm|mkdir|env|run|time|timeit|load_ext"
    r"""|autoreload|matplotlib|whos?|history)(?: +(?![-/%]+=)[\w.~/'"$-].*)?\s*"""
)


class _Skipped:
    """Stands for Colab's tools, or for captured output. It does nothing that is asked of it."""

    def __getattr__(self, name: str) -> "_Skipped":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **options: object) -> "_Skipped":
        return self


class _Shell(_Skipped):
    """What `get_ipython()` returns."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.user_ns = names

    def getoutput(self, command: str) -> list[str]:
        return []

    def run_line_magic(self, name: str, line: str) -> object:
        caller = sys._getframe(1)  # noqa: SLF001
        if name in ("time", "prun"):
            try:
                code = compile(line.strip(), "<magic>", "eval")
            except SyntaxError:
                code = compile(_as_python(line), "<magic>", "exec")
            return eval(code, self.user_ns, caller.f_locals)
        if name in ("env", "set_env") and (found := re.fullmatch(r" *(\w+)[= ] *(.*)", line)):
            os.environ[found[1]] = found[2]
        if name == "run" and (found := re.search(r"""[^\s"']+\.py\b""", line)):
            exec(compile(Path(found[0]).read_bytes(), found[0], "exec"), self.user_ns)
        return _Skipped()


def compiled(source: bytes, file: str) -> CodeType:
    """All the cells as one module, whose lines are numbered as in `file`."""
    flags, body = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, []
    for above, cell in cells.split(source.decode()):
        for statement in _statements(cell, above, file):
            # A cell may start with these, but the middle of a module may not hold them.
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                for each in statement.names:
                    flags |= getattr(__future__, each.name).compiler_flag
            elif not isinstance(statement, ast.Global):
                body.append(statement)
    code: CodeType = compile(ast.Module(body, []), file, "exec", flags, dont_inherit=True)
    return code


def execute(code: CodeType, names: dict[str, Any]) -> None:
    shell = _Shell(names)
    names.update(get_ipython=lambda: shell, display=_display, __skipped__=_Skipped())
    result = eval(code, names)
    if code.co_flags & inspect.CO_COROUTINE:
        import asyncio

        asyncio.run(result)


def _display(*values: object, **options: object) -> None:
    print(*values, sep="\n")


def _statements(cell: str, above: int, file: str) -> Iterator[ast.stmt]:
    if magic := _AROUND_PYTHON.match(cell):
        captured = f"{magic[2]} = __skipped__" if magic[2] else ""
        yield from _parsed(captured, above, file)
        yield from _statements(cell[magic.end() :], above + magic[1].count("\n"), file)
        return
    text = cell.lstrip()
    above += cell.count("\n", 0, len(cell) - len(text))
    cell = cell[cell.rfind("\n", 0, len(cell) - len(text)) + 1 :]
    if _BARE_MAGIC.fullmatch(cell):
        cell = f"%{text}"
    try:
        statements = _parsed(cell, above, file)
    except SyntaxError:
        statements = []
    for each in statements or _parsed(_as_python(cell), above, file):
        # An import inside `try` still fails, since that is how a notebook asks where it is.
        if names := _from_colab(each):
            yield from _parsed(" = ".join([*names, "__skipped__"]), each.lineno - 1, file)
        else:
            yield each


def _parsed(source: str, above: int, file: str) -> list[ast.stmt]:
    return ast.parse("\n" * above + source, file).body


def _as_python(cell: str) -> str:
    if all(line.startswith("#") for line in cell.split("\n") if line):
        return cell
    # Imported late: a notebook that is all plain Python starts as quickly as a script.
    from IPython.core.inputtransformer2 import TransformerManager

    manager: Any = TransformerManager
    return str(manager().transform_cell(cell))


def _from_colab(statement: ast.stmt) -> list[str]:
    """The names that `statement` would take from Colab."""
    match statement:
        case ast.ImportFrom(module=str(module)) if module.startswith("google.colab"):
            return [each.asname or each.name for each in statement.names if each.name != "*"]
        case ast.Import(names=[only]) if only.name.startswith("google.colab"):
            return [only.asname or "google"]
    return []
