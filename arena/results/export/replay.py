"""Plays one exported game again, from the decks that the seed gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.model.games import FaultKind
from arena.results.documents import Document
from arena.results.export.differences import Difference, require, shown
from arena.results.export.write import CARD_NAMES, move_fields, round_ending
from arena_sdk.rules import Card, IllegalMove, Move, Round, Rules
from arena_sdk.rules.game import Game

_CARDS = {name: card for card, name in CARD_NAMES.items()}


class Forfeit(NamedTuple):
    seat: int
    kind: FaultKind
    move: int


def replay(
    rules: Rules, decks: Iterator[Sequence[Card]], rounds: object
) -> tuple[Game, list[Forfeit]]:
    """The finished game. Raises `Difference`, in words that follow the game's number."""
    game, forfeits = Game(rules, decks), list[Forfeit]()
    if not isinstance(rounds, list):
        raise Difference("it has no list of rounds.")
    for number, record in enumerate(rounds, 1):
        where = f"round {number}"
        if game.over:
            raise Difference(f"{where} comes after the game's end.")
        if not isinstance(record, dict) or not isinstance(record.get("moves"), list):
            raise Difference(f"{where} has no list of moves.")
        deck = [CARD_NAMES[card] for card in game.decks[-1]]
        require(f"{where}: deck", record.get("deck"), deck)
        require(f"{where}: starter", record.get("starter"), game.starter)
        current = game.round
        for count, move in enumerate(record["moves"], 1):
            try:
                _make(game, current, move, forfeits)
            except (Difference, IllegalMove) as error:
                raise Difference(f"{where}, move {count}: {str(error).rstrip('.')}.") from None
        if not current.over:
            raise Difference(f"{where} stops before its end.")
        ending = round_ending(current)
        for key, expected in ending.items():
            require(f"{where}: {key}", record.get(key), expected)
        for key in sorted(record.keys() - {"deck", "starter", "moves", *ending}):
            raise Difference(f"{where}: {shown(key)} should not be there.")
    if not game.over:
        raise Difference("it stops before anybody has won.")
    return game, forfeits


def _make(game: Game, current: Round, written: Any, forfeits: list[Forfeit]) -> None:
    if current.over:
        raise Difference("the round had ended.")
    expected: Document = {"seat": current.turn}
    try:
        kind = FaultKind(written["forfeit"]) if "forfeit" in written else None
        decisions = [] if kind else _decisions(written)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Difference(f"{shown(written)} is not a move.") from None
    require("seat", written.get("seat"), current.turn)
    if kind:
        expected["forfeit"] = kind.value
        forfeits.append(Forfeit(current.turn, kind, len(game.choices) + 1))
        game.forfeit()
    for move in decisions:
        if move not in current.legal_moves:
            current.play(move)  # which raises, naming the rule
        game.choose(current.legal_moves.index(move))
        expected |= move_fields(move)
    require("move", written, expected)


def _decisions(written: Document) -> list[Move]:
    card, target = _CARDS[written["card"]], written.get("target")
    if target is not None and (type(target) is not int or not 0 <= target < 100):
        raise ValueError
    first = Move(card, target, _CARDS[written["guess"]] if "guess" in written else None)
    if "keep" not in written:
        return [first]
    bottom = [_CARDS[name] for name in written["bottom"][:3]]
    return [first, Move(card, keep=_CARDS[written["keep"]], bottom=bottom)]
