"""Plays at random, but never gives up its own Princess by choice."""

from arena_sdk import Bot, Card, Move, View, run


def gives_up_princess(move: Move, view: View) -> bool:
    if move.keep is not None:
        return Card.PRINCESS in move.bottom
    if move.card is Card.PRINCESS:
        return True
    discards_own_card = move.card is Card.PRINCE and move.target == view.seat
    return Card.PRINCESS in view.hand and (discards_own_card or move.card is Card.KING)


class Cautious(Bot):
    def play(self, view: View) -> Move:
        safe = [move for move in view.legal_moves if not gives_up_princess(move, view)]
        # With the Princess and the King, the King is the lesser evil.
        others = [move for move in view.legal_moves if move.card is not Card.PRINCESS]
        return self.rng.choice(safe or others)


if __name__ == "__main__":
    run(Cautious)
