"""Checks what the user chose for a run, and turns it into settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from arena import quantities
from arena.cli.render.output import note
from arena.errors import BadInput
from arena.launch.sandbox import probe
from arena.model.games import Limits, Settings
from arena.tournament.workers.local import cpu_count
from arena_sdk.rules import Rules

N = TypeVar("N", int, float)
_DAY = 86_400.0


@dataclass(frozen=True)
class Choices:
    """The flags of `arena tournament run` as they were typed, or `None`."""

    bots: list[str] | None = None
    players: int | None = None
    edition: str | None = None
    tokens: int | None = None
    games: int | None = None
    max_tables: int | None = None
    seed: str | None = None
    move_time: str | None = None
    time_bank: str | None = None
    start_time: str | None = None
    memory: str | None = None
    sandbox: str | None = None
    workers: int | None = None
    concurrency: int | None = None
    cluster: str | None = None
    name: str | None = None

    def settings(self) -> Settings:
        """Raises `BadInput` at the first choice that makes no sense."""
        usual = Settings()
        if self.seed is not None and not (self.seed and self.seed.isprintable()):
            raise BadInput("--seed must be printable text, and not empty.")
        self.worker_count()
        return Settings(
            self.rules(),
            self.limits(),
            whole("--games", self.games, usual.games, 1, 10**9),
            whole("--max-tables", self.max_tables, usual.max_tables, 1, 100_000),
            whole("--concurrency", self.concurrency, usual.concurrency, 1, 100_000),
        )

    def rules(self) -> Rules:
        if self.edition not in (None, "classic", "2019"):
            raise BadInput(f"--edition must be classic or 2019, not '{self.edition}'.")
        return Rules(
            whole("--players", self.players, 2, 2, 6),
            self.edition or "classic",
            whole("--tokens", self.tokens, 0, 1, 100) or None,
        )

    def limits(self) -> Limits:
        usual = Limits()
        if self.sandbox not in (None, "auto", "on", "off"):
            raise BadInput(f"--sandbox must be auto, on or off, not '{self.sandbox}'.")
        return Limits(
            _duration("--move-time", self.move_time, usual.move_time, 0.001),
            _duration("--time-bank", self.time_bank, usual.time_bank, 0.0),
            _duration("--start-time", self.start_time, usual.start_time, 0.1),
            _size("--memory", self.memory, usual.memory),
            self._sandboxed(),
        )

    def worker_count(self) -> int:
        return whole("--workers", self.workers, cpu_count(), 1, 1024)

    def _sandboxed(self) -> bool:
        if self.sandbox == "off":
            return False
        if self.sandbox == "on" and self.cluster:
            return True  # no bot runs here, and each worker is asked for itself
        problem = probe.problem()
        if problem and self.sandbox == "on":
            raise BadInput(f"--sandbox on cannot be met. {problem}")
        if problem:
            _warn_once(problem)
        return not problem


def whole(flag: str, value: int | None, default: int, least: int, most: int) -> int:
    return default if value is None else _within(flag, value, least, most, "{:,}".format)


@cache
def _warn_once(problem: str) -> None:
    note(
        "Warning: bots will run without a sandbox, and can do whatever you can "
        f"(--sandbox off hides this warning). {problem}"
    )


def _duration(flag: str, text: str | None, default: float, least: float) -> float:
    if text is None:
        return default
    seconds = _parsed(flag, text, quantities.parse_duration)
    return _within(flag, seconds, least, _DAY, quantities.duration)


def _size(flag: str, text: str | None, default: int) -> int:
    if text is None:
        return default
    size = _parsed(flag, text, quantities.parse_size)
    return _within(flag, size, 64 << 20, 1 << 40, quantities.size)


def _parsed(flag: str, text: str, parse: Callable[[str], N]) -> N:
    try:
        return parse(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}.") from None


def _within(flag: str, value: N, least: N, most: N, show: Callable[[N], str]) -> N:
    if not least <= value <= most:
        raise BadInput(f"{flag} must be from {show(least)} to {show(most)}, not {show(value)}.")
    return value
