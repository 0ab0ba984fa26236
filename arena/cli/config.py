"""`--config FILE`: the flags of a run, as TOML."""

import glob
import os
import re
from decimal import Decimal
from pathlib import Path

from arena.cli.options import Style
from arena.errors import BadInput
from arena.intake import variants
from arena.intake.decoding import Misread
from arena.intake.snapshot import BUILT_IN
from arena.intake.toml_file import MAX_TOML_BYTES, Key, read_keys
from arena.model import Settings
from arena.model.settings import Chosen, Identity, Machines, declared, one_of
from arena.text import one_line

_SETTINGS = declared(Settings, Identity, Machines)


def read_config(path: Path) -> Chosen:
    """The file's settings, and any `bots`, `db`, `format` and `unrated`, by name."""
    names = [name.replace("_", "-") for name in [*_SETTINGS, "bots", "db", "format", "unrated"]]
    try:
        with path.open("rb") as file:
            keys = read_keys(file.read(MAX_TOML_BYTES + 1), names, str(path))
            return Chosen({key.name.replace("-", "_"): _value(key, path.parent) for key in keys})
    except OSError as error:
        raise BadInput(f"--config: cannot read {one_line(str(path))}: {error.strerror}.") from None
    except Misread as error:
        raise BadInput(f"{one_line(str(path))} {error}") from None


def _value(key: Key, folder: Path) -> object:
    if key.name == "bots":
        return _bots(key, folder)
    if key.name == "unrated":
        if not isinstance(key.value, bool):
            raise key.must_be("true or false")
        return key.value
    text = _text(key)
    if key.name == "db":
        if not text:
            raise key.must_be("a path or a URL")
        return text if "://" in text else _beside(folder, text)
    kind = (
        one_of({each: each for each in Style})
        if key.name == "format"
        else _SETTINGS[key.name.replace("-", "_")].kind
    )
    try:
        return kind.read(text)
    except ValueError as error:
        raise key.refused(one_line(f"{key.name} {error}.")) from None


def _text(key: Key) -> str:
    """The value as it would be typed after its flag."""
    value = key.value
    if isinstance(value, bool) and key.name == "sandbox":
        return "on" if value else "off"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return format(Decimal(repr(value)), "f")
    if not isinstance(value, str) or "\0" in value:
        raise key.must_be("a number, or text in quotes")
    return value


def _bots(key: Key, folder: Path) -> list[str]:
    words = [key.value] if isinstance(key.value, str) else key.value
    if not (
        isinstance(words, list)
        and words
        and all(isinstance(word, str) and word and "\0" not in word for word in words)
    ):
        raise key.must_be('a list like ["submissions", "random"]')
    return [found for word in words for found in _with_parameters(word, folder)]


def _with_parameters(word: str, folder: Path) -> list[str]:
    bot, _ = variants.split(word, (), str(folder))
    return [place + word.removeprefix(bot) for place in _located(bot, folder)]


def _located(word: str, folder: Path) -> list[str]:
    """As on a command line typed in `folder`, where a shell would have expanded `*`."""
    if word in BUILT_IN:
        return [word]
    for spelling in (word, word.replace("\\", "/")):
        if os.path.exists(place := _beside(folder, spelling)):  # noqa: PTH110
            return [place]
    if "*" in word and word.count("/") < 20:
        matches = sorted(glob.glob(word, root_dir=folder))  # noqa: PTH207
        return [_beside(folder, match) for match in matches] or [place]
    # Anything else that is no path may be a stored bot's name.
    return [place if re.search(r"[/\\]|\.(py|zip)$", word) else word]


def _beside(folder: Path, path: str) -> str:
    place = str(folder / os.path.expanduser(path))  # noqa: PTH111
    return f"./{place}" if place in BUILT_IN else place
