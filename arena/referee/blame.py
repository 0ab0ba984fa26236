"""Which game a bot's crash costs it.

A bot has many turns open at once, so a crash does not tell which of them caused it. The referee
restarts the bot and repeats the turns one at a time. A turn that crashes it alone loses its game.
"""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from arena.model import Cause

S = TypeVar("S")

_STRIKES = 3


class Blame(Generic[S]):
    """The `suspects` are the seats whose turns were open at the last crash.

    A crash that none of them repeats is `unexplained`. After a few of those, turns go one at a
    time, and a crash between turns is `owed`: it costs the next game, or the bot would never pay.
    """

    def __init__(self) -> None:
        self.suspects: set[S] = set()
        self.unexplained: list[Cause] = []
        self.owed: Cause | None = None
        self._to_explain: Cause | None = None
        self._restarts = 0
        self._answers_well = False

    @property
    def allows_batches(self) -> bool:
        return self._answers_well and not self.suspects and len(self.unexplained) < _STRIKES

    def next_among(self, waiting: Iterable[S]) -> Iterable[S]:
        """Those of which one is to be sent: the suspects, until several have been blamed."""
        return self.suspects if self.suspects and self._restarts < _STRIKES else waiting

    def crashed(self, cause: Cause, sent: Sequence[S], still_open: Sequence[S]) -> S | None:
        """The seat that forfeits, if any. The `sent` had turns, of which some are `still_open`."""
        self._answers_well = False
        if len(sent) == 1:
            self._restarts += 1
            self._to_explain = None
            self.suspects.discard(sent[0])
            return sent[0]
        if sent:
            self.suspects.update(still_open)
            self._to_explain = cause if still_open else None
        elif len(self.unexplained) < _STRIKES:
            self.unexplained.append(cause)
        else:
            self.owed = cause
        return None

    def answered(self, rulings: Sequence[tuple[S, int | Cause]]) -> None:
        """A suspect that answers is cleared. Its failure explains a crash of the same kind."""
        self._answers_well = isinstance(rulings[-1][1], int)
        if not self.suspects:
            return
        for seat, result in rulings:
            if seat in self.suspects and isinstance(result, Cause) and self._to_explain:
                explains = result.kind is self._to_explain.kind
                self._to_explain = None if explains else self._to_explain
            self.suspects.discard(seat)
        if not self.suspects and self._to_explain:
            self.unexplained.append(self._to_explain)
            self._to_explain = None

    def take_owed(self) -> Cause:
        assert self.owed
        cause, self.owed = self.owed, None
        self._restarts += 1
        return cause

    def take_unexplained(self) -> tuple[Cause, ...]:
        """Those since the last call. The bot's strikes start again from none."""
        causes, self.unexplained, self._restarts = tuple(self.unexplained), [], 0
        return causes
