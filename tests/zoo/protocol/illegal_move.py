"""illegal: played the Spy while holding"""

from arena_sdk import Bot, Card, Move


class Beast(Bot):
    def play(self, view):
        return Move(Card.SPY)
