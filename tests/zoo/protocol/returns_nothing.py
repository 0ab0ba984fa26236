"""illegal: gave None, which is not a move"""

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        pass
