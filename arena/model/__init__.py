"""The frozen values that pass between the other packages."""

from arena.model.bots import Entrant, Snapshot, short_version
from arena.model.games import Activity, Cause, Fault, GameRecord, StoredGame, UnitResult, Withdrawal
from arena.model.reasons import CannotStart, FaultKind, Reason, Refused, WithdrawalKind
from arena.model.schedule import Plan, Purpose, Unit
from arena.model.scores import Board, Outcome, Score, Tally
from arena.model.settings import Limits, Settings
