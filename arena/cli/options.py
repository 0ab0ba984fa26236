"""The flags that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from arena.store.opening import DEFAULT_DB as DEFAULT_DB


class Style(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


class PlainStyle(StrEnum):
    TABLE = "table"
    JSON = "json"


Format = Annotated[Style, Option("--format", help="How to print the result.")]
TextOrJson = Annotated[PlainStyle, Option("--format", help="How to print the result.")]
Db = Annotated[str, Option("--db", envvar="ARENA_DB", metavar="PATH_OR_URL", help="The database.")]
TournamentId = Annotated[int, Argument(metavar="ID", help="From `arena tournament list`.")]
GameId = Annotated[int, Argument(metavar="GAME", help="From `arena games`.")]
InTournament = Annotated[
    int | None, Option("--tournament", metavar="ID", help="Only this tournament.")
]
Server = Annotated[
    str | None,
    Option(metavar="HOST:PORT", help="Ask this server, as the owner of ARENA_TOKEN."),
]
