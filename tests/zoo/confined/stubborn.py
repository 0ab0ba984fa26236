"""timeout: was still silent"""

import signal
import subprocess
import time

from arena_sdk import Bot

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR2])
# The child leaves our session and loses its parent, and ignores SIGTERM as we do.
subprocess.run(["sh", "-c", "trap '' TERM HUP; sleep 100 &"], start_new_session=True)


class Beast(Bot):
    def play(self, view):
        time.sleep(100)
