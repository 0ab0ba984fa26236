"""The bots whose code anybody can have, against which likeness is judged."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from arena.builtins.bots import built_in
from arena.competition.similar.likeness import Role
from arena.model import Snapshot
from arena.workbench.scaffold import starter_files

_LESSONS = Path(__file__).with_name("tutorial.py.txt")
_OTHER_LANGUAGES = {"javascript": "the JavaScript starter", "c": "the C starter"}


class PublicBot(NamedTuple):
    bot: Snapshot
    role: Role


def public_bots(field: Iterable[Snapshot]) -> list[PublicBot]:
    """Another language's starter needs its tools, so it is here only if `field` has its like."""
    starters = [built_in("random"), _python("the starter", 0)]
    endings = {Path(path).suffix for bot in field if "bot.toml" in bot.files for path in bot.files}
    for language, name in _OTHER_LANGUAGES.items():
        files = starter_files(language)
        if Path(next(iter(files))).suffix in endings:
            starters.append(Snapshot(name, files, trusted=True))
    lessons = [_python("the tutorial's first bot", 1), _python("the tutorial's bot", 2)]
    return [
        *(PublicBot(bot, Role.STARTER) for bot in starters),
        *(PublicBot(bot, Role.LESSON) for bot in lessons),
        *(PublicBot(built_in(name), Role.EXAMPLE) for name in ("cautious", "greedy", "counting")),
    ]


def tutorial_source(lessons: int) -> str:
    """The starter after so many of the tutorial's edits. A later function replaces an earlier."""
    edits = _LESSONS.read_text("utf-8").split("\n\n# The next lesson.\n\n\n")[:lessons]
    starter = starter_files("python")["bot.py"].decode()
    return starter.replace("class MyBot", "\n\n".join([*edits, "class MyBot"]))


def _python(name: str, lessons: int) -> Snapshot:
    return Snapshot(name, {"bot.py": tutorial_source(lessons).encode()}, trusted=True)
