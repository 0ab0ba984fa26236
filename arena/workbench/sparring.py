"""Practice games between one bot and the built-in ones, always on the same cards."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from itertools import islice

from arena.errors import Failure
from arena.intake.snapshot import built_in
from arena.model.games import (
    Cause,
    Effort,
    Entrant,
    FaultKind,
    GameRecord,
    Limits,
    Settings,
    Snapshot,
    Unit,
)
from arena.model.transcript import Replay
from arena.tournament import run
from arena.tournament.workers.local import Workers
from arena_sdk.rules import Rules, View

# Decks are keyed on names, so every bot plays under this one. It sorts before its partners'.
_STAND_IN = "a bot"
# `cautious` stays in until the pile runs out; `random` does what no sane player would.
_PARTNERS = ("cautious", "random", "cautious", "cautious", "random")
_MANY = Settings().concurrency


@dataclass(frozen=True)
class Mishap:
    """A fault of the bot's. `view` is what it was given, and `names` are by seat."""

    cause: Cause
    view: View | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bout:
    """A block of games, with the bot's effort in them and the first of its faults."""

    rules: Rules
    games: tuple[GameRecord, ...]
    effort: Effort
    mishap: Mishap | None

    def views(self) -> Iterator[View]:
        """Each position in which the bot made a legal move."""
        for record in self.games:
            replay, seat = Replay(self.rules, record.transcript), record.seats.index(0)
            for move in replay:
                if move is not None and replay.game.round.turn == seat:
                    yield replay.game.round.view(seat)


class Sparring:
    """`bot` must have been admitted to `workers`."""

    def __init__(self, bot: Snapshot, limits: Limits, workers: Workers) -> None:
        self.bouts: list[Bout] = []
        self._bot, self._limits, self._workers = bot, limits, workers
        self._partners = {name: built_in(name) for name in _PARTNERS}
        for failed in run.admit(self._partners, limits, workers):
            raise Failure(f"The built-in bot {failed.bot} {failed.reason}")

    def play(self, rules: Rules, deals: range, rotation: int = 0, at_once: int = _MANY) -> Bout:
        partners = sorted(_PARTNERS[: rules.players - 1])
        entrants = [Entrant(_STAND_IN, self._bot.digest)] + [
            Entrant(f"{name}#{number}", self._partners[name].digest)
            for number, name in enumerate(partners)
        ]
        settings = Settings(rules, self._limits, concurrency=at_once)
        # No process is dealt from one seed twice, so a seed for each table keeps them warm.
        seed = f"sparring {rules.edition} {rules.players}"
        unit = Unit(seed, settings, tuple(entrants), 0, rotation % rules.players, deals)
        try:
            result = self._workers.play(unit).result()
        except BrokenExecutor:
            raise Failure("A worker process died. Is the machine out of memory?") from None
        mishap = _first_mishap(rules, result.games, [self._bot.name, *partners])
        for gone in () if mishap else result.withdrawals:
            if gone.bot != _STAND_IN:
                raise Failure(f"The built-in bot {gone.bot.partition('#')[0]} {gone.reason}")
            mishap = Mishap(Cause(FaultKind.CRASH, gone.reason, gone.output))
        self.bouts.append(Bout(rules, result.games, result.efforts[0], mishap))
        return self.bouts[-1]


def _first_mishap(rules: Rules, games: tuple[GameRecord, ...], names: list[str]) -> Mishap | None:
    for record in games:
        for fault in record.faults:
            if record.seats[fault.seat] == 0:
                replay = Replay(rules, record.transcript)
                next(islice(replay, fault.move - 1, None))
                seated = tuple(names[bot] for bot in record.seats)
                return Mishap(fault.cause, replay.game.round.view(fault.seat), seated)
    return None
