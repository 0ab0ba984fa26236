"""Practice games between one bot and the built-in ones, and the rare positions that they reach."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from arena.builtins.bots import built_in
from arena.errors import Failure
from arena.model import (
    Activity,
    Cause,
    Entrant,
    FaultKind,
    GameRecord,
    Limits,
    Settings,
    Snapshot,
    Unit,
    UnitResult,
)
from arena.model.reasons import quoted
from arena.model.transcript import Replay
from arena.tournament.workers.interface import Workers, admit
from arena_sdk.rules import Card, Rules, View

# Decks are keyed on names, so every bot plays under this one. It sorts before its partners'.
_STAND_IN = "a bot"
# `cautious` stays in until the pile runs out; `random` does what no sane player would.
_PARTNERS = ("cautious", "random", "cautious", "cautious", "random")
_MANY = Settings().concurrency


@dataclass(frozen=True)
class Forfeit:
    """A fault of the bot's. `view` is what it was given, and `names` are by seat."""

    cause: Cause
    view: View | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Drill:
    """A block to play, with so many of its games open `at_once`."""

    rules: Rules
    deals: range
    rotation: int = 0
    at_once: int = _MANY


@dataclass(frozen=True)
class Block:
    """A block of games, with the bot's activity in them and the first of its faults."""

    rules: Rules
    games: tuple[GameRecord, ...]
    activity: Activity
    forfeit: Forfeit | None

    def views(self) -> Iterator[View]:
        """Each position in which the bot made a legal move."""
        for record in self.games:
            replay, seat = Replay(self.rules, record.transcript), record.seats.index(0)
            for move in replay:
                if move is not None and replay.game.round.turn == seat:
                    yield replay.game.round.view(seat)


class Practice:
    """Starts `bot` beside its partners. It can play unless there is a `refusal`."""

    def __init__(self, bot: Snapshot, limits: Limits, workers: Workers) -> None:
        self.blocks: list[Block] = []
        self._bot, self._limits, self._workers = bot, limits, workers
        self._partners = {name: built_in(name) for name in _PARTNERS}
        failed = admit({_STAND_IN: bot, **self._partners}, limits, workers)
        self.refusal = failed[0] if failed and failed[0].bot == _STAND_IN else None
        if failed and not self.refusal:
            raise Failure(f"The built-in bot {failed[0].bot} {failed[0].reason}")

    def play(self, *orders: Drill) -> list[Block]:
        """All at once, since turns that travel together cost far less."""
        futures = [self._workers.play(self._unit(order)) for order in orders]
        blocks = [
            self._block(order.rules, future.result())
            for order, future in zip(orders, futures, strict=True)
        ]
        self.blocks += blocks
        return blocks

    def _unit(self, order: Drill) -> Unit:
        rules = order.rules
        entrants = [Entrant(_STAND_IN, self._bot.digest)] + [
            Entrant(f"{name}#{number}", self._partners[name].digest)
            for number, name in enumerate(_partners(rules))
        ]
        settings = Settings(rules=rules, limits=self._limits, concurrency=order.at_once)
        # No process is dealt from one seed twice, so a seed for each table keeps them warm.
        seed = f"sparring {rules.edition} {rules.players}"
        return Unit(seed, settings, tuple(entrants), 0, order.rotation % rules.players, order.deals)

    def _block(self, rules: Rules, result: UnitResult) -> Block:
        forfeit = _first_forfeit(rules, result.games, [self._bot.name, *_partners(rules)])
        for gone in () if forfeit else result.withdrawals:
            if gone.bot != _STAND_IN:
                raise Failure(f"The built-in bot {gone.bot.partition('#')[0]} {gone.reason}")
            forfeit = Forfeit(Cause(quoted(FaultKind.CRASH, str(gone.reason)), gone.output))
        return Block(rules, result.games, result.activities[0], forfeit)


def _partners(rules: Rules) -> list[str]:
    return sorted(_PARTNERS[: rules.players - 1])


def _first_forfeit(rules: Rules, games: tuple[GameRecord, ...], names: list[str]) -> Forfeit | None:
    for record in games:
        for fault in record.faults:
            if record.seats[fault.seat] == 0:
                view = Replay(rules, record.transcript).view_at(fault.move)
                seated = tuple(names[bot] for bot in record.seats)
                return Forfeit(fault.cause, view, seated)
    return None


def _may_play(view: View, card: Card) -> bool:
    """Moves are in order of card, and a hand holds two."""
    first, last = view.legal_moves[0], view.legal_moves[-1]
    return first.keep is None and card in (first.card, last.card)


def _all_protected(view: View) -> bool:
    return all(each.out or each.protected for each in view.players if each.seat != view.seat)


RARE: dict[str, Callable[[View], bool]] = {
    "a forced Countess": lambda view: (
        _may_play(view, Card.COUNTESS) and (Card.KING in view.hand or Card.PRINCE in view.hand)
    ),
    "a Guard with every opponent protected": lambda view: (
        _may_play(view, Card.GUARD) and _all_protected(view)
    ),
    "a Prince with every opponent protected": lambda view: (
        _may_play(view, Card.PRINCE) and _all_protected(view)
    ),
    "a Prince on an empty pile": lambda view: _may_play(view, Card.PRINCE) and not view.deck_size,
    "a Prince beside the Princess": lambda view: (
        _may_play(view, Card.PRINCE) and Card.PRINCESS in view.hand
    ),
    "an opponent who is out": lambda view: any(each.out for each in view.players),
    "a Chancellor's second decision": lambda view: view.legal_moves[0].keep is not None,
    "a Chancellor on a short pile": lambda view: (
        _may_play(view, Card.CHANCELLOR) and view.deck_size < 2
    ),
}


def count_rare(views: Iterable[View]) -> dict[str, int]:
    counts = dict.fromkeys(RARE, 0)
    for view in views:
        for name, holds in RARE.items():
            counts[name] += holds(view)
    return counts
