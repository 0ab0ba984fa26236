"""Bots' names: made safe, numbered where they clash, or made up."""

import secrets
import unicodedata
from collections.abc import Container

from arena.text import one_line

_COLOURS = "amber azure coral ebony green hazel indigo ivory jade lilac olive ruby silver teal"
_ANIMALS = (
    "badger bison crane dolphin falcon finch gecko heron ibis koala lark lemur lynx marten "
    "moose newt orca otter owl panda puffin raven robin seal swift tapir tiger wolf wren zebra"
)


def bot_name(text: str) -> str:
    """`text` as a name that can be stored and shown."""
    return one_line(unicodedata.normalize("NFC", text), 100) or "bot"


def free_name(first: str, taken: Container[str], wanted: Container[str] = ()) -> str:
    """`first`, or else `first#2` and so on, passing over those that others have `wanted`."""
    name, number = first, 1
    while name in taken or (number > 1 and name in wanted):
        number += 1
        name = f"{first}#{number}"
    return name


def new_alias(taken: Container[str]) -> str:
    """Such as `jade-heron-427`. It owes nothing to the seed, which is made public."""
    while True:
        colour, animal = secrets.choice(_COLOURS.split()), secrets.choice(_ANIMALS.split())
        if (alias := f"{colour}-{animal}-{100 + secrets.randbelow(900)}") not in taken:
            return alias
