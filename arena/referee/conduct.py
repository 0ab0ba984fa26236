"""When a bot is too broken to go on. The answer never depends on which unit ended first."""

from collections import Counter
from collections.abc import Iterable

from arena.model import Cause, GameRecord, Unit, UnitResult, Withdrawal, reasons

PATIENCE = 10


def _too_many_restarts(bot: str, cause: Cause) -> Withdrawal:
    return Withdrawal(bot, reasons.RESTARTS(times=PATIENCE, how=cause.reason), cause.detail)


class Conduct:
    """Judges the bots of one unit from its games, which must come in order of deal."""

    def __init__(self, unit: Unit) -> None:
        self._entrants = unit.entrants
        self._early_forfeits: Counter[int] = Counter()
        self._restarts: Counter[int] = Counter()

    def judge(self, game: GameRecord) -> list[Withdrawal]:
        withdrawals = []
        for fault in game.faults:
            bot, cause = game.seats[fault.seat], fault.cause
            entrant = self._entrants[bot]
            if entrant.remote:
                continue
            self._early_forfeits[bot] += game.deal < PATIENCE
            self._restarts[bot] += cause.restarted
            if self._early_forfeits[bot] == PATIENCE:
                reason = reasons.EARLY_FORFEITS(games=PATIENCE, how=cause.reason)
                withdrawals.append(Withdrawal(entrant.name, reason, cause.detail))
            elif self._restarts[bot] == PATIENCE:
                withdrawals.append(_too_many_restarts(entrant.name, cause))
        return withdrawals


class Restarts:
    """Counts restarts over all the units of one table and rotation; `Conduct` sees only one.

    `earlier` has the table, rotation and bot of each restart so far.
    """

    def __init__(self, earlier: Iterable[tuple[int, int, str]] = ()) -> None:
        self._counts = Counter(earlier)

    def judge(self, unit: Unit, result: UnitResult) -> list[Withdrawal]:
        """The unit's own withdrawals, and any that its restarts now add."""
        withdrawals = {withdrawal.bot: withdrawal for withdrawal in result.withdrawals}
        restarts = [
            (game.seats[fault.seat], fault.cause)
            for game in result.games
            for fault in game.faults
            if fault.cause.restarted
        ]
        for index, activity in enumerate(result.activities):
            restarts += [(index, cause) for cause in activity.unexplained]
        for index, cause in restarts:
            bot = unit.entrants[index].name
            key = (unit.table, unit.rotation, bot)
            self._counts[key] += 1
            if self._counts[key] >= PATIENCE:
                withdrawals.setdefault(bot, _too_many_restarts(bot, cause))
        return list(withdrawals.values())
