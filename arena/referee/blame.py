"""Which game a bot's crash or silence costs it.

Either may be the machine's doing, and with many turns open it does not tell which of them was the
cause. So the referee restarts the bot and repeats the turns one at a time. A turn loses its game
only if it fails again as the first that a fresh process is sent.
"""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from arena.model import Cause

S = TypeVar("S")

_STRIKES = 3


class Blame(Generic[S]):
    """The `suspects` are the seats whose turns were open at a crash, and have had no answer since.

    A crash that none of them repeats is `unexplained`. After a few of those, turns go one at a
    time, in case it is batches that the bot cannot take.
    """

    def __init__(self) -> None:
        self.suspects: set[S] = set()
        self.unexplained: list[Cause] = []
        self._to_explain: Cause | None = None
        self._crashed_alone: S | None = None
        self._forfeits = 0
        self._fresh = True
        self._answers_well = False

    @property
    def allows_batches(self) -> bool:
        return self._answers_well and not self.suspects and len(self.unexplained) < _STRIKES

    def next_among(self, waiting: Iterable[S]) -> Iterable[S]:
        """Those of which one is to be sent: the suspects, until several have been blamed."""
        if self._crashed_alone in self.suspects:
            return [self._crashed_alone]
        return self.suspects if self.suspects and self._forfeits < _STRIKES else waiting

    def crashed(
        self, cause: Cause, sent: Sequence[S], still_open: Sequence[S], overspent: bool = False
    ) -> S | None:
        """The seat that forfeits, if any. The `sent` had turns, of which some are `still_open`.

        A bot has `overspent` if it computed past its limit. A second try would be a second think.
        """
        alone = sent[0] if len(sent) == 1 else None
        repeated = self._fresh and alone in self.suspects
        self._fresh, self._answers_well = True, False
        if alone is not None and (repeated or overspent):
            self._forfeits += 1
            self._to_explain = None
            self.suspects.discard(alone)
            return alone
        if sent:
            self.suspects.update(still_open)
            self._to_explain, self._crashed_alone = cause if still_open else None, alone
        else:
            self.unexplained.append(cause)
        return None

    def answered(self, rulings: Sequence[tuple[S, int | Cause]]) -> None:
        """A suspect that answers is cleared. Its failure explains a crash of the same kind."""
        self._fresh, self._answers_well = False, isinstance(rulings[-1][1], int)
        if not self.suspects:
            return
        for seat, result in rulings:
            if seat in self.suspects and isinstance(result, Cause) and self._to_explain:
                explains = result.kind is self._to_explain.kind
                self._to_explain = None if explains else self._to_explain
            self.suspects.discard(seat)
        if self._to_explain and (self._crashed_alone is not None or not self.suspects):
            self.unexplained.append(self._to_explain)
            self._to_explain = None
        self._crashed_alone = None

    def take_unexplained(self) -> tuple[Cause, ...]:
        """Those since the last call. The bot's strikes start again from none."""
        causes, self.unexplained, self._forfeits = tuple(self.unexplained), [], 0
        return causes
