"""Takes a move apart into its choices, and sets each against what the bot could have done."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from arena.replay.references import JudgedTurn, card_kept
from arena_sdk.opponents import Reading, read_opponents
from arena_sdk.rules import Card, Move, View, events


class Aspect(Enum):
    CARD = auto()
    OWN_PRINCE = auto()
    TARGET = auto()
    GUESS = auto()
    KEEP = auto()


class Advice(NamedTuple):
    plays: str
    better: str


_COMMONEST = "guess the card with the most copies unseen"
_BY_ODDS = "by the odds of read_opponents(view)"
_UNREAD = Advice(
    "Guesses without regard to what the opponent has played",
    f"guess the likeliest card, {_BY_ODDS}",
)
_REPEATS = Advice("Repeats a guess that has just missed", "guess another card")
_TOO_LOW = Advice(
    "Guesses a low card when the opponent's play points to a higher one",
    "guess the higher card, which the opponent would have kept",
)
_TOO_HIGH = Advice(
    "Guesses a high card when the opponent's play points to a lower one",
    "guess the card that best explains what the opponent chose to play",
)


@dataclass(frozen=True, eq=False, slots=True)
class JudgedMove:
    """The bot's answer to one question, against one `other` answer.

    `cost` is the share of the round that `other` would have gained, and is negative if the bot
    chose well. So a habit's total is what mending it every time would gain.
    """

    turn: JudgedTurn
    question: Aspect
    move: Move
    other: Move
    cost: float
    kept: Card
    when: tuple[str, ...]
    """The circumstances, each in words that can end a habit's name."""
    advice: Advice | None
    """For a target or a guess: the rule that leads to `other`."""


def choices_in(turn: JudgedTurn, move: Move) -> Iterator[JudgedMove]:
    view = turn.view
    reading, kept = read_opponents(view), card_kept(view, move)
    when = _circumstances(view, reading.shown is kept)

    def best(fits: Callable[[Move], bool]) -> Move:
        moves = filter(fits, view.legal_moves)
        return max(moves, key=lambda each: (turn.would_play(each), turn.worth(each)))

    def choice(question: Aspect, own: Move, other: Move, why: Advice | None = None) -> JudgedMove:
        # A move that seems to beat par owes that to rounding, or to a flaw of the reference's.
        cost = min(turn.worth(other), turn.par) - min(turn.worth(own), turn.par)
        return JudgedMove(turn, question, move, other, cost, kept, when, why)

    # Each question is judged as if the later ones were answered well, so no cost is counted twice.
    if move.keep:
        own = best(lambda each: each.keep is kept)
        for other in {
            each.keep: each for each in sorted(view.legal_moves, key=turn.worth)
        }.values():
            if other.keep is not kept:
                yield choice(Aspect.KEEP, own, other)
        return
    if any(each.card is not move.card for each in view.legal_moves):
        own = best(lambda each: each.card is move.card)
        yield choice(Aspect.CARD, own, best(lambda each: each.card is not move.card))

    targets = {each.target for each in view.legal_moves if each.card is move.card}
    in_order = [(view.seat + step) % view.rules.players for step in range(1, view.rules.players)]
    aimed = {seat: best(_aims(move.card, seat)) for seat in in_order if seat in targets}
    if move.card is Card.PRINCE and aimed:
        itself, away = Move(Card.PRINCE, view.seat), max(aimed.values(), key=turn.worth)
        own, other = (itself, away) if move == itself else (away, itself)
        yield choice(Aspect.OWN_PRINCE, own, other)
    if move.target is None or move.target == view.seat:
        return
    own = aimed[move.target]
    if len(aimed) > 1:
        for (passed, whom), merits in _ways_to_aim(view, reading, in_order).items():
            seat = max(aimed, key=merits.__getitem__)
            if merits[seat] > merits[move.target]:
                advice = Advice(f"Aims the {move.card} {passed}", f"aim it at {whom}")
                yield choice(Aspect.TARGET, own, aimed[seat], advice)
    if move.guess is None:
        return
    odds = reading.rivals[move.target]
    likeliest = max(odds, key=lambda card: (card is not Card.GUARD, odds[card], card))
    likelier = likeliest is not Card.GUARD and odds[likeliest] > odds.get(move.guess, 0) + 1e-6
    if likelier and _slip(view, move, likeliest) in (None, _REPEATS):
        yield choice(Aspect.GUESS, move, move._replace(guess=likeliest), _UNREAD)
    elif own.guess and not turn.would_play(move):
        misread = _TOO_LOW if move.guess < own.guess else _TOO_HIGH
        guess = choice(Aspect.GUESS, move, own, _slip(view, move, own.guess) or misread)
        if guess.cost > 0:
            yield guess


def _aims(card: Card, seat: int) -> Callable[[Move], bool]:
    return lambda move: move.card is card and move.target == seat


def _circumstances(view: View, shown: bool) -> tuple[str, ...]:
    rivals = [each for each in view.players if each.seat != view.seat and not each.out]
    several = view.rules.players > 2
    one, every = ("an opponent", "every opponent") if several else ("the opponent",) * 2
    protected, pile = all(each.protected for each in rivals), view.deck_size
    holds = {
        "": True,
        f", when {every} is protected": protected,
        f", when {one} is not protected": not protected,
        f", when it has seen {one}'s card": any(each.known_card for each in rivals),
        f", when {one} has seen the card that it keeps": shown,
        ", on its last turn": pile <= len(rivals),
        ", with 2 to 5 cards in the pile": 2 <= pile <= 5,
        ", with 6 or more cards in the pile": pile >= 6,
        ", with one opponent left": several and len(rivals) == 1,
        ", with several opponents left": len(rivals) > 1,
    }
    return tuple(words for words, true in holds.items() if true)


def _ways_to_aim(
    view: View, reading: Reading, in_order: list[int]
) -> dict[tuple[str, str], Mapping[int, float]]:
    """Rules that an author could follow. Each gives every opponent's merit as a target."""
    odds = {seat: reading.rivals[seat] for seat in in_order if seat in reading.rivals}
    seen = {seat: float(bool(view.players[seat].known_card)) for seat in odds}
    strength = {seat: round(sum(c * p for c, p in odds[seat].items()), 6) for seat in odds}
    likeliest = {
        seat: round(max(p * (card is not Card.GUARD) for card, p in odds[seat].items()), 6)
        for seat in odds
    }
    wait = {seat: in_order.index(seat) for seat in odds}
    watcher = _watcher(view) if reading.shown else None
    watched = {seat: seat == watcher for seat in odds}
    tokens = {seat: view.players[seat].tokens for seat in odds}

    def least(merits: Mapping[int, float]) -> dict[int, float]:
        return {seat: -merit for seat, merit in merits.items()}

    return {
        ("at an unknown card when it has seen another", "the card that it has seen"): seen,
        ("at a card that it has seen", "a card that it has not seen"): least(seen),
        ("at an opponent who is hard to guess", f"the one who is easiest, {_BY_ODDS}"): likeliest,
        ("at an opponent who may well hold a low card", f"the highest card, {_BY_ODDS}"): strength,
        ("at an opponent who may well hold a high card", f"the lowest card, {_BY_ODDS}"): least(
            strength
        ),
        ("at an opponent who is behind on tokens", "the leader"): tokens,
        ("away from the opponent who has seen its card", "that opponent"): watched,
        ("at an opponent who plays late", "the next to play"): least(wait),
        ("at an opponent who plays soon", "the last to play"): wait,
    }


def _watcher(view: View) -> int | None:
    """The latest opponent to see the viewer's card."""
    for event in reversed(view.events):
        if isinstance(event, events.Saw | events.Compared | events.Swapped):
            if event.target == view.seat:
                return event.seat
            if event.seat == view.seat and not isinstance(event, events.Saw):
                return event.target
    return None


def _slip(view: View, move: Move, other: Card) -> Advice | None:
    """Why `other` was the better guess, if seeing that takes no reading of the opponent."""
    assert move.guess and move.target is not None
    guess, known = move.guess, view.players[move.target].known_card
    if known is other:
        return Advice(
            "Guesses another card when it has seen the opponent's", "guess the card that it saw"
        )
    if not known and guess not in view.unseen:
        return Advice("Guesses a card of which it can see every copy", _COMMONEST)
    if view.unseen.get(guess, 0) < view.unseen.get(other, 0):
        return Advice("Guesses a card with fewer copies unseen than another", _COMMONEST)
    lately = [each for each in view.events if isinstance(each, events.Played)]
    lately = lately[-sum(not player.out for player in view.players) :]
    if any(each.target == move.target and each.guess is guess for each in lately):
        return _REPEATS
    return None
