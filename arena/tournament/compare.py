"""Plays a new bot and an old one on the same deals, until it is known which is better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field

from arena.errors import Failure
from arena.model.games import Cause, Entrant, FaultKind, Settings, Snapshot, Unit, UnitResult
from arena.ratings import sequential
from arena.ratings.sequential import Verdict
from arena.referee.conduct import PATIENCE, too_many_restarts
from arena.tournament.dispatch import play_in_order
from arena.tournament.run import admit
from arena.tournament.workers.local import Workers

# Blocks grow with the deals played: a clear case ends early, and a close one fills its batches.
_SHORTEST_BLOCK, _LONGEST_BLOCK, _GROWTH = 25, 500, 8


@dataclass(eq=False)
class Side:
    """One bot's part in a comparison. `causes` has its first fault of each kind."""

    bot: Snapshot
    games: int = 0
    wins: int = 0
    faults: Counter[FaultKind] = field(default_factory=Counter)
    causes: dict[FaultKind, Cause] = field(default_factory=dict)
    withdrawn: str = ""
    last_words: str = ""


def blocks(deals: int) -> Iterator[range]:
    """The deals between one look and the next."""
    start = 0
    while start < deals:
        length = min(max(start // _GROWTH, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        yield range(start, min(start + length, deals))
        start += length


class Comparison:
    """With no `field`, the two meet each other. Otherwise each has a table of its own, and the
    field fills its other seats in turn. `settings.games` is the most to play in all."""

    def __init__(
        self,
        new: Snapshot,
        old: Snapshot,
        field: Sequence[Snapshot],
        settings: Settings,
        seed: str,
        margin: float,
    ) -> None:
        self.new, self.old, self.field = Side(new), Side(old), [Side(bot) for bot in field]
        self.sides = [self.new, self.old, *self.field]
        self.settings, self.seed, self.margin = settings, seed, margin
        self.scores: Counter[float] = Counter()
        self.verdict = Verdict.UNDECIDED
        players = settings.rules.players
        guests = (self.field * players)[: players - 1]
        self._tables = [[self.new, *guests], [self.old, *guests]] if field else [self.sides]
        self._restarts: Counter[tuple[int, int, int]] = Counter()
        self.games_a_deal = players * len(self._tables)

    @property
    def games(self) -> int:
        return self.scores.total() * self.games_a_deal

    @property
    def withdrawn(self) -> list[Side]:
        return [side for side in self.sides if side.withdrawn]

    def play(self, workers: Workers) -> Iterator[None]:
        """Pauses after each look that settles nothing. A withdrawal ends it undecided."""
        bots = {str(number): side.bot for number, side in enumerate(self.sides)}
        for failed in admit(bots, self.settings.limits, workers):
            side = self.sides[int(failed.bot)]
            side.withdrawn, side.last_words = failed.reason, failed.output
        if self.withdrawn:
            return
        block: list[tuple[Unit, UnitResult]] = []
        try:
            for unit, result in play_in_order(self._units(), workers):
                assert result is not None
                self._judge_conduct(unit, result)
                if self.withdrawn:
                    return
                block.append((unit, result))
                if len(block) == self.games_a_deal:
                    self._count(block)
                    block.clear()
                    self.verdict = sequential.judge(self.scores, self.margin)
                    if self.verdict is not Verdict.UNDECIDED:
                        return
                    yield
        except BrokenExecutor:
            raise Failure("A worker process died. Is the machine out of memory?") from None

    def _units(self) -> Iterator[Unit]:
        # Decks and seatings are keyed on names, so with these both tables get the same.
        tables = [
            tuple(Entrant(str(place), side.bot.digest) for place, side in enumerate(table))
            for table in self._tables
        ]
        for deals in blocks(self.settings.games // self.games_a_deal):
            for rotation in range(self.settings.rules.players):
                for number, entrants in enumerate(tables):
                    yield Unit(self.seed, self.settings, entrants, number, rotation, deals)

    def _judge_conduct(self, unit: Unit, result: UnitResult) -> None:
        table, withdrawals = self._tables[unit.table], list(result.withdrawals)
        for game in result.games:
            for fault in game.faults:
                place, cause = game.seats[fault.seat], fault.cause
                table[place].faults[cause.kind] += 1
                table[place].causes.setdefault(cause.kind, cause)
                self._restarts[unit.table, unit.rotation, place] += cause.restarted
                if cause.restarted and self._restarts[unit.table, unit.rotation, place] == PATIENCE:
                    withdrawals.append(too_many_restarts(str(place), cause))
        for withdrawal in withdrawals:
            side = table[int(withdrawal.bot)]
            side.withdrawn, side.last_words = withdrawal.reason, withdrawal.output

    def _count(self, block: list[tuple[Unit, UnitResult]]) -> None:
        leads = dict.fromkeys(block[0][0].deals, 0)
        for unit, result in block:
            for game in result.games:
                for place, rank in zip(game.seats, game.ranks, strict=True):
                    side = self._tables[unit.table][place]
                    side.games += 1
                    if rank == 1:
                        side.wins += 1
                        leads[game.deal] += (side is self.new) - (side is self.old)
        rotations = self.settings.rules.players
        self.scores.update(0.5 + lead / rotations / 2 for lead in leads.values())
