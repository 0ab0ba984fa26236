"""crash: SIGSEGV"""

import ctypes

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        ctypes.string_at(0)
