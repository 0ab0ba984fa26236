"""error: ValueError: \\x00\\x1b[2J\\udcff"""

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        raise ValueError("\0\x1b[2J\udcff")
