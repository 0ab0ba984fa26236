"""Shows one bot positions, and records the move that it chooses in each. No move is played.

Each position is a game of one turn. So the bot meets it with no memory and with fresh random
numbers, and what it chose in one cannot change what it chooses in the next.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from arena.model import Cause, Fault, GameRecord, Unit, Withdrawal, reasons
from arena.referee.conduct import Conduct
from arena.referee.session import Seat, Session
from arena.referee.transport import GameOver, Turn
from arena_sdk.rules import Card, Round, Rules


@lru_cache(maxsize=4096)
def position(seed: str, rules: Rules, number: int) -> tuple[Round, int]:
    """A moment of a game's first round with a choice of moves, and a seed for whoever moves."""
    rng, moments = Random(f"{seed} {number}"), list[Round]()
    while not moments:
        current = Round(rules, rng.sample(rules.deck, len(rules.deck)))
        while not current.over:
            moves = current.legal_moves
            if len(moves) > 1:
                moments.append(current.copy())
            # The card is drawn before the move, or nearly every Guard would be played at once.
            cards = sorted({move.card for move in moves} - {Card.PRINCESS})
            card = rng.choice(cards)
            current.play(rng.choice([move for move in moves if move.card is card]))
    return rng.choice(moments), rng.getrandbits(64)


class Quiz:
    """Stands in for `Games`, in a unit with `positions`. A record's transcript is the move's index.

    Deals go round the positions, so a unit with more deals than positions asks them again.
    """

    def __init__(self, unit: Unit, sessions: Sequence[Session]) -> None:
        self.unit = unit
        self.finished: list[GameRecord] = []
        self.withdrawals: list[Withdrawal] = []
        self.moves = [0]
        (self._session,) = sessions
        self._conduct = Conduct(unit)
        self._unasked = list(reversed(unit.deals))
        self._open: dict[int, _Question] = {}
        self._early: dict[int, GameRecord] = {}  # answered before an earlier deal

    @property
    def over(self) -> bool:
        return not (self._open or self._unasked) or bool(self.withdrawals)

    def deal(self) -> None:
        session, settings = self._session, self.unit.settings
        while self._unasked and session.open_games < min(session.capacity, settings.concurrency):
            deal = self._unasked.pop()
            question = self._open[deal] = _Question(self, deal)
            session.open_games += 1
            session.ask(question)

    def deal_no_more(self) -> None:
        self._unasked.clear()

    def break_off(self) -> None:
        for question in list(self._open.values()):
            self._session.take_back(question)
            self._close(question)

    def record(self, question: "_Question", result: int | Cause) -> None:
        self._close(question)
        self.moves[0] += 1
        last = len(question.round.legal_moves) - 1
        if isinstance(result, int) and result > last:
            result = Cause(reasons.NO_SUCH_MOVE(index=result, last=last))
        move = bytes([result]) if isinstance(result, int) else b""
        faults = () if isinstance(result, int) else (Fault(0, 1, result),)
        self._early[question.game] = GameRecord(question.game, (0,), (), (), 1, move, faults)
        first = self.unit.deals.start
        while not self.withdrawals and first + len(self.finished) in self._early:
            self.finished.append(self._early.pop(first + len(self.finished)))
            self.withdrawals += self._conduct.judge(self.finished[-1])

    def _close(self, question: "_Question") -> None:
        """The bot is told of a draw, so that it can drop the game."""
        del self._open[question.game]
        players, seat = self.unit.settings.rules.players, question.round.turn
        ranks, tokens = (1,) * players, (0,) * players
        self._session.tell(GameOver(question.game, question.seed, seat, ranks, tokens, ()))


class _Question(Seat):
    def __init__(self, quiz: Quiz, deal: int) -> None:
        unit, limits = quiz.unit, quiz.unit.settings.limits
        shown, seed = position(unit.seed, unit.settings.rules, deal % unit.positions)
        super().__init__(deal, seed, shown, limits.move_time, limits.time_bank)
        self._quiz = quiz

    def rule(self, result: int | Cause) -> None:
        self._quiz.record(self, result)

    def earlier_turns(self) -> list[Turn]:
        return []
