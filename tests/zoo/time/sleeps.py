"""timeout: was interrupted at bot.py line"""

import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        time.sleep(0.4)
        return view.legal_moves[0]
