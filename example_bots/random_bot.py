"""Plays any legal move. The smallest bot there is, and the one to beat first."""

from arena_sdk import Bot, Move, View, run


class Random(Bot):
    def play(self, view: View) -> Move:
        return self.rng.choice(view.legal_moves)


if __name__ == "__main__":
    run(Random)
