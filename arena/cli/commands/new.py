"""`arena bot new`"""

import shlex
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from arena.workbench.scaffold import write_new_bot


class Language(StrEnum):
    PYTHON = "python"
    JAVASCRIPT = "javascript"
    C = "c"


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The bot's name, and its new folder.")],
    language: Annotated[Language, Option(help="What to write it in.")] = Language.PYTHON,
) -> None:
    strategy, *others = write_new_bot(name, language)
    test = "".join(f", and its test in {path}" for path in others if "test" in path.name)
    word = shlex.quote(f"./{name}" if name.startswith("-") else name)
    print(f"Wrote a bot that works. Its strategy is in {strategy}{test}.\n")
    print(f"Next, check it:   arena bot check {word}")
    print(f"Then rate it:     arena tournament run {word} random greedy")
    print(f"Or watch a game:  arena play {word} greedy")
