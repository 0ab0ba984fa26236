"""Runs a bot's file, as the arena does: `python -m arena_sdk.loader FILE`."""

from __future__ import annotations

import inspect
import sys
from pathlib import Path
from types import ModuleType

from arena_sdk import client, failures
from arena_sdk.bot import Bot


def load(path: Path) -> type[Bot]:
    """Run the file as a script, and return the bot that it passes to `run`, or its only one."""
    module = ModuleType("__main__")
    module.__file__ = str(path)
    # A lone file has no modules of its own, and one called numpy.py would import itself.
    if path.name == "bot.py":
        sys.path.insert(0, str(path.parent))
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
    from arena_sdk import loader

    loader.main()
