"""Has a parameter, which the second release added. Never edit it: it must go on working."""

from arena_sdk import Bot, Move, View, run


class Tuned(Bot):
    care = 0.5

    def play(self, view: View) -> Move:
        if self.rng.random() < self.care:
            return min(view.legal_moves, key=lambda move: view.rules.value(move.card))
        return self.rng.choice(view.legal_moves)


if __name__ == "__main__":
    run(Tuned)
