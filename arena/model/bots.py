"""A version of a bot, and a bot in a tournament."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from hashlib import sha256


@dataclass(frozen=True)
class Snapshot:
    """A version of a bot: its files, by relative POSIX path.

    It is `trusted` if it is built in, or the user named its own file or folder. Any other is a
    stranger's, which runs only in the sandbox.
    """

    name: str
    files: Mapping[str, bytes] = field(repr=False)
    remote: bool = False
    trusted: bool = field(default=False, compare=False)

    @cached_property
    def digest(self) -> str:
        digest = sha256()
        for path, content in sorted(self.files.items()):
            digest.update(b"%s\0%d\0" % (path.encode(errors="surrogateescape"), len(content)))
            digest.update(content)
        return digest.hexdigest()

    @property
    def contents(self) -> str:
        """A hash that leaves out the files' names, so that a renamed copy has the same."""
        each = sorted(sha256(content).digest() for content in self.files.values())
        return sha256(b"".join(each)).hexdigest()


class Protocol(StrEnum):
    """How a launched bot talks to the referee."""

    GRPC = "grpc"
    STDIO = "stdio"


class Notice(StrEnum):
    """What a bot on standard input may ask to hear of. Each is named by its key in the JSON."""

    GAMES_ENDED = "gamesEnded"
    ROUNDS_ENDED = "roundsEnded"
    TIME_UP = "timeUp"


def short_version(digest: str) -> str:
    return digest[:8]


@dataclass(frozen=True)
class Entrant:
    """A bot in one tournament, under a name that no other entrant has.

    Once it is stored, it has its snapshot's `contents`, and the name of any `owner`.
    """

    name: str
    digest: str
    remote: bool = False
    contents: str = field(default="", compare=False)
    owner: str | None = field(default=None, compare=False)


def distinct_names(bots: Mapping[int, Entrant]) -> dict[int, str]:
    """Where several versions share a name, each is `name@version`."""
    uses = Counter(bot.name for bot in bots.values())
    return {
        key: bot.name if uses[bot.name] == 1 else f"{bot.name}@{short_version(bot.digest)}"
        for key, bot in bots.items()
    }
