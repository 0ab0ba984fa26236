"""The frozen values that pass between the other packages."""

from arena.model.bots import Entrant, Snapshot, distinct_names, short_version
from arena.model.corrections import Correction
from arena.model.games import Activity, Cause, Fault, GameRecord, StoredGame, UnitResult, Withdrawal
from arena.model.purposes import Action, Purpose
from arena.model.reasons import CannotStart, FaultKind, Reason, Refused, WithdrawalKind
from arena.model.schedule import Plan, Unit
from arena.model.scores import Board, Finish, Order, Outcome, RankedBy, Score, Tallies, Tally
from arena.model.settings import Limits, Settings
