"""plays: a\\x00b\\xff\\x1b[2J"""

import os

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        os.write(1, b"a\0b\xff\x1b[2J\n")
        return view.legal_moves[0]
