"""Sets a bot's class attributes from the variables `ARENA_PARAM_<NAME>`."""

import dataclasses
import inspect
import os
import sys
from enum import Enum
from functools import partialmethod

from arena_sdk.bot import Bot

PREFIX = "ARENA_PARAM_"
TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


def apply(bot_class: type[Bot]) -> None:
    """Exit with advice if one is unknown, or does not suit its default."""
    values = {}
    for variable, text in sorted(os.environ.items()):
        if variable.startswith(PREFIX):
            name = _attribute(bot_class, variable.removeprefix(PREFIX))
            values[name] = _converted(name, text, getattr(bot_class, name))
    for name, value in values.items():
        setattr(bot_class, name, value)
    if values and dataclasses.is_dataclass(bot_class):  # its __init__ has a copy of each default
        own = values.keys() & inspect.signature(bot_class).parameters
        bot_class.__init__ = partialmethod(bot_class.__init__, **{n: values[n] for n in own})


def _attribute(bot_class: type[Bot], upper: str) -> str:
    own = {name for each in bot_class.__mro__ if each is not Bot for name in vars(each)}
    known = [
        name
        for name in sorted(own)
        if name[0] != "_" and isinstance(getattr(bot_class, name, None), int | float | str | Enum)
    ]
    found = [name for name in known if name.upper() == upper]
    if len(found) > 1:
        sys.exit(f"{bot_class.__name__} has both {' and '.join(found)}. Rename one")
    if not found:
        cure = "A parameter is a class attribute that holds a number, text, a bool or an enum"
        cure = f"Its parameters: {', '.join(known)}" if known else cure
        sys.exit(f"{bot_class.__name__} has no parameter '{upper.lower()}'. {cure}")
    return found[0]


def _converted(name: str, text: str, default: object) -> object:
    try:
        if isinstance(default, bool):
            kind = "true or false"
            return TRUTHS[text.lower()]
        if isinstance(default, Enum):
            members = {key.lower(): each for key, each in type(default).__members__.items()}
            kind = f"one of {', '.join(members)}"
            return members[text.lower()]
        if isinstance(default, int):
            kind = f"a whole number (for fractions, make its default {default}.0)"
            return int(text)
        kind = "a number"
        return float(text) if isinstance(default, float) else text
    except (KeyError, ValueError):
        sys.exit(f"{name} must be {kind}, not {text!r}")
