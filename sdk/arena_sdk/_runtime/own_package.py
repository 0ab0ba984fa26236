"""Lets a bot that was written as a package say `from .helper import pick`.

A bot's files are stored without the folder that they came in, so the package is made again here.
"""

import contextlib
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

_UNNAMED = "bot_package"
_RELATIVE = re.compile(rb"^from +\.", re.MULTILINE)
_ABSOLUTE = re.compile(rb"^(?:from|import) +(\w+)(?:\.| +import +)(\w+)", re.MULTILINE)


class _Finder:
    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder = name, folder

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != self._name:
            return None
        start = self._folder / "__init__.py"
        spec = spec_from_file_location(name, start) if start.is_file() else None
        spec = spec or ModuleSpec(name, None)
        spec.submodule_search_locations = [str(self._folder)]
        return spec


@contextlib.contextmanager
def around(module: ModuleType, source: bytes, folder: Path) -> Iterator[None]:
    """Puts `module` in the package of its folder, which is imported only if the bot asks for it."""
    if (folder / "__init__.py").is_file():
        module.__package__ = _name_in(source, folder)
    elif _RELATIVE.search(source):
        module.__package__ = _UNNAMED
    finder = _Finder(module.__package__ or "", folder)
    sys.meta_path.append(finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def _name_in(source: bytes, folder: Path) -> str:
    """The `p` of `from p.helper import pick`, if the helper is here and there is no other `p`."""
    for found in _ABSOLUTE.finditer(source):
        name, part = found[1].decode(), found[2].decode()
        if (folder / f"{part}.py").is_file() and name not in sys.modules and not find_spec(name):
            return name
    return _UNNAMED
