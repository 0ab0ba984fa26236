"""Counts cards: weighs each move by the odds of what its target holds."""

from arena_sdk import Bot, Card, Move, View, run

# What things are worth, where putting an opponent out is 1.
PROTECTION = 0.25
A_LOOK = 0.1
SHOWING_MY_CARD = -0.3


def odds(view: View, seat: int) -> dict[Card, float]:
    """The chance that `seat` holds each card."""
    known = view.players[seat].known_card
    if known is not None:
        return {known: 1.0}
    total = sum(view.unseen.values())
    return {card: count / total for card, count in view.unseen.items()}


def holding(card: Card, view: View) -> float:
    """What `card` is worth in hand. Strength counts for more as the showdown nears."""
    weight = 1 / (1 + view.deck_size / 2)
    return (
        weight * sum(n for other, n in view.unseen.items() if other < card) / (view.deck_size + 2)
    )


def worth(move: Move, view: View) -> float:
    if move.keep is not None:
        return holding(move.keep, view)
    kept = view.hand[1] if move.card is view.hand[0] else view.hand[0]
    if move.card is Card.PRINCESS:
        return -10
    if move.target is None:
        return holding(kept, view) + (PROTECTION if move.card is Card.HANDMAID else 0)
    if move.target == view.seat:
        return -10 if kept is Card.PRINCESS else 0

    theirs = odds(view, move.target)
    match move.card:
        case Card.GUARD:
            gain = sum(p for card, p in theirs.items() if card is move.guess)
        case Card.BARON:
            gain = sum(p * ((kept > card) - (kept < card)) for card, p in theirs.items())
        case Card.PRINCE:
            gain = theirs.get(Card.PRINCESS, 0)
        case Card.KING:
            return SHOWING_MY_CARD + sum(p * holding(card, view) for card, p in theirs.items())
        case _:
            gain = A_LOOK * (3 if kept in (Card.GUARD, Card.BARON) else 1)
    return gain + holding(kept, view)


class Counting(Bot):
    def play(self, view: View) -> Move:
        # Between equal guesses, name the higher card: players keep those.
        return max(view.legal_moves, key=lambda move: (worth(move, view), move.guess or 0))


if __name__ == "__main__":
    run(Counting)
