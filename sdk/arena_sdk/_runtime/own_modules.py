"""Lets a bot import the modules beside it, without their hiding any from other code.

Python would give a bot's queue.py to everyone who imports `queue`, gRPC included.
"""

import builtins
import contextlib
import pkgutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

_ALWAYS_OURS = {"arena_sdk", "grpc", "google", "__main__"}
_BUILT_IN = {"os", "io", "abc", "stat", "time", "sys", "builtins"}  # Python lets no file hide these


def offer(script: Path) -> contextlib.ExitStack:
    """Closing the result gives the usual modules their names back."""
    folder, undo = str(script.parent), contextlib.ExitStack()
    others = [entry for entry in sys.path if entry != folder]
    beside = {module.name for module in pkgutil.iter_modules([folder])}
    clashing = {
        name
        for name in beside
        if name in sys.stdlib_module_names or PathFinder.find_spec(name, others)
    }
    sys.path.insert(len(sys.path) if clashing else 0, folder)
    # A bot called numpy.py means the real numpy.
    if names := clashing - {script.stem, *_ALWAYS_OURS, *_BUILT_IN}:
        undo.enter_context(_TwoOfAName(script.parent, names, beside - clashing).installed())
    return undo


def is_own(file: PurePath, folder: PurePath) -> bool:
    """Packages that were fetched for the bot are in a hidden folder inside its own."""
    return folder in file.parents and not file.relative_to(folder).parts[0].startswith(".")


class _TwoOfAName:
    """`sys.modules` holds the bot's own, as pickle needs, except while others are imported."""

    def __init__(self, folder: Path, names: set[str], only_own: set[str]) -> None:
        self._folder, self._names, self._only_own = folder, names, only_own
        self._import = builtins.__import__
        self._own_shown = False
        self._hidden: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        builtins.__import__ = self._redirected
        sys.meta_path.insert(0, self)
        self._show(own=True)
        try:
            yield
        finally:
            self._show(own=False)
            sys.meta_path.remove(self)
            builtins.__import__ = self._import

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        wanted = self._own_shown and name in self._names
        return PathFinder.find_spec(name, [str(self._folder)]) if wanted else None

    def _redirected(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        before, top = self._own_shown, name.partition(".")[0]
        if globals is None or isinstance(fromlist, list):  # no import statement: pickle, or C code
            own = before and top in self._names
        else:
            file = Path(globals.get("__file__") or "")
            wraps_the_usual = file == self._folder / f"{top}.py"
            clashes = level > 0 or (top in self._names and not wraps_the_usual)
            own = clashes and is_own(file, self._folder)
        if not own and self._is_ready(name, fromlist, level):
            return self._import(name, globals, locals, fromlist, level)
        self._show(own or (not level and top in self._only_own))
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            self._show(before)

    def _is_ready(self, name: str, fromlist: Sequence[str] | None, level: int) -> bool:
        """An import in a function may be run at every move, and should cost little."""
        module = None if level or name.partition(".")[0] in self._names else sys.modules.get(name)
        return module is not None and all(each in vars(module) for each in fromlist or ())

    def _show(self, own: bool) -> None:
        if own != self._own_shown:
            shown = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
            hidden, self._hidden = self._hidden, {name: sys.modules.pop(name) for name in shown}
            sys.modules.update(hidden)
            self._own_shown = own
