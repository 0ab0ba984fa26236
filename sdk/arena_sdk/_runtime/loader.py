"""Runs a bot's file, as the arena does: `python -m arena_sdk._runtime.loader FILE`."""

import inspect
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from arena_sdk._runtime import cells, client, failures, own_modules, own_package
from arena_sdk._runtime.unfinished import needs_its_rest
from arena_sdk.bot import Bot


def run_file(path: Path, play: Callable[[type[Bot]], None]) -> None:
    """Run the file as a script, and `play` its bot once, inside its call to `run`.

    If it has no such call, or its bot needs what is defined below the call, play at its end.
    """
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = str(path)
    chosen: list[type[Bot]] = []
    postponed: list[type[Bot]] = []

    def on_run(bot_class: type[Bot]) -> None:
        if not chosen:
            chosen.append(bot_class)
            (postponed.append if _is_too_soon(path.parent) else play)(bot_class)

    source = path.read_bytes()
    with own_modules.offer(path) as stack:
        stack.enter_context(own_package.around(module, source, path.parent))
        client.instead_of_playing = on_run
        stack.callback(setattr, client, "instead_of_playing", None)
        try:
            execute(source, str(path), module)
        except SystemExit:
            if not postponed:  # `sys.exit(run(MyBot))` is no reason to stop
                raise
        if not chosen:
            on_run(_only_bot(module, path.name))
        for bot_class in postponed:
            play(bot_class)


def execute(source: bytes, file: str, module: ModuleType) -> None:
    """Run a script, or the stored cells of a notebook."""
    if not source.startswith(cells.HEADER):
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        return
    from arena_sdk._runtime import notebook

    try:
        notebook.execute(notebook.compiled(source, file), vars(module))
    except Exception as error:
        cells.explain(error, file)
        raise


def _is_too_soon(folder: Path) -> bool:
    return any(
        needs_its_rest(frame)
        for frame, _ in traceback.walk_stack(inspect.currentframe())
        if frame.f_code.co_name == "<module>" and folder in Path(frame.f_code.co_filename).parents
    )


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
        run_file(Path(sys.argv[0]).absolute(), client.play)
    except Exception as error:
        sys.exit(failures.trace(error).rstrip())


if __name__ == "__main__":
    # `run_file` replaces this module in sys.modules, so run from a copy that stays there.
    from arena_sdk._runtime import loader

    loader.main()
