"""Plays a new bot and an old one on the same deals, until it is known which is better."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from arena.errors import BadInput
from arena.intake import variants
from arena.model import (
    Cause,
    Entrant,
    FaultKind,
    Settings,
    Snapshot,
    Unit,
    UnitResult,
    Withdrawal,
    short_version,
)
from arena.model.settings import Group, Whole
from arena.ratings import sequential
from arena.ratings.sequential import Verdict
from arena.referee.conduct import Restarts
from arena.standings import documents
from arena.standings.documents import Document
from arena.tournament.dispatch import play_in_order
from arena.tournament.workers.interface import Workers, admit
from arena_sdk.rules import Rules

# Blocks grow with the deals played: a clear case ends early, and a close one fills its batches.
_SHORTEST_BLOCK, _LONGEST_BLOCK, _GROWTH = 25, 500, 8


def _margin(value: str | float) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(value) < 0.5:
            return float(value)
    raise ValueError(f"must be from 0 to under 0.5, not {value!s:.60}. For 48% to 52%, give 0.02")


class Side(Document):
    """One bot's part in a comparison. `causes` has its first fault of each kind."""

    bot: str
    version: str
    games: int = 0
    wins: int = 0
    faults: dict[FaultKind, int] = dict.fromkeys(FaultKind, 0)
    causes: dict[FaultKind, Cause] = Field(default={}, exclude=True)
    withdrawn: Withdrawal | None = Field(default=None, exclude=True)


class Stopping(Group, frozen=True):
    """When a comparison ends, if neither bot has proved better."""

    margin: Annotated[float, BeforeValidator(_margin)] = Field(
        default=0.02,
        title="RATE",
        description="Call them equal once the win rate is this near 0.5.",
    )
    games: Whole = Field(default=20_000, ge=1, le=10**9, description="The most games to play.")


class SplitDeal(Document):
    """A deal that one version won from `seat`, and the other lost. Their games part at `move`."""

    deal: int
    seat: int
    winner: Literal["new", "old"]
    new_game: int
    old_game: int
    move: int


class ComparisonResult(Document):
    verdict: Verdict
    games: int
    win_rate: float
    interval: tuple[float, float]
    margin: float
    seed: str
    rules: Rules
    new: Side
    old: Side
    field: list[Side]
    withdrawn: list[documents.WithdrawalDocument]
    tournament: int | None
    split_deals: list[SplitDeal]


def blocks(deals: int) -> Iterator[range]:
    """The deals between one look and the next."""
    start = 0
    while start < deals:
        length = min(max(start // _GROWTH, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        yield range(start, min(start + length, deals))
        start += length


class Comparison:
    """With no `field`, the new bot meets the old, which has all the other seats. Otherwise each has
    a table of its own, and the field fills its other seats in turn."""

    def __init__(
        self,
        bots: Sequence[Snapshot],
        settings: Settings,
        stopping: Stopping,
        seed: str,
        keeping: bool = False,
        to_the_end: bool = False,
    ) -> None:
        """`bots` are the new, the old, and then the field. Raises `BadInput`.

        If it is `keeping` its games, they gather in `played`, for `kept.keep` to store.
        Played `to_the_end`, it does not stop at a verdict.
        """
        self.played: list[tuple[Unit, UnitResult]] = []
        self.tournament: int | None = None
        self.split_deals: list[SplitDeal] = []
        self._keeping, self._to_the_end = keeping, to_the_end
        self.sides = [Side(bot=bot.name, version=short_version(bot.digest)) for bot in bots]
        self.new, self.old, *self.field = self.sides
        self.bots = bots
        for side, role in ((self.new, "new"), (self.old, "old")):
            if [bot.name for bot in bots].count(side.bot) > 1:  # as two versions often are
                side.bot += f" ({role})"
        self.settings, self.seed = settings, seed
        self.margin, self._most_games = stopping.margin, stopping.games
        self.scores: Counter[float] = Counter()
        self.verdict = Verdict.UNDECIDED
        players = settings.rules.players
        guests = ([*range(2, len(bots))] * players)[: players - 1]
        self.tables = [[0, *guests], [1, *guests]] if self.field else [[0, *[1] * (players - 1)]]
        self._restarts = Restarts()
        self.games_a_deal = players * len(self.tables)
        if len(self.field) >= players:
            raise BadInput(
                f"--field names {len(self.field)} bots, but a table of {players} has room for "
                f"{players - 1}. Name fewer, or raise --players."
            )
        if stopping.games < self.games_a_deal:
            raise BadInput(f"--games must be at least {self.games_a_deal}, for one whole deal.")

    def result(self) -> ComparisonResult:
        return ComparisonResult.of(
            self,
            win_rate=round(sequential.win_rate(self.scores), 6),
            interval=[round(end, 6) for end in sequential.interval(self.scores)],
            rules=self.settings.rules,
            withdrawn=[
                documents.WithdrawalDocument(bot=side.bot, reason=str(side.withdrawn.reason))
                for side in self.sides
                if side.withdrawn
            ],
        )

    @property
    def games(self) -> int:
        return self.scores.total() * self.games_a_deal

    @property
    def withdrawn(self) -> list[Side]:
        return [side for side in self.sides if side.withdrawn]

    def play(self, workers: Workers) -> Iterator[None]:
        """Pauses after each look that settles nothing. A withdrawal ends it undecided."""
        bots = {str(number): bot for number, bot in enumerate(self.bots)}
        for failed in admit(bots, self.settings.limits, workers):
            side = self.sides[int(failed.bot)]
            if variants.variables(bots[failed.bot].files):
                variants.refuse(replace(failed, bot=side.bot))
            side.withdrawn = failed
        if self.withdrawn:
            return
        block: list[tuple[Unit, UnitResult]] = []
        for unit, result in play_in_order(self._units(), workers):
            assert result is not None
            withdrawals = self._judge_conduct(unit, result)
            block.append((unit, replace(result, withdrawals=withdrawals)))
            if withdrawals:
                if self._keeping:
                    self.played += [each for each in block if each[0].table == unit.table]
                return
            if len(block) == self.games_a_deal:
                if self._keeping:
                    self.played += block
                self._count(block)
                block.clear()
                self.verdict = sequential.judge(self.scores, self.margin)
                if self.verdict is not Verdict.UNDECIDED and not self._to_the_end:
                    return
                yield

    def _units(self) -> Iterator[Unit]:
        # Decks and seatings are keyed on names, so with these both tables get the same.
        tables = [
            tuple(Entrant(str(place), self.bots[side].digest) for place, side in enumerate(table))
            for table in self.tables
        ]
        for deals in blocks(self._most_games // self.games_a_deal):
            for rotation in range(self.settings.rules.players):
                for number, entrants in enumerate(tables):
                    yield Unit(self.seed, self.settings, entrants, number, rotation, deals)

    def _judge_conduct(self, unit: Unit, result: UnitResult) -> tuple[Withdrawal, ...]:
        table = [self.sides[side] for side in self.tables[unit.table]]
        for game in result.games:
            for fault in game.faults:
                place, cause = game.seats[fault.seat], fault.cause
                table[place].faults[cause.kind] += 1
                table[place].causes.setdefault(cause.kind, cause)
        withdrawals = tuple(self._restarts.judge(unit, result))
        for withdrawal in withdrawals:
            table[int(withdrawal.bot)].withdrawn = withdrawal
        return withdrawals

    def _count(self, block: list[tuple[Unit, UnitResult]]) -> None:
        leads = dict.fromkeys(block[0][0].deals, 0)
        for unit, result in block:
            for game in result.games:
                winners = set()
                for place, rank in zip(game.seats, game.ranks, strict=True):
                    side = self.tables[unit.table][place]
                    self.sides[side].games += 1
                    if rank == 1:
                        self.sides[side].wins += 1
                        winners.add(side)
                leads[game.deal] += (0 in winners) - (1 in winners)
        rotations = self.settings.rules.players
        self.scores.update(0.5 + lead / rotations / 2 for lead in leads.values())
