"""Loads a Python bot into this process, as the arena would load it into one of its own."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.errors import BadInput, Failure
from arena.intake.manifest import manifest_of
from arena.intake.scripts import is_script
from arena.launch.build.install import install
from arena.launch.scratch import scratch_folder
from arena.model import CannotStart, Limits, Snapshot
from arena_sdk import Bot
from arena_sdk._runtime import failures, loader


def check_python(bot: Snapshot) -> None:
    manifest = manifest_of(bot.files)
    if not manifest.script and not any(map(is_script, manifest.command)):
        raise _not_python(bot)


@contextlib.contextmanager
def loaded(bot: Snapshot, source: Path | None = None) -> Iterator[type[Bot]]:
    """The bot's class. It runs from `source`, if given, where an IDE has its breakpoints."""
    with scratch_folder() as scratch:
        try:
            program = install(bot, scratch, Limits(sandbox=False))
        except CannotStart as error:
            raise Failure(f"{bot.name} {error.reason}\n{error.output}".rstrip()) from None
        if loader.__name__ not in program.command:
            raise _not_python(bot)
        argv = program.command[program.command.index(loader.__name__) + 1 :]
        folder, file = program.folder, program.folder / argv[0]
        if source is not None:
            own = source.absolute() / argv[0] if source.is_dir() else source.absolute()
            if own.is_file() and own.read_bytes() == file.read_bytes():
                folder, file = source.absolute() if source.is_dir() else own.parent, own
        packages = dict(program.environment).get("PYTHONPATH", "").split(os.pathsep)
        with _as_a_script(folder, argv, [path for path in packages if path]):
            yield _load(file)


def from_the_bot(error: BaseException) -> BaseException:
    """`error`, with the workbench's own calls left out of its traceback."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return error.with_traceback(frames)


def _load(file: Path) -> type[Bot]:
    try:
        return loader.load(file)
    except SystemExit as error:
        raise Failure(f"{file.name} exited as it was loaded: {error}") from None
    except Exception as error:
        trace = failures.trace(from_the_bot(error)).rstrip()
        raise Failure(f"{file.name} could not be loaded:\n{trace}") from None


@contextlib.contextmanager
def _as_a_script(folder: Path, argv: Sequence[str], packages: Sequence[str]) -> Iterator[None]:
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
        f"Only a bot on the Python SDK can run in this process, and {bot.name} is not one. "
        "To see what any bot was given: arena replay GAME --seat N"
    )
