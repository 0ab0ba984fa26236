"""The flags that several commands share."""

from __future__ import annotations

import contextlib
import os
import shlex
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from arena.intake.find import StoredBots
    from arena.store.database import Database

DEFAULT_DB = "arena.db"


class TableFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


class PlainFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


Format = Annotated[TableFormat, Option("--format", help="How to print the result.")]
TextOrJson = Annotated[PlainFormat, Option("--format", help="How to print the result.")]
Db = Annotated[str, Option("--db", envvar="ARENA_DB", metavar="PATH_OR_URL", help="The database.")]
TournamentId = Annotated[int, Argument(metavar="ID", help="From `arena tournament list`.")]
InTournament = Annotated[
    int | None, Option("--tournament", metavar="ID", help="Only this tournament.")
]


def _flag(name: str, metavar: str, text: str, default: str = "") -> object:
    return Option(name, metavar=metavar, help=text + (f"  [default: {default}]" if default else ""))


# These are None unless given, so that a config file can fill them. `settings` has the defaults.
Players = Annotated[int | None, _flag("--players", "N", "Seats at a table, 2 to 6.", "2")]
Edition = Annotated[str | None, _flag("--edition", "classic|2019", "The deck.", "classic")]
Tokens = Annotated[int | None, _flag("--tokens", "N", "Tokens that win a game.", "the rulebook's")]
Games = Annotated[
    int | None, _flag("--games", "N", "Games a table, rounded up to whole rotations.", "200")
]
MaxTables = Annotated[
    int | None, _flag("--max-tables", "N", "Past this many tables, play a balanced set.", "500")
]
Seed = Annotated[
    str | None,
    _flag(
        "--seed",
        "TEXT",
        "The same seed gives the same games. A bot could guess a simple one, such as 42, from its "
        "first cards: with strangers' bots, leave this out.",
        "128 random bits",
    ),
]
MoveTime = Annotated[str | None, _flag("--move-time", "TIME", "Time for each move.", "1s")]
TimeBank = Annotated[
    str | None, _flag("--time-bank", "TIME", "A reserve for slow moves, in each game.", "0s")
]
StartTime = Annotated[str | None, _flag("--start-time", "TIME", "Time for a bot to start.", "10s")]
Memory = Annotated[str | None, _flag("--memory", "SIZE", "Memory for each bot.", "1GB")]
Sandbox = Annotated[
    str | None,
    _flag("--sandbox", "auto|on|off", "Isolate bots; auto does where it can, or warns.", "auto"),
]
Workers = Annotated[
    int | None, _flag("--workers", "N", "Tables played at the same time.", "one a core")
]
Concurrency = Annotated[
    int | None,
    _flag("--concurrency", "N", "Games open at once at a table; 1 is the strict clock.", "512"),
]
Cluster = Annotated[
    str | None, _flag("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")
]
Config = Annotated[
    Path | None, _flag("--config", "FILE", "A TOML file of these flags, and `bots`. Flags win.")
]


@contextlib.contextmanager
def database(place: str, *, writing: bool = False) -> Iterator[Database]:
    """Reading the default database before it exists shows an empty one, and makes no file."""
    from arena.store.database import empty_database, open_database

    if place == DEFAULT_DB and not writing and not Path(place).exists():
        db = empty_database()
    else:
        db = open_database(place, writing=writing)
    with contextlib.closing(db):
        yield db


def stored_bots(place: str) -> StoredBots:
    """The bots in the database, if there is one: looking for a bot does not create it."""
    from arena.store import bots

    if "://" not in place and not os.path.isfile(place):  # noqa: PTH113
        return {}
    # A closed database connects again if one of the bots is loaded.
    with database(place, writing="://" in place) as db:
        return bots.by_name(db)


def db_flags(place: str) -> list[str]:
    """What a command needs in order to find this database again, but for a password."""
    from arena.store.database import without_password

    if place == (os.environ.get("ARENA_DB") or DEFAULT_DB):
        return []
    return ["--db", without_password(place) if "://" in place else place]


def command(*words: object, db: str | None = None) -> str:
    """An `arena` command that can be pasted into a shell."""
    return shlex.join(["arena", *map(str, words), *(db_flags(db) if db else [])])
