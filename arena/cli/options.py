"""The flags that several commands share, and the database that --db names."""

import contextlib
import functools
import inspect
import logging
import os
import shlex
from collections.abc import Callable, Collection, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from arena.errors import BadInput, NoDatabase
from arena.intake.find import StoredBots
from arena.model.settings import SWITCH, Chosen, Setting, declared

if TYPE_CHECKING:  # the store takes half a second to import, and `bot check` seldom needs it
    from sqlmodel import Session

    from arena.store.database import Database

DEFAULT_DB = "arena.db"
_log = logging.getLogger(__name__)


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
    Option(metavar="HOST:PORT", help="Ask this server about your own bots, with ARENA_TOKEN."),
]
Command = Callable[..., None]


def takes(
    *groups: type, without: Collection[str] = (), **unset: str
) -> Callable[[Command], Command]:
    """Gives a command a flag for each setting of `groups`, and passes it those `chosen`.

    `unset` says what leaving one out means, where that is not the setting's own default.
    """
    settings = {name: each for name, each in declared(*groups).items() if name not in without}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**values: Any) -> None:
            texts = {name: values.pop(name) for name in settings}
            given = {name: text for name, text in texts.items() if text is not None}
            command(
                Chosen({name: _read(name, settings[name], text) for name, text in given.items()}),
                **values,
            )

        own = list(inspect.signature(command).parameters.values())[1:]
        flags = [_flag(name, each, unset.get(name)) for name, each in settings.items()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own] + flags
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_flags

    return decorate


def _flag(name: str, setting: Setting, unset: str | None) -> inspect.Parameter:
    default = (
        unset
        or setting.unset
        or (setting.default is not None and setting.kind.show(setting.default))
    )
    text = setting.help + (f"  [default: {default}]" if default else "")
    option = Option(f"--{name.replace('_', '-')}", metavar=setting.kind.metavar, help=text)
    kind, typed = inspect.Parameter.KEYWORD_ONLY, bool if setting.kind is SWITCH else str
    return inspect.Parameter(name, kind, default=None, annotation=Annotated[typed | None, option])


def _read(name: str, setting: Setting, text: str) -> Any:
    try:
        return setting.kind.read(text)
    except ValueError as error:
        raise BadInput(f"--{name.replace('_', '-')} {error}.") from None


@contextlib.contextmanager
def opened(place: str, *, writing: bool = False) -> Iterator["Database"]:
    """Where there is no database, `writing` makes one. Otherwise the command is refused."""
    from arena.store.database import open_database

    with contextlib.closing(open_database(place, writing=writing)) as db:
        if db.new:
            _log.warning("Made a new database at %s", db.location)
        yield db


def stored_bots(place: str) -> StoredBots:
    """The bots in the database, if there is one: looking for a bot does not create it."""
    from arena.store import bots

    # A closed database connects again if one of the bots is loaded.
    with contextlib.suppress(NoDatabase), opened(place) as db:
        return bots.by_name(db)
    return {}


@contextlib.contextmanager
def reading(place: str) -> Iterator["Session"]:
    """For a listing. Before anything is stored, it warns and shows an empty database."""
    from arena.store.database import empty_database, open_database

    try:
        db = open_database(place, writing=False)
    except NoDatabase as error:
        if error.absent and place != DEFAULT_DB:
            raise
        _log.warning("%s", error)
        db = empty_database()
    with contextlib.closing(db), db.read() as session:
        yield session


def command(*words: object, db: str = "") -> str:
    """An `arena` command that can be pasted into a shell, and that finds the same database."""
    if db and db != (os.environ.get("ARENA_DB") or DEFAULT_DB):
        from arena.store.database import without_password

        words += ("--db", without_password(db) if "://" in db else db)
    return shlex.join(["arena", *map(str, words)])
