"""The bot of docs/authors/write-a-bot.md at each of its stages, made from the page's own code."""

from arena.workbench.scaffold import starter_files
from tests.manual import pages

EDITS = [
    block.text
    for block in pages.blocks(pages.read("docs/authors/write-a-bot.md"))
    if block.target == "mine/bot.py"
]


def source(edits):
    """`bot.py` after so many edits. A later function replaces an earlier one of its name."""
    starter = starter_files("python")["bot.py"].decode()
    return starter.replace("class MyBot", "\n\n".join([*EDITS[:edits], "class MyBot"]))


def bot_class(edits):
    namespace = {"__name__": "bot"}
    exec(source(edits), namespace)
    return namespace["MyBot"]
