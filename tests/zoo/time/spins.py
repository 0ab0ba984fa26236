"""timeout: was interrupted at bot.py line"""

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        while True:
            pass
