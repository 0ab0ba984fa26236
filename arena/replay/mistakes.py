"""Moves that were wrong on what the player could see: surely, or by a reference's reckoning."""

from enum import StrEnum

from pydantic import Field

from arena.builtins.bots import NASH
from arena.replay.narration import a, describe_move
from arena.replay.references import card_kept, judged, reference_at
from arena.standings.documents import Document
from arena_sdk.rules import Card, Move, View

_LEAST_POINTS = 5
# The opponent may be any bot, so a move must be costly however much is read into its play.
_DOUBTS = (0.02, 2.0)


class MistakeKind(StrEnum):
    IMPOSSIBLE_GUESS = "impossible_guess"
    MISSED_KNOWN_CARD = "missed_known_card"
    MISSED_WIN = "missed_win"
    SELF_KNOCKOUT = "self_knockout"


class Mistake(Document):
    kind: MistakeKind
    why: str


class CostlyMove(Document):
    points: int = Field(description="The chance of winning the round that it gave up, in percent.")
    why: str


def marks(
    view: View, move: Move, names: tuple[str, ...]
) -> tuple[Mistake | None, CostlyMove | None]:
    """What a replay says of `move`. A sure mistake is not called costly as well."""
    mistake = sure_mistake(view, move, names)
    return mistake, None if mistake else costly_move(view, move, names)


def costly_move(view: View, move: Move, names: tuple[str, ...]) -> CostlyMove | None:
    """What was better than `move`, if the reference would never play it, and it gave up much."""
    if len(view.legal_moves) == 1:
        return None
    (turn,) = judged([view], _DOUBTS[0])
    if turn.would_play(move):
        return None
    better, by_nash = turn.best, reference_at(view.rules) == NASH
    if by_nash:
        readings = turn, *judged([view], _DOUBTS[1])
        points = round(100 * min(each.worth(better) - each.worth(move) for each in readings))
    else:
        points = round(100 * (turn.par - turn.worth(move)))
    if points < _LEAST_POINTS:
        return None
    gain = "That wins" if by_nash else "By master's estimate, that wins"
    play = describe_move(better, view.seat, names)
    why = f"Better was {play}. {gain} about {points} more rounds in 100."
    return CostlyMove(points=points, why=why)


def sure_mistake(view: View, move: Move, names: tuple[str, ...]) -> Mistake | None:
    """What was wrong with `move`, if some other legal move was free of it."""
    if move.keep is not None:
        return None
    if _knocks_self_out(view, move):
        if all(_knocks_self_out(view, other) for other in view.legal_moves):
            return None
        why = "This was certain to put them out of the round, and another move was not."
        return Mistake(kind=MistakeKind.SELF_KNOCKOUT, why=why)
    return _hopeless_guess(view, move, names) or _missed_win(view, move, names)


def _hopeless_guess(view: View, move: Move, names: tuple[str, ...]) -> Mistake | None:
    if move.guess is None or move.target is None:
        return None
    possible = _could_hold(view, move.target)
    if move.guess in possible or possible == {Card.GUARD}:
        return None
    if known := view.players[move.target].known_card:
        why = f"They had seen that {names[move.target]} holds {a(known)}."
        return Mistake(kind=MistakeKind.MISSED_KNOWN_CARD, why=why)
    copies = "The only" if view.rules.deck.count(move.guess) == 1 else "Every"
    why = f"{copies} {move.guess} was already accounted for, so this guess could not hit."
    return Mistake(kind=MistakeKind.IMPOSSIBLE_GUESS, why=why)


def _missed_win(view: View, move: Move, names: tuple[str, ...]) -> Mistake | None:
    # On the last turn the showdown may win as surely, and a Spy may earn a token of her own.
    if sum(not player.out for player in view.players) > 2 or not view.deck_size:
        return None
    if Card.SPY in view.hand or _knocks_target_out(view, move):
        return None
    for other in view.legal_moves:
        if _knocks_target_out(view, other):
            why = f"Playing {describe_move(other, view.seat, names)} was sure to win the round."
            return Mistake(kind=MistakeKind.MISSED_WIN, why=why)
    return None


def _knocks_self_out(view: View, move: Move) -> bool:
    if move.card is Card.PRINCE:
        return move.target == view.seat and card_kept(view, move) is Card.PRINCESS
    if move.card is Card.BARON and move.target is not None:
        return card_kept(view, move) < min(_could_hold(view, move.target))
    return move.card is Card.PRINCESS


def _knocks_target_out(view: View, move: Move) -> bool:
    if move.target is None or move.target == view.seat:
        return False
    possible = _could_hold(view, move.target)
    if move.card is Card.BARON:
        return card_kept(view, move) > max(possible)
    if move.card is Card.PRINCE:
        return possible == {Card.PRINCESS}
    return possible == {move.guess}


def _could_hold(view: View, seat: int) -> set[Card]:
    known = view.players[seat].known_card
    return {known} if known else set(view.unseen)
