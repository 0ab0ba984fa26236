"""Follows rules of thumb: take a sure kill, avoid a sure loss, and otherwise keep the high card."""

from arena_sdk import Bot, Card, Move, View, run

SURE_KILL = 100
BAD_IDEA = -50
SURE_LOSS = -100


def score(move: Move, view: View) -> int:
    if move.keep is not None:
        return move.keep
    kept = view.hand[1] if move.card is view.hand[0] else view.hand[0]
    if move.card is Card.PRINCESS:
        return SURE_LOSS
    if move.target is None:
        return kept
    if move.target == view.seat:
        return SURE_LOSS if kept is Card.PRINCESS else BAD_IDEA

    theirs = view.players[move.target].known_card
    if move.card is Card.GUARD and move.guess is theirs:
        return SURE_KILL
    if move.card is Card.PRINCE and theirs is Card.PRINCESS:
        return SURE_KILL
    if move.card is Card.BARON and theirs is not None:
        return SURE_KILL if kept > theirs else BAD_IDEA
    if move.card is Card.BARON and kept < Card.PRINCE:
        return BAD_IDEA
    if move.card is Card.KING:
        return BAD_IDEA
    return kept


class Greedy(Bot):
    def play(self, view: View) -> Move:
        scores = {move: score(move, view) for move in view.legal_moves}
        best = max(scores.values())
        return self.rng.choice([move for move in scores if scores[move] == best])


if __name__ == "__main__":
    run(Greedy)
