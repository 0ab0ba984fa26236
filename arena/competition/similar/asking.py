"""Has the workers show every bot the same positions, and gathers its moves."""

from collections.abc import Iterable
from time import monotonic

import numpy as np

from arena.competition.similar.likeness import NO_MOVE, Moves
from arena.model import Entrant, Settings, Snapshot, Unit, UnitResult
from arena.model.reasons import WithdrawalKind
from arena.notes import note
from arena.tournament.dispatch import play_in_order
from arena.tournament.workers.interface import Workers, admit

POSITIONS = 600

# Nothing is won here, so the seed need be no secret, and the same bots give the same figures.
_SEED = "similar"
_LINE_SECONDS = 10


def ask(bots: Iterable[Snapshot], settings: Settings, workers: Workers) -> dict[str, Moves | str]:
    """By digest: a bot's moves in both askings, or why it has too few to be compared."""
    versions = {bot.digest: bot for bot in bots}
    answers: dict[str, Moves | str] = {
        failed.bot: str(failed.reason) for failed in admit(versions, settings.limits, workers)
    }
    units = [
        Unit(_SEED, settings, (Entrant(digest, digest),), 0, 0, range(2 * POSITIONS), (), POSITIONS)
        for digest in versions
        if digest not in answers
    ]
    shown = monotonic()
    for done, (unit, result) in enumerate(play_in_order(units, workers), 1):
        assert result is not None
        answers[unit.entrants[0].digest] = _moves_of(result)
        if monotonic() - shown > _LINE_SECONDS:
            shown = monotonic()
            note(f"{done / len(units):.0%} of the bots have answered.")
    return answers


def _moves_of(result: UnitResult) -> Moves | str:
    for withdrawal in result.withdrawals:
        if withdrawal.reason.kind is not WithdrawalKind.EARLY_FORFEITS:
            return str(withdrawal.reason)
    faults = [fault.cause for game in result.games for fault in game.faults]
    if 2 * len(faults) > len(result.games):
        return (
            f"gave no move on {len(faults):,} of its {len(result.games):,} turns; "
            f"on the last of those, it {faults[-1].message}"
        )
    moves = [NO_MOVE if game.faults else game.transcript[0] for game in result.games]
    return np.array(moves, np.int16).reshape(2, POSITIONS)
