"""resource: cap of 96MB of memory (--memory allows more)"""

import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        self.hoard = b"x" * (100 << 20)
        time.sleep(60)
        return view.legal_moves[0]
