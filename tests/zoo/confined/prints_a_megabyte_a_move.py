"""plays: left out"""

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        print("x" * (1 << 20))
        return view.legal_moves[0]
