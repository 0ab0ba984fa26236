"""The decisions in a tournament's export, as the bots saw them."""

import codecs
import io
import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from arena_sdk.rules import Card, GameResult, Move, Rules, View
from arena_sdk.rules.engine import Game

_FORMAT = 1
_CARDS = {card.name.lower(): card for card in Card}
_UNSOUND = (AttributeError, LookupError, RecursionError, StopIteration, TypeError, ValueError)


class Decision(NamedTuple):
    view: View
    move: Move
    outcome: GameResult


def read_export(path: str | PathLike[str], bot: str | None = None) -> Iterator[Decision]:
    """Each decision in a file from `arena tournament export`, or only those of `bot`.

    `outcome` is how the game ended for the seat that moved. A forfeit is no decision.
    """
    with Path(path).open("rb") as file:
        # Windows PowerShell's `>` writes UTF-16.
        wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace")
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        rules, bots = _header(path, next(lines, (1, ""))[1])
        if bot is not None and bot not in bots:
            raise ValueError(
                f"{path} has no bot {bot!r}; its bots are {', '.join(map(repr, bots))}"
            )
        for number, line in lines:
            try:
                decisions = _decisions(rules, json.loads(line), bot)
            except _UNSOUND:
                raise ValueError(
                    f"line {number:,} of {path} is not a whole, legal game; "
                    f"to see why, run: arena tournament verify {path}"
                ) from None
            yield from decisions


def _header(path: object, line: str) -> tuple[Rules, list[str]]:
    try:
        header = json.loads(line)
        if header["format"] <= _FORMAT:
            rules = Rules(*(header["rules"][key] for key in ("players", "edition", "tokens")))
            return rules, list(header["schedule"]["bots"])
    except _UNSOUND:
        raise ValueError(
            f"{path} is not a tournament's export; make one with: arena tournament export ID > FILE"
        ) from None
    raise ValueError(f"{path} is in format {header['format']}, from a newer arena; upgrade the SDK")


def _decisions(rules: Rules, written: dict[str, Any], bot: str | None) -> list[Decision]:
    wanted = [bot in (None, name) for name in written["seats"]]
    if not any(wanted):
        return []
    decks = [[_CARDS[name] for name in each["deck"]] for each in written["rounds"]]
    if any(tuple(sorted(deck)) != rules.deck for deck in decks):
        raise ValueError
    game, made = Game(rules, iter(decks), keep_rounds=False), []
    for entry in (entry for each in written["rounds"] for entry in each["moves"]):
        if game.over or entry["seat"] != game.round.turn:
            raise ValueError
        if "forfeit" in entry:
            game.forfeit()
            continue
        for move in _moves(entry):
            if wanted[game.round.turn]:
                made.append((game.round.view(game.round.turn), move))
            game.choose(game.round.legal_moves.index(move))
    if not game.over:
        raise ValueError
    outcomes = [game.result(seat) for seat in range(rules.players)]
    return [Decision(view, move, outcomes[view.seat]) for view, move in made]


def _moves(entry: dict[str, Any]) -> Iterator[Move]:
    """A Chancellor that draws is one entry, and two decisions."""
    card = _CARDS[entry["card"]]
    yield Move(card, entry.get("target"), _CARDS[entry["guess"]] if "guess" in entry else None)
    if "keep" in entry:
        yield Move(card, keep=_CARDS[entry["keep"]], bottom=[_CARDS[n] for n in entry["bottom"]])
