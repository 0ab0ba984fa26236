"""Runs a bot's file, as the arena does: `python -m arena_sdk._runtime.loader FILE`."""

import builtins
import inspect
import os
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from arena_sdk._runtime import client, failures
from arena_sdk.bot import Bot

_OWN = "_bot"
_ALWAYS_OURS = ("arena_sdk", "grpc", "google", "__main__")


def load(path: Path) -> type[Bot]:
    """Run the file as a script, and return the bot that it passes to `run`, or its only one."""
    module = ModuleType("__main__")
    module.__file__ = str(path)
    _offer_own_modules(path)
    chosen: list[type[Bot]] = []
    client.instead_of_playing = chosen.append
    sys.modules["__main__"] = module
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    except SystemExit:
        if not chosen:  # `sys.exit(run(MyBot))` is no reason to stop
            raise
    finally:
        client.instead_of_playing = None
    return chosen[0] if chosen else _only_bot(module, path.name)


def _offer_own_modules(script: Path) -> None:
    """Let the bot import the modules beside it, without their hiding any from the SDK."""
    folder = str(script.parent)
    others = [entry for entry in sys.path if entry != folder]
    clashing = {
        module.name
        for module in pkgutil.iter_modules([folder])
        if module.name in sys.stdlib_module_names or PathFinder.find_spec(module.name, others)
    }
    if not clashing:
        sys.path.insert(0, folder)
        return
    sys.path.append(folder)
    # A bot called numpy.py means the real numpy, and Python lets no file hide a built-in module.
    built_in = {"os", "io", "abc", "stat", "time", "sys", "builtins"}
    if clashing := clashing - {script.stem, *_ALWAYS_OURS, *built_in}:
        _redirect_imports(folder, clashing)


def _redirect_imports(folder: str, clashing: set[str]) -> None:
    """The bot's `import queue` gets its own queue.py, and everyone else's the usual one."""
    package = sys.modules[_OWN] = ModuleType(_OWN)
    package.__path__ = [folder]
    usual = builtins.__import__

    def redirected(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if top in clashing and not level:
            file = str((globals or {}).get("__file__") or os.sep).removeprefix(folder + os.sep)
            # Packages fetched for the bot are in a hidden folder inside its own.
            if not file.startswith((os.sep, ".")) and file != f"{top}.py":
                module = usual(f"{_OWN}.{name}", globals, locals, fromlist, 0)
                return module if fromlist else sys.modules[f"{_OWN}.{top}"]
        return usual(name, globals, locals, fromlist, level)

    builtins.__import__ = redirected


def _only_bot(module: ModuleType, file: str) -> type[Bot]:
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Bot) and value is not Bot
    }
    found = {each for each in classes if each.__module__ == "__main__"} or classes
    found = {each for each in found if not inspect.isabstract(each)} or found
    if not found:
        sys.exit(f"{file} has no bot: write a class that extends arena_sdk.Bot")
    if len(found) > 1:
        names = sorted(each.__name__ for each in found)
        sys.exit(f"{file} has several bots ({', '.join(names)}): end it with run({names[0]})")
    (bot_class,) = found
    client.check_class(bot_class)
    return bot_class


def main() -> None:
    del sys.argv[0]
    try:
        bot_class = load(Path(sys.argv[0]).absolute())
    except Exception as error:
        sys.exit(failures.trace(error).rstrip())
    client.play(bot_class)


if __name__ == "__main__":
    # `load` replaces this module in sys.modules, so run from a copy that stays there.
    from arena_sdk._runtime import loader

    loader.main()
