"""What a new tournament is asked for with: its options, and the config file that can hold them."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from arena.builtins.bots import RESERVED
from arena.errors import BadInput
from arena.intake import variants
from arena.model.settings import BadSetting, Group, Identity, Machines, Settings, one_of
from arena.text import one_line
from arena.textfiles.decoding import Misread
from arena.textfiles.toml_file import MAX_TOML_BYTES, Key, read_keys


class RunOptions(Identity, frozen=True):
    submitted: bool = Field(
        default=False, description="Play the final: every owner's active uploaded bot."
    )
    anonymous: bool = Field(
        default=False, description="Enter students under made-up names, and write you the key."
    )
    unrated: bool = Field(
        default=False, description="A trial: it changes no ladder, and no current version."
    )


@dataclass(frozen=True)
class Request:
    """`words` name the bots, and `db` the database."""

    words: list[str]
    settings: Settings
    options: RunOptions
    machines: Machines
    db: str


class _Output(Group, frozen=True):
    db: str = ""
    format: Annotated[
        str, one_of({word: word for word in ("table", "json", "csv", "markdown")})
    ] = ""


_GROUPS: tuple[type[Group], ...] = (Settings, RunOptions, Machines, _Output)


def read_config(path: Path) -> dict[str, Any]:
    """The file's values, which are sound, by name. Paths in it are relative to its folder."""
    names = [name.replace("_", "-") for group in _GROUPS for name in group.flags()]
    try:
        with path.open("rb") as file:
            keys = read_keys(file.read(MAX_TOML_BYTES + 1), [*names, "bots"], str(path))
            return {key.name.replace("-", "_"): _value(key, path.parent) for key in keys}
    except OSError as error:
        raise BadInput(f"--config: cannot read {one_line(str(path))}: {error.strerror}.") from None
    except Misread as error:
        raise BadInput(f"{one_line(str(path))} {error}") from None


def _value(key: Key, folder: Path) -> object:
    if key.name == "bots":
        return _bots(key, folder)
    if isinstance(key.value, str) and "\0" in key.value:
        raise key.must_be("text with no NUL in it")
    typed = {key.name.replace("-", "_"): key.value}
    try:
        for group in _GROUPS:
            group.read(typed)
    except BadSetting as error:
        raise key.refused(one_line(f"{key.name} {error.words}.")) from None
    if key.name == "db":
        if not (place := _Output.read(typed).db):
            raise key.must_be("a path or a URL")
        return place if "://" in place else _beside(folder, place)
    return _Output.read(typed).format or key.value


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
    if word in RESERVED:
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
    return f"./{place}" if place in RESERVED else place
