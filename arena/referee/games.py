"""The open games of one unit: deals them, asks for each move, checks it, and records the end."""

import itertools
from collections.abc import Callable, Sequence

from arena.model import Cause, Fault, GameRecord, Unit, Withdrawal, reasons, transcript
from arena.referee.conduct import Conduct
from arena.referee.session import Seat, Session
from arena.referee.transport import GameOver, Turn
from arena_sdk.rules import GameResult, Round
from arena_sdk.rules.engine import Dealer, Game

_numbers = itertools.count(1)


class Games:
    """Pure: it talks to the bots only through their `sessions`, which follow `unit.entrants`.

    `watch` hears each decision: an index into the legal moves, or why it was a forfeit.
    """

    def __init__(
        self,
        unit: Unit,
        sessions: Sequence[Session],
        watch: Callable[[int | Cause], None] | None = None,
    ) -> None:
        self.unit, self.sessions, self.watch = unit, sessions, watch
        self.finished: list[GameRecord] = []
        self.withdrawals: list[Withdrawal] = []
        self.moves = [0] * len(sessions)
        self.dealer = Dealer(unit.seed, unit.settings.rules, unit.deck_names)
        self._conduct = Conduct(unit)
        self._undealt = list(reversed(unit.deals))
        self._early: dict[int, GameRecord] = {}  # ended before an earlier deal
        self._open: dict[int, _OpenGame] = {}  # by deal

    @property
    def over(self) -> bool:
        return not (self._open or self._undealt) or bool(self.withdrawals)

    def deal(self) -> None:
        """Open as many games as the bots have room for, beside those at their other tables."""
        if self._undealt:
            most = self.unit.settings.concurrency
            room = min([min(each.capacity, most) - each.open_games for each in self.sessions])
            for _ in range(min(room, len(self._undealt))):
                deal = self._undealt.pop()
                self._open[deal] = _OpenGame(self, deal)

    def deal_no_more(self) -> None:
        self._undealt.clear()

    def break_off(self) -> None:
        """End the open games as they stand, with no record, so that the bots can drop them."""
        for each in self._open.values():
            each.break_off()
        self._open.clear()

    def record(self, game: GameRecord) -> None:
        del self._open[game.deal]
        self._early[game.deal] = game
        first = self.unit.deals.start
        while not self.withdrawals and first + len(self.finished) in self._early:
            game = self._early.pop(first + len(self.finished))
            self.finished.append(game)
            if game.faults:
                self.withdrawals += self._conduct.judge(game)


class _OpenGame:
    """`_bots` are indexes into the unit's entrants. They, and the other lists, are by seat."""

    def __init__(self, table: Games, deal: int) -> None:
        unit, dealer = table.unit, table.dealer
        rules, limits = unit.settings.rules, unit.settings.limits
        cards, seats, number = unit.cards_of(deal), range(rules.players), next(_numbers)
        self._table, self._deal, self._handle = table, deal, number & 0xFFFFFFFF
        self._move_time = limits.move_time
        self._bots = tuple(dealer.seating(seats, deal, unit.rotation))
        self._sessions = [table.sessions[bot] for bot in self._bots]
        self._seeds = [dealer.bot_seed(cards, seat) for seat in seats]
        self._seats = [Seat(number, limits.time_bank, self._rule, self._again) for _ in seats]
        self._rounds_told = [0] * rules.players
        self._faults: tuple[Fault, ...] = ()
        wanted = False
        for session in self._sessions:
            session.open_games += 1
            wanted |= session.wants_round_results
        self._game = Game(rules, dealer.decks(cards), keep_rounds=wanted)
        self._ask()

    def break_off(self) -> None:
        number = self._game.round.turn
        self._sessions[number].take_back(self._seats[number])
        self._close()

    def _ask(self) -> None:
        current = self._game.round
        number = current.turn
        seat, session = self._seats[number], self._sessions[number]
        limit, news = self._move_time + seat.bank, self._untold(number)
        seat.turn = Turn(self._handle, self._seeds[number], limit, current, news)
        session.ask(seat)

    def _rule(self, result: int | Cause) -> None:
        game, table = self._game, self._table
        table.moves[self._bots[game.round.turn]] += 1
        if isinstance(result, int) and result < len(game.round.legal_moves):
            game.choose(result)
        else:
            result = self._forfeit(result)
        if table.watch is not None:
            table.watch(result)
        if not game.over:
            self._ask()
            return
        decisions, packed = len(game.choices) - len(self._faults), transcript.pack(game)
        ranks = self._close()
        table.record(
            GameRecord(self._deal, self._bots, ranks, game.tokens, decisions, packed, self._faults)
        )

    def _forfeit(self, cause: int | Cause) -> Cause:
        game = self._game
        if isinstance(cause, int):
            cause = Cause(reasons.NO_SUCH_MOVE(index=cause, last=len(game.round.legal_moves) - 1))
        self._faults += (Fault(game.round.turn, len(game.choices) + 1, cause),)
        game.forfeit()
        return cause

    def _close(self) -> tuple[int, ...]:
        """Tell the bots, and return the ranks."""
        ranks = self._game.ranks
        for seat, session in enumerate(self._sessions):
            result = GameResult(seat, ranks, self._game.tokens)
            session.tell(GameOver(self._handle, self._seeds[seat], result, self._untold(seat)))
        self._seats.clear()  # frees the game now, without waiting for the cycle collector
        return ranks

    def _untold(self, seat: int) -> Sequence[Round]:
        """The rounds that ended since the last call, if the seat wants to hear of them."""
        session = self._sessions[seat]
        if not session.wants_round_results:
            return ()
        told, self._rounds_told[seat] = self._rounds_told[seat], len(self._game.ended)
        return self._game.ended[told:]

    def _again(self) -> list[Turn]:
        """The earlier turns of the seat to move. Keeping every turn would slow every game."""
        seat, turns, told = self._game.round.turn, [], 0
        wanted, now = self._sessions[seat].wants_round_results, self._seats[seat].turn
        replay = transcript.Replay(self._game.rules, transcript.pack(self._game))
        for _ in replay:
            current, ended = replay.game.round, replay.game.ended
            if current.turn == seat:
                news, told = ended[told:] if wanted else [], len(ended)
                turns.append(Turn(now.game, now.seed, now.time_limit, current.copy(), news))
        return turns
