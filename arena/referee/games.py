"""The open games of one unit: deals them, asks for each move, checks it, and records the end."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence

from arena.model import transcript
from arena.model.games import Cause, Fault, FaultKind, GameRecord, Unit, Withdrawal
from arena.referee.conduct import Conduct
from arena.referee.session import Ruling, Seat, Session
from arena_sdk._wire.codec import Pieces, field_prefix, nested, pack_result, pack_seat, pack_turn
from arena_sdk.rules import Round
from arena_sdk.rules.deals import Dealer
from arena_sdk.rules.game import Game
from arena_sdk.v1 import referee_pb2 as pb

_VIEW_PREFIXES = Pieces[int](lambda size: field_prefix(pb.Turn.VIEW_FIELD_NUMBER, size))
_TURN_ROUNDS = pb.Turn.ROUNDS_ENDED_FIELD_NUMBER
_handles = itertools.count(1)

Watch = Callable[[int | Cause], None]
"""Hears each decision once it is made: an index into the legal moves, or why it was a forfeit."""


class _Place(Seat):
    """A seat, with the parts of its turns that seldom change already encoded."""

    __slots__ = (
        "handle",
        "headed_bank",
        "heading",
        "match",
        "rounds_told",
        "seed",
        "session",
        "view_start",
    )

    handle: int
    heading: bytes
    headed_bank: float | None
    match: _Match
    rounds_told: int | None  # None for a bot that does not want them
    seed: int
    session: Session
    view_start: bytes

    def earlier_turns(self) -> list[bytes]:
        """Made again from the game's moves: keeping every turn would slow every game."""
        game, turns, told = self.match.game, [], 0
        replay = transcript.Replay(game.rules, transcript.pack(game))
        for _ in replay:
            if replay.game.round.turn == game.round.turn:
                view = pack_turn(replay.game.round, self.view_start)
                turns.append(self.heading + nested(pb.Turn.VIEW_FIELD_NUMBER, view))
                if self.rounds_told is not None:
                    turns[-1] += _results(replay.game.ended[told:], game.round.turn, _TURN_ROUNDS)
                    told = len(replay.game.ended)
        return turns

    def news(self, seat: int, field: int) -> bytes:
        """The results of the rounds that ended since the last call."""
        ended = self.match.game.ended
        untold, self.rounds_told = ended[self.rounds_told :], len(ended)
        return _results(untold, seat, field)


class _Match:
    __slots__ = ("bots", "faults", "game", "places")

    def __init__(self, game: Game, bots: list[int]) -> None:
        self.game = game
        self.bots = bots
        self.places: list[_Place] = []
        self.faults: tuple[Fault, ...] = ()


class Games:
    """Pure: it talks to the bots only through their `sessions`, which follow `unit.entrants`."""

    def __init__(
        self,
        unit: Unit,
        sessions: Sequence[Session],
        wants_rounds: Sequence[bool],
        at_once: int,
        watch: Watch | None = None,
    ) -> None:
        self.finished: list[GameRecord] = []
        self.withdrawals: list[Withdrawal] = []
        self._unit, self._sessions, self._wants_rounds = unit, sessions, wants_rounds
        self._rules, self._limits = unit.settings.rules, unit.settings.limits
        self._dealer = Dealer(unit.seed, self._rules, [bot.name for bot in unit.entrants])
        self._view_starts = [pack_seat(seat, self._rules) for seat in range(self._rules.players)]
        self._watch = watch
        self._conduct = Conduct(unit)
        self._undealt = iter(unit.deals)
        self._early: dict[int, GameRecord] = {}  # ended before an earlier deal
        self._open = 0
        for deal in itertools.islice(self._undealt, at_once):
            self._start(deal)

    @property
    def over(self) -> bool:
        return not self._open or bool(self.withdrawals)

    def deal_no_more(self) -> None:
        self._undealt = iter(())

    def apply(self, rulings: Iterable[Ruling]) -> None:
        for place, result in rulings:
            assert isinstance(place, _Place)
            match = place.match
            game = match.game
            if isinstance(result, int) and result < len(game.round.legal_moves):
                game.choose(result)
            else:
                result = self._forfeit(match, result)
            if self._watch:
                self._watch(result)
            if game.over:
                self._finish(match, place.deal)
            else:
                self._ask(match.places[game.round.turn], game)

    def _start(self, deal: int) -> None:
        cards = self._unit.cards_of(deal)
        bots = self._dealer.seating(range(self._rules.players), deal, self._unit.rotation)
        match = _Match(
            Game(self._rules, self._dealer.decks(cards), keep_rounds=any(self._wants_rounds)), bots
        )
        handle = next(_handles) & 0xFFFFFFFF
        for seat, bot in enumerate(bots):
            place = _Place(deal, self._limits.time_bank)
            place.match, place.session, place.handle = match, self._sessions[bot], handle
            place.seed = self._dealer.bot_seed(cards, seat)
            place.view_start = self._view_starts[seat]
            place.rounds_told = 0 if self._wants_rounds[bot] else None
            place.headed_bank = None
            match.places.append(place)
        self._open += 1
        self._ask(match.places[match.game.round.turn], match.game)

    def _ask(self, place: _Place, game: Game) -> None:
        if place.headed_bank != place.bank:
            place.headed_bank = place.bank
            limit = round(1000 * (self._limits.move_time + place.bank))
            heading = pb.Turn(game=place.handle, seed=place.seed, time_limit_ms=limit)
            place.heading = heading.SerializeToString()
        view = pack_turn(game.round, place.view_start)
        place.turn = place.heading + _VIEW_PREFIXES[len(view)] + view
        if place.rounds_told is not None:
            place.turn += place.news(game.round.turn, _TURN_ROUNDS)
        place.session.ask(place)

    def _forfeit(self, match: _Match, cause: int | Cause) -> Cause:
        game = match.game
        if isinstance(cause, int):
            last = len(game.round.legal_moves) - 1
            cause = Cause(FaultKind.ILLEGAL, f"chose move {cause}, but the moves were 0 to {last}")
        match.faults += (Fault(game.round.turn, len(game.choices) + 1, cause),)
        game.forfeit()
        return cause

    def _finish(self, match: _Match, deal: int) -> None:
        game, ranks = match.game, match.game.ranks
        for seat, place in enumerate(match.places):
            notice = pb.GameOver(
                game=place.handle, seed=place.seed, seat=seat, ranks=ranks, tokens=game.tokens
            ).SerializeToString()
            if place.rounds_told is not None:
                notice += place.news(seat, pb.GameOver.ROUNDS_ENDED_FIELD_NUMBER)
            place.session.tell(notice)
        match.places.clear()  # frees the game now, without waiting for the cycle collector
        decisions = len(game.choices) - len(match.faults)
        packed = transcript.pack(game)
        self._early[deal] = GameRecord(
            deal, tuple(match.bots), ranks, game.tokens, decisions, packed, match.faults
        )
        self._open -= 1
        first = self._unit.deals.start
        while not self.withdrawals and first + len(self.finished) in self._early:
            record = self._early.pop(first + len(self.finished))
            self.finished.append(record)
            if record.faults:
                self.withdrawals += self._conduct.judge(record)
        if (deal := next(self._undealt, -1)) >= 0:
            self._start(deal)


def _results(rounds: list[Round], seat: int, field: int) -> bytes:
    return b"".join([nested(field, pack_result(ended, seat)) for ended in rounds])
