"""The settings that many commands share, as pydantic models.

Each field of a `Group` is a flag of every command that takes the group, and a key of the config
file. Its `description` is the flag's help, and its `title` stands for the value there.
"""

import contextlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
)
from pydantic.fields import FieldInfo

from arena import quantities
from arena_sdk.rules import Rules

_DAY = 86_400


def _whole(value: object) -> int:
    return value if type(value) is int else quantities.parse_whole(str(value))


def _seconds(value: object) -> object:
    return value if type(value) in (int, float) else quantities.parse_duration(str(value))


def _bytes(value: object, info: ValidationInfo) -> int:
    """A person must give the unit: `memory = 512` does not mean bytes."""
    return value if type(value) is int and not info.context else quantities.parse_size(str(value))


def _printable(text: str) -> str:
    if not (text and text.isprintable()):
        raise ValueError("must be printable text, and not empty")
    return text


def one_of(values: Mapping[str, object]) -> BeforeValidator:
    """Takes one of these words, in any case, or the value that it stands for."""

    def read(value: object) -> object:
        if (word := str(value).strip().lower()) in values:
            return values[word]
        if any(value is each for each in values.values()):
            return value
        raise ValueError(f"must be {' or '.join(values)}, not {value!r:.60}")

    return BeforeValidator(read)


def _shown_as(show: Callable[[Any], str]) -> PlainSerializer:
    return PlainSerializer(show, str, when_used="json-unless-none")


WHOLE = BeforeValidator(_whole)
Whole = Annotated[int, WHOLE, _shown_as("{:,}".format), Field(title="N")]
Seconds = Annotated[
    float, BeforeValidator(_seconds), _shown_as(quantities.duration), Field(title="TIME")
]
Bytes = Annotated[int, BeforeValidator(_bytes), _shown_as(quantities.size), Field(title="SIZE")]
MaybeWhole = Annotated[int | None, WHOLE, _shown_as("{:,}".format), Field(title="N")]
MaybeBytes = Annotated[
    int | None, BeforeValidator(_bytes), _shown_as(quantities.size), Field(title="SIZE")
]


class BadSetting(ValueError):
    """`words` follow the setting's `name`."""

    def __init__(self, name: str, words: str) -> None:
        super().__init__(name, words)
        self.name, self.words = name.replace("_", "-"), words


class Group(BaseModel, frozen=True, defer_build=True, coerce_numbers_to_str=True):
    """Settings that belong together. `model_fields_set` has those that the user gave."""

    @classmethod
    def flags(cls) -> dict[str, FieldInfo]:
        return cls.model_fields

    @classmethod
    def read(cls, typed: Mapping[str, object]) -> Self:
        """From what a person typed, which may hold other groups' too. Raises `BadSetting`."""
        try:
            return cls.model_validate(typed, context=True)
        except ValidationError as errors:
            error = errors.errors()[0]
        name = next(str(part) for part in error["loc"] if part in cls.flags())
        field = cls.flags()[name]
        if error["type"] == "value_error":
            raise BadSetting(name, str(error["ctx"]["error"]))
        bounds = [
            getattr(m, end) for end in ("ge", "le") for m in field.metadata if hasattr(m, end)
        ]
        kind = "true or false" if field.annotation is bool else "text in quotes"
        kind = f"from {' to '.join(shown(field, end) for end in bounds)}" if bounds else kind
        raise BadSetting(name, f"must be {kind}, not {typed[name]!s:.60}")

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def shown(field: FieldInfo, value: Any) -> str:
    """`value` as a person would type it."""
    ways = [each.func for each in field.metadata if isinstance(each, PlainSerializer)]
    show: Any = ways[0] if ways else str
    return str(show(value))


class RuleChoices(Group, frozen=True):
    """What the user says of the SDK's `Rules`."""

    players: Whole = Field(default=2, ge=2, le=6, description="Seats at a table, 2 to 6.")
    edition: Annotated[str, one_of({"classic": "classic", "2019": "2019"})] = Field(
        default="classic", title="classic|2019", description="The deck."
    )
    tokens: MaybeWhole = Field(
        default=None, ge=1, le=100, description="Tokens that win a game.  [default: the rulebook's]"
    )

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    @property
    def rules(self) -> Rules:
        return Rules(**self.given)


Sandbox = Annotated[
    bool | None,
    one_of({"auto": None, "on": True, "off": False}),
    Field(
        title="auto|on|off",
        description="Isolate bots. Where it cannot, auto runs only the built-ins and files that "
        "you name.  [default: auto]",
    ),
]


class Isolation(Group, frozen=True):
    """For a command whose other limits are stored. Whether to take the risk is never stored."""

    sandbox: Sandbox = None


class Limits(Group, frozen=True):
    """What one bot may use, in seconds and bytes.

    `launch.probe` turns a `sandbox` of `None` on where it works. Only the user turns it off.
    """

    move_time: Seconds = Field(default=1.0, ge=0.001, le=_DAY, description="Time for each move.")
    time_bank: Seconds = Field(
        default=0.0, ge=0, le=_DAY, description="A reserve for slow moves, in each game."
    )
    start_time: Seconds = Field(
        default=10.0, ge=0.1, le=_DAY, description="Time for a bot to start."
    )
    memory: Bytes = Field(
        default=1 << 30, ge=64 << 20, le=1 << 40, description="Memory for each bot."
    )
    max_packages: Bytes = Field(
        default=8 << 30, ge=1, le=1 << 40, description="Disk for a bot's packages."
    )
    sandbox: Sandbox = None

    def as_flags(self, *, for_others: bool = False) -> list[str]:
        """What to type for these limits. The sandbox is one's own choice, and not `for_others`."""
        words = []
        for name, field in self.flags().items():
            if name != "sandbox" and (value := getattr(self, name)) != field.default:
                words += [f"--{name.replace('_', '-')}", _exactly(field, value)]
        if self.sandbox is not None and not for_others:
            words += ["--sandbox", "on" if self.sandbox else "off"]
        return words


def _exactly(field: FieldInfo, value: float) -> str:
    """`shown` rounds, and a limit that is typed again must be the same limit."""
    is_size = field.title == "SIZE"
    parse = quantities.parse_size if is_size else quantities.parse_duration
    with contextlib.suppress(ValueError):
        if parse(shown(field, value)) == value:
            return shown(field, value)
    number = f"{value / 1024 if is_size else value:.10f}".rstrip("0").rstrip(".")
    return number + ("KB" if is_size else "s")


class Settings(Group, frozen=True):
    """How a tournament is played. It is stored with the tournament."""

    rules: Rules = Rules()
    limits: Limits = Field(default_factory=Limits)
    games: Whole = Field(
        default=200, ge=1, le=10**9, description="Games a table, rounded up to whole rotations."
    )
    max_tables: Whole = Field(
        default=500, ge=1, le=100_000, description="Past this many tables, play a balanced set."
    )
    concurrency: Whole = Field(
        default=512,
        ge=1,
        le=100_000,
        description="Games open at once in a process; 1 is the strict clock.",
    )

    @classmethod
    def flags(cls) -> dict[str, FieldInfo]:
        own = {name: each for name, each in cls.model_fields.items() if each.description}
        return RuleChoices.flags() | Limits.flags() | own

    @classmethod
    def read(cls, typed: Mapping[str, object]) -> Self:
        parts = {"rules": RuleChoices.read(typed).rules, "limits": Limits.read(typed)}
        return super().read({**typed, **parts})

    def as_flags(self, *, for_others: bool = False) -> list[str]:
        """What to type for these rules and limits, where they are not the defaults."""
        rules, usual = self.rules, Rules(self.rules.players, self.rules.edition)
        words = ["--players", str(rules.players)] * (rules.players != Rules().players)
        words += ["--edition", str(rules.edition)] * (rules.edition != Rules().edition)
        words += ["--tokens", str(rules.tokens)] * (rules.tokens != usual.tokens)
        return words + self.limits.as_flags(for_others=for_others)

    def with_sandbox(self, sandbox: bool | None) -> Self:
        return self.but(limits=self.limits.but(sandbox=sandbox))


class Identity(Group, frozen=True):
    """What tells one tournament from another with the same settings."""

    seed: Annotated[str, AfterValidator(_printable)] | None = Field(
        default=None,
        description="The same seed gives the same games. A bot could guess a simple one, such as "
        "42, from its first cards: with strangers' bots, leave this out.  "
        "[default: 128 random bits]",
    )
    name: str = Field(default="", description="A title for the tournament.")


class Machines(Group, frozen=True):
    """Where games are played, which changes none of them."""

    workers: MaybeWhole = Field(
        default=None, ge=1, le=1024, description="Cores to keep busy with games.  [default: all]"
    )
    total_memory: MaybeBytes = Field(
        default=None,
        ge=64 << 20,
        le=1 << 50,
        description="Memory for all bots together.  [default: most of what is free]",
    )
    cluster: str | None = Field(
        default=None, title="ADDRESS", description="Play on the workers of this Dask scheduler."
    )
