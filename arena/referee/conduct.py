"""When a bot is too broken to go on. The answer depends on the games alone, never on timing."""

from __future__ import annotations

from collections import Counter

from arena.model.games import Cause, GameRecord, Unit, Withdrawal

PATIENCE = 10


def too_many_restarts(bot: str, cause: Cause) -> Withdrawal:
    reason = f"had to be restarted {PATIENCE} times at one table; the last time, it {cause.message}"
    return Withdrawal(bot, reason, cause.detail)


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
                reason = f"forfeited its first {PATIENCE} games at a table; in the last, it "
                withdrawals.append(Withdrawal(entrant.name, reason + cause.message, cause.detail))
            elif self._restarts[bot] == PATIENCE:
                withdrawals.append(too_many_restarts(entrant.name, cause))
        return withdrawals
