"""The open games of one unit: deals them, asks for each move, checks it, and records the end."""

import itertools
from collections.abc import Callable, Sequence

from arena.model import Cause, Fault, GameRecord, Unit, Withdrawal, reasons, transcript
from arena.referee.conduct import Conduct
from arena.referee.session import Seat, Session
from arena_sdk._wire.messages import ID_MASK
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import Round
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
        self._conduct, self._concurrency = Conduct(unit), unit.settings.concurrency
        self._undealt = list(reversed(unit.deals))
        self._early: dict[int, GameRecord] = {}  # ended before an earlier deal
        self._open: dict[int, _OpenGame] = {}  # by deal

    @property
    def over(self) -> bool:
        return not (self._open or self._undealt) or bool(self.withdrawals)

    def deal(self) -> None:
        """Open as many games as the bots have room for, beside those at their other tables."""
        room = len(self._undealt)
        for session in self.sessions:
            room = min(room, min(session.capacity, self._concurrency) - session.open_games)
        for _ in range(room):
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


class _Seat(Seat):
    """`bot` is an index into the unit's entrants. It has heard of so many ended `rounds`."""

    bot: int
    session: Session
    moves: int
    rounds: int
    playing: "_OpenGame"

    def rule(self, result: int | Cause) -> None:
        self.playing.rule(self, result)

    def earlier_turns(self) -> list[Turn]:
        return self.playing.earlier_turns()


class _OpenGame:
    def __init__(self, table: Games, deal: int) -> None:
        unit, dealer = table.unit, table.dealer
        rules, limits = unit.settings.rules, unit.settings.limits
        cards, number = unit.cards_of(deal), next(_numbers) & ID_MASK
        wanted = any(session.wants_round_results for session in table.sessions)
        self._game = Game(rules, dealer.decks(cards), keep_rounds=wanted)
        self._table, self._deal, self._move_time = table, deal, limits.move_time
        self._faults: tuple[Fault, ...] = ()
        seats = []
        for place, bot in enumerate(dealer.seating(range(rules.players), deal, unit.rotation)):
            seed = dealer.bot_seed(cards, place)
            seat = _Seat(number, seed, self._game.round, self._move_time, limits.time_bank)
            seat.playing, seat.bot, seat.session = self, bot, table.sessions[bot]
            seat.moves = seat.rounds = 0
            seat.session.open_games += 1
            seats.append(seat)
        self._seats = tuple(seats)
        self._ask()

    def break_off(self) -> None:
        seat = self._mover()
        seat.session.take_back(seat)
        self._close()

    def _mover(self) -> _Seat:
        return self._seats[self._game.round.turn]

    def _ask(self) -> None:
        seat = self._mover()
        seat.time_limit = self._move_time + seat.bank
        seat.round, seat.rounds_ended = self._game.round, self._untold(seat)
        seat.session.ask(seat)

    def rule(self, seat: _Seat, result: int | Cause) -> None:
        game, table = self._game, self._table
        seat.moves += 1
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
        bots, ranks = tuple([each.bot for each in self._seats]), self._close()
        table.record(
            GameRecord(self._deal, bots, ranks, game.tokens, decisions, packed, self._faults)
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
        ranks, tokens = self._game.ranks, self._game.tokens
        for place, seat in enumerate(self._seats):
            self._table.moves[seat.bot] += seat.moves
            news = self._untold(seat)
            seat.session.tell(GameOver(seat.game, seat.seed, place, ranks, tokens, news))
        self._seats = ()  # frees the game now, without waiting for the cycle collector
        return ranks

    def _untold(self, seat: _Seat) -> Sequence[Round]:
        """The rounds that ended since the last call, if the seat wants to hear of them."""
        if not seat.session.wants_round_results:
            return ()
        told, seat.rounds = seat.rounds, len(self._game.ended)
        return self._game.ended[told:]

    def earlier_turns(self) -> list[Turn]:
        """The earlier turns of the seat to move. Keeping every turn would slow every game."""
        seat, turns, told = self._mover(), [], 0
        limit, wanted = self._move_time + seat.bank, seat.session.wants_round_results
        replay = transcript.Replay(self._game.rules, transcript.pack(self._game))
        for _ in replay:
            current, ended = replay.game.round, replay.game.ended
            if current.turn == self._game.round.turn:
                news, told = ended[told:] if wanted else [], len(ended)
                turns.append(Turn(seat.game, seat.seed, limit, current.copy(), news))
        return turns
