"""The bot of docs/authors/write-a-bot.md at each of its stages, made from the page's own code."""

import re

from arena.workbench.scaffold import starter_files
from tests.support import ROOT

PAGE = (ROOT / "docs" / "authors" / "write-a-bot.md").read_text()
_BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
EDITS = [block for block in _BLOCKS if "unittest" not in block]
TESTS = [block for block in _BLOCKS if "unittest" in block]


def source(edits):
    """`bot.py` after so many edits. A later function replaces an earlier one of its name."""
    starter = starter_files("python")["bot.py"].decode()
    return starter.replace("class MyBot", "\n\n".join([*EDITS[:edits], "class MyBot"]))


def bot_class(edits):
    namespace = {"__name__": "bot"}
    exec(source(edits), namespace)
    return namespace["MyBot"]
