"""How a bot is started: by its `bot.toml`, or else as a Python script."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from arena.intake import scripts
from arena.model import CannotStart, reasons
from arena.model.bots import Notice, Protocol
from arena.text import listed
from arena.textfiles.decoding import Misread
from arena.textfiles.toml_file import Key, read_keys

_KEYS = ("command", "name", "build", "concurrency", "protocol", "notices")
_MOST_GAMES = 1 << 16
_SHELL = ("cmd", "/c") if sys.platform == "win32" else ("/bin/sh", "-c")
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?~\n]|^\s*(?:\w+=|exec\s|cd\s)")
_QUOTED_AS_IS = re.compile(r"'[^']*'|\"[^\"$`]*\"")
_WINDOWS_SEPARATOR = re.compile(r"(?<=[\w.])\\(?=\w)")


@dataclass(frozen=True)
class Manifest:
    """A bot has a `command`, or else a `script` for the SDK to load."""

    command: tuple[str, ...] = ()
    script: str = ""
    name: str = ""
    build: tuple[str, ...] = ()
    concurrency: int | None = None
    protocol: Protocol = Protocol.GRPC
    notices: frozenset[Notice] = frozenset()


def manifest_of(files: Mapping[str, bytes]) -> Manifest:
    """Raises `CannotStart` if `files` do not say what to run."""
    if path := spelled("bot.toml", files):
        try:
            return parse(files[path])
        except Misread as error:
            raise CannotStart(reasons.BAD_MANIFEST(path=path, problem=error)) from None
    return Manifest(script=spelled("bot.py", files) or _only_script(files))


def spelled(name: str, names: Iterable[str]) -> str | None:
    """`name` as it is among `names`: people on Windows and macOS never have to mind its case."""
    return max((each for each in names if each.lower() == name), default=None)


def parse(data: bytes) -> Manifest:
    """Raises `Misread`."""
    keys = {key.name: key for key in read_keys(data, _KEYS)}
    if "command" not in keys:
        raise Misread('has no command. Add a line like: command = "node bot.js"')
    command = _words(keys["command"])
    if not command:
        raise keys["command"].must_be('what starts the bot, like "node bot.js"')
    protocol = _protocol(keys["protocol"]) if "protocol" in keys else Protocol.GRPC
    return Manifest(
        command=command,
        name=_name(keys["name"]) if "name" in keys else "",
        build=_words(keys["build"]) if "build" in keys else (),
        concurrency=_concurrency(keys["concurrency"]) if "concurrency" in keys else None,
        protocol=protocol,
        notices=_notices(keys["notices"], protocol) if "notices" in keys else frozenset(),
    )


def _words(key: Key) -> tuple[str, ...]:
    value = key.value
    if isinstance(value, str):
        words = _split(value.replace("\xa0", " ").strip(), key)
    elif isinstance(value, list) and all(isinstance(word, str) for word in value):
        words = tuple(value)
    else:
        raise key.must_be("text in quotes, or a list of words")
    if any(re.search("[\0\b\f]", word) for word in words):
        raise key.refused(f"{key.name} has a control character. Write paths with /.")
    if words and not words[0]:
        raise key.must_be("a program and its arguments")
    return words


def _split(line: str, key: Key) -> tuple[str, ...]:
    if _NEEDS_A_SHELL.search(_QUOTED_AS_IS.sub("", line)):
        return (*_SHELL, line)
    if not re.search("['\"]", line):
        line = _WINDOWS_SEPARATOR.sub("/", line)
    try:
        return tuple(shlex.split(line))
    except ValueError:
        raise key.refused(f"{key.name} has a quote or a \\ that is left open.") from None


def _name(key: Key) -> str:
    if type(key.value) not in (str, int):
        raise key.must_be("text in quotes")
    return str(key.value).strip()


def _concurrency(key: Key) -> int:
    text = str(key.value).strip() if isinstance(key.value, int | str) else ""
    if not (re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= _MOST_GAMES):
        raise key.must_be(f"a whole number from 1 to {_MOST_GAMES:,}")
    return int(text)


def _protocol(key: Key) -> Protocol:
    try:
        return Protocol(str(key.value).strip().lower())
    except ValueError:
        raise key.must_be(" or ".join(f'"{each}"' for each in Protocol)) from None


def _notices(key: Key, protocol: Protocol) -> frozenset[Notice]:
    if protocol is not Protocol.STDIO:
        raise key.refused('notices are for protocol = "stdio". Add that line, or remove this one.')
    names = key.value if isinstance(key.value, list) else [key.value]
    try:
        return frozenset(Notice(str(name)) for name in names)
    except ValueError:
        known = listed([f'"{notice}"' for notice in Notice])
        raise key.must_be(f"a list of some of {known}") from None


def _only_script(files: Mapping[str, bytes]) -> str:
    sources = {path: files[path] for path in files if "/" not in path and scripts.is_script(path)}
    found = list(sources) if len(sources) == 1 else scripts.mains(sources)
    if len(found) == 1:
        return found[0]
    if found:
        raise CannotStart(reasons.SEVERAL_SCRIPTS(names=listed(sorted(found))))
    if misnamed := spelled("bot.py.txt", files) or spelled("bot.toml.txt", files):
        raise CannotStart(reasons.MISNAMED(path=misnamed, wanted=misnamed[:-4]))
    held = listed(sorted({path.split("/")[0] for path in files}))
    raise CannotStart(reasons.NO_MAIN_FILE(names=held) if held else reasons.EMPTY)
