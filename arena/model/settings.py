"""Every setting, declared once: its type, default, bounds and help.

A field that is declared with `setting` is a flag of each command that takes its class, and a key
of the config file. Reading one looks at nothing but the text that it is given.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from arena import quantities
from arena_sdk.rules import Rules

T = TypeVar("T")


@dataclass(frozen=True)
class Kind:
    """How a setting is written. `read` raises `ValueError`, in words that follow its name."""

    metavar: str
    read: Callable[[str], Any]
    show: Callable[[Any], str] = str

    def within(self, least: float, most: float) -> "Kind":
        def read(text: str) -> Any:
            if least <= (value := self.read(text)) <= most:
                return value
            raise ValueError(
                f"must be from {self.show(least)} to {self.show(most)}, not {text:.60}"
            )

        return replace(self, read=read)


WHOLE = Kind("N", quantities.parse_whole, "{:,}".format)
TIME = Kind("TIME", quantities.parse_duration, quantities.duration)
SIZE = Kind("SIZE", quantities.parse_size, quantities.size)
SWITCH = Kind("", bool, lambda _: "")
"""A flag that takes no value."""
_DAY = 86_400


def one_of(values: Mapping[str, object]) -> Kind:
    def read(text: str) -> object:
        if (word := text.strip().lower()) not in values:
            raise ValueError(f"must be {' or '.join(values)}, not {text!r:.60}")
        return values[word]

    return Kind("|".join(values), read)


def _printable(text: str) -> str:
    if not (text and text.isprintable()):
        raise ValueError("must be printable text, and not empty")
    return text


@dataclass(frozen=True)
class Setting:
    """`unset` says what a default of `None` means."""

    default: Any
    kind: Kind
    help: str
    unset: str = ""


def setting(default: Any, kind: Kind, help: str, unset: str = "") -> Any:
    return field(default=default, metadata={Setting: Setting(default, kind, help, unset)})


# `Rules` is the SDK's class, so its fields are declared here.
_RULES = {
    "players": Setting(Rules().players, WHOLE.within(2, 6), "Seats at a table, 2 to 6."),
    "edition": Setting(
        Rules().edition, one_of({"classic": "classic", "2019": "2019"}), "The deck."
    ),
    "tokens": Setting(None, WHOLE.within(1, 100), "Tokens that win a game.", "the rulebook's"),
}


@dataclass(frozen=True)
class Limits:
    """What one bot may use, in seconds and bytes. `launch.probe` settles a `sandbox` of `None`."""

    move_time: float = setting(1.0, TIME.within(0.001, _DAY), "Time for each move.")
    time_bank: float = setting(0.0, TIME.within(0, _DAY), "A reserve for slow moves, in each game.")
    start_time: float = setting(10.0, TIME.within(0.1, _DAY), "Time for a bot to start.")
    memory: int = setting(1 << 30, SIZE.within(64 << 20, 1 << 40), "Memory for each bot.")
    max_packages: int = setting(8 << 30, SIZE.within(1, 1 << 40), "Disk for a bot's packages.")
    sandbox: bool | None = setting(
        None,
        one_of({"auto": None, "on": True, "off": False}),
        "Isolate bots; auto does where it can, or warns.",
        "auto",
    )


@dataclass(frozen=True)
class Settings:
    """How a tournament is played. It is stored with the tournament."""

    rules: Rules = field(default_factory=Rules)
    limits: Limits = Limits()
    games: int = setting(
        200, WHOLE.within(1, 10**9), "Games a table, rounded up to whole rotations."
    )
    max_tables: int = setting(
        500, WHOLE.within(1, 100_000), "Past this many tables, play a balanced set."
    )
    concurrency: int = setting(
        512,
        WHOLE.within(1, 100_000),
        "Games open at once in a process; 1 is the strict clock.",
    )


@dataclass(frozen=True)
class Identity:
    """What tells one tournament from another with the same settings."""

    seed: str | None = setting(
        None,
        Kind("TEXT", _printable),
        "The same seed gives the same games. A bot could guess a simple one, such as 42, from its "
        "first cards: with strangers' bots, leave this out.",
        "128 random bits",
    )
    name: str = setting("", Kind("TEXT", str), "A title for the tournament.")


@dataclass(frozen=True)
class Machines:
    """Where games are played, which changes none of them."""

    workers: int | None = setting(
        None, WHOLE.within(1, 1024), "Cores to keep busy with games.", "all"
    )
    total_memory: int | None = setting(
        None,
        SIZE.within(64 << 20, 1 << 50),
        "Memory for all bots together.",
        "most of what is free",
    )
    cluster: str | None = setting(
        None, Kind("ADDRESS", str), "Play on the workers of this Dask scheduler."
    )


@dataclass(frozen=True)
class Quotas:
    """What a hosted competition allows each owner."""

    bots_per_owner: int = setting(1, WHOLE.within(1, 1000), "Bots in play for each owner.")
    max_upload: int = setting(20 << 20, SIZE.within(1, 512 << 20), "The largest upload.")
    max_stored: int = setting(500 << 20, SIZE.within(1, 1 << 50), "All of an owner's versions.")
    max_per_hour: int = setting(30, WHOLE.within(1, 10**6), "An owner's submissions an hour.")
    ladder_games: int = setting(
        10_000, WHOLE.within(1, 10**9), "Stop telling bots apart at about so many games each."
    )


def declared(*groups: Any) -> dict[str, Setting]:
    """The settings of these classes, and of the classes within them, by name."""
    found: dict[str, Setting] = {}
    for group in groups:
        for each in fields(group):
            if is_dataclass(each.type):
                found |= declared(each.type)
            else:
                found[each.name] = _RULES[each.name] if group is Rules else each.metadata[Setting]
    return found


class Chosen(dict[str, Any]):
    """The settings that the user gave, by name, each already read."""

    def build(self, group: type[T]) -> T:
        """`group`, with its defaults for the rest."""
        values = {}
        for each in fields(group):  # type: ignore[arg-type]
            if isinstance(each.type, type) and is_dataclass(each.type):
                values[each.name] = self.build(each.type)
            elif each.name in self:
                values[each.name] = self[each.name]
        return group(**values)
