"""timeout: still silent after"""

import os
import signal

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        os.kill(os.getpid(), signal.SIGSTOP)
