"""Loads a Python bot into this process, as the arena would load it into one of its own."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from arena.errors import BadInput, Failure
from arena.intake.manifest import manifest_of
from arena.intake.scripts import is_script
from arena.launch.build.install import Program, install
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot
from arena_sdk import Bot
from arena_sdk._runtime import failures, loader, parameters


def check_python(bot: Snapshot) -> None:
    manifest = manifest_of(bot.files)
    if not manifest.script and not any(map(is_script, manifest.command)):
        raise _not_python(bot)


def python_program(bot: Snapshot, scratch: Path, limits: Limits) -> tuple[Program, Sequence[str]]:
    """The bot as it is installed, and its file with any arguments."""
    try:
        program = install(bot, scratch, limits)
    except CannotStart as error:
        raise Failure(f"{bot.name} {error.reason}\n{error.output}".rstrip()) from None
    if loader.__name__ not in program.command:
        raise _not_python(bot)
    return program, program.command[program.command.index(loader.__name__) + 1 :]


def with_class(
    bot: Snapshot,
    source: Path | None,
    use: Callable[[type[Bot]], None],
    sandbox: Literal[False] | None = None,
) -> None:
    """`use` the bot's class where it would play. An IDE has its breakpoints in `source`.

    A stranger's bot is refused, unless the user has turned the `sandbox` off.
    """
    with scratch_folder() as scratch:
        program, argv = python_program(bot, scratch, Limits(sandbox=sandbox))
        folder, file = program.folder, program.folder / argv[0]
        if source is not None:
            own = source.absolute() / argv[0] if source.is_dir() else source.absolute()
            if own.is_file() and own.read_bytes() == file.read_bytes():
                folder, file = source.absolute() if source.is_dir() else own.parent, own
        variables = dict(program.environment)
        packages = variables.pop("PYTHONPATH", "").split(os.pathsep)
        with _as_a_script(folder, argv, [path for path in packages if path], variables):
            _run(file, use)


def _from_the_bot(error: BaseException) -> BaseException:
    """`error`, with the workbench's own calls left out of its traceback."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return error.with_traceback(frames)


class _Used(BaseException):
    """Ends the bot's file, whose lines after `run` expect a tournament to have been played."""


def _run(file: Path, use: Callable[[type[Bot]], None]) -> None:
    def use_and_stop(bot_class: type[Bot]) -> None:
        parameters.apply(bot_class)
        use(bot_class)
        raise _Used

    try:
        loader.run_file(file, use_and_stop)
    except _Used:
        pass
    except SystemExit as error:
        raise Failure(f"{file.name} exited as it was loaded: {error}") from None
    except Exception as error:
        trace = failures.trace(_from_the_bot(error)).rstrip()
        raise Failure(f"{file.name} could not be loaded:\n{trace}") from None


@contextlib.contextmanager
def _as_a_script(
    folder: Path, argv: Sequence[str], packages: Sequence[str], variables: Mapping[str, str]
) -> Iterator[None]:
    os.environ.update(variables)
    before, modules = (sys.modules["__main__"], sys.argv, sys.path[:]), set(sys.modules)
    sys.argv, sys.path[:0] = list(argv), packages
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.modules["__main__"], sys.argv, sys.path[:] = before
        for name in set(sys.modules) - modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]


def _not_python(bot: Snapshot) -> BadInput:
    return BadInput(
        f"Only a bot on the Python SDK or on standard input can be debugged, and {bot.name} is "
        "neither. To see what any bot was given: arena replay GAME --seat N"
    )
