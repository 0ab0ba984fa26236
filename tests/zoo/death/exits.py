"""crash: exited with status 7"""

import sys

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        sys.exit(7)
