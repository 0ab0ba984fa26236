"""The open games of one unit: deals them, asks for each move, checks it, and records the end."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from arena.model import Cause, Fault, GameRecord, Unit, Withdrawal, reasons, transcript
from arena.referee.conduct import Conduct
from arena.referee.session import Ruling, Seat, Session
from arena.referee.transport import GameOver, Turn
from arena_sdk.rules import GameResult, Round
from arena_sdk.rules.engine import Dealer, Game

_handles = itertools.count(1)


class _OpenGame:
    """`bots` are indexes into the unit's entrants. They, and the other lists, are by seat."""

    def __init__(self, game: Game, bots: list[int], seeds: list[int], wanting: list[bool]) -> None:
        self.game, self.bots, self.seeds = game, bots, seeds
        self.handle = next(_handles) & 0xFFFFFFFF
        self.seats: list[Seat] = []
        self.faults: tuple[Fault, ...] = ()
        self._wanting, self._rounds_told = wanting, [0] * len(bots)

    def turn(self, time_limit: float) -> Turn:
        current = self.game.round
        seat = current.turn
        return Turn(self.handle, self.seeds[seat], time_limit, current, self.untold(seat))

    def untold(self, seat: int) -> Sequence[Round]:
        """The rounds that ended since the last call, if the seat wants to hear of them."""
        if not self._wanting[seat]:
            return ()
        told, self._rounds_told[seat] = self._rounds_told[seat], len(self.game.ended)
        return self.game.ended[told:]

    def earlier_turns(self) -> list[Turn]:
        """Of the seat to move. They are made again: keeping every turn would slow every game."""
        seat, turns, told = self.game.round.turn, [], 0
        replay = transcript.Replay(self.game.rules, transcript.pack(self.game))
        for _ in replay:
            current, ended = replay.game.round, replay.game.ended
            if current.turn == seat:
                news, told = ended[told:] if self._wanting[seat] else [], len(ended)
                turns.append(
                    self.seats[seat].turn._replace(round=current.copy(), rounds_ended=news)
                )
        return turns


class Games:
    """Pure: it talks to the bots only through their `sessions`, which follow `unit.entrants`.

    `watch` hears each decision: an index into the legal moves, or why it was a forfeit.
    """

    def __init__(
        self,
        unit: Unit,
        sessions: Sequence[Session],
        wants_rounds: Sequence[bool],
        at_once: int,
        watch: Callable[[int | Cause], None] | None = None,
    ) -> None:
        self.finished: list[GameRecord] = []
        self.withdrawals: list[Withdrawal] = []
        self._unit, self._sessions, self._wants_rounds = unit, sessions, wants_rounds
        self._rules, self._limits = unit.settings.rules, unit.settings.limits
        self._dealer = Dealer(unit.seed, self._rules, [bot.name for bot in unit.entrants])
        self._watch = watch
        self._conduct = Conduct(unit)
        self._undealt = iter(unit.deals)
        self._early: dict[int, GameRecord] = {}  # ended before an earlier deal
        self._open: dict[int, _OpenGame] = {}  # by deal
        for deal in itertools.islice(self._undealt, at_once):
            self._start(deal)

    @property
    def over(self) -> bool:
        return not self._open or bool(self.withdrawals)

    def deal_no_more(self) -> None:
        self._undealt = iter(())

    def apply(self, rulings: Iterable[Ruling]) -> None:
        for seat, result in rulings:
            match = self._open[seat.deal]
            game = match.game
            if isinstance(result, int) and result < len(game.round.legal_moves):
                game.choose(result)
            else:
                result = self._forfeit(match, result)
            if self._watch:
                self._watch(result)
            if game.over:
                self._finish(match, seat.deal)
            else:
                self._ask(match)

    def _start(self, deal: int) -> None:
        cards, numbers = self._unit.cards_of(deal), range(self._rules.players)
        bots = self._dealer.seating(numbers, deal, self._unit.rotation)
        game = Game(self._rules, self._dealer.decks(cards), keep_rounds=any(self._wants_rounds))
        seeds = [self._dealer.bot_seed(cards, seat) for seat in numbers]
        match = self._open[deal] = _OpenGame(
            game, bots, seeds, [self._wants_rounds[b] for b in bots]
        )
        match.seats += [Seat(deal, self._limits.time_bank, match.earlier_turns) for _ in numbers]
        self._ask(match)

    def _ask(self, match: _OpenGame) -> None:
        number = match.game.round.turn
        seat = match.seats[number]
        seat.turn = match.turn(self._limits.move_time + seat.bank)
        self._sessions[match.bots[number]].ask(seat)

    def _forfeit(self, match: _OpenGame, cause: int | Cause) -> Cause:
        game = match.game
        if isinstance(cause, int):
            cause = Cause(reasons.NO_SUCH_MOVE(index=cause, last=len(game.round.legal_moves) - 1))
        match.faults += (Fault(game.round.turn, len(game.choices) + 1, cause),)
        game.forfeit()
        return cause

    def _finish(self, match: _OpenGame, deal: int) -> None:
        game, ranks = match.game, match.game.ranks
        for seat, bot in enumerate(match.bots):
            result = GameResult(seat, ranks, game.tokens)
            notice = GameOver(match.handle, match.seeds[seat], result, match.untold(seat))
            self._sessions[bot].tell(notice)
        match.seats.clear()  # frees the game now, without waiting for the cycle collector
        decisions = len(game.choices) - len(match.faults)
        packed = transcript.pack(game)
        self._early[deal] = GameRecord(
            deal, tuple(match.bots), ranks, game.tokens, decisions, packed, match.faults
        )
        del self._open[deal]
        first = self._unit.deals.start
        while not self.withdrawals and first + len(self.finished) in self._early:
            record = self._early.pop(first + len(self.finished))
            self.finished.append(record)
            if record.faults:
                self.withdrawals += self._conduct.judge(record)
        if (deal := next(self._undealt, -1)) >= 0:
            self._start(deal)
