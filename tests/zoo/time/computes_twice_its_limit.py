"""timeout: 200ms"""

import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        end = time.thread_time() + 0.4
        while time.thread_time() < end:
            pass
        return view.legal_moves[0]
