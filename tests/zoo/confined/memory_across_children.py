"""resource: cap of 96MB of memory (--memory allows more)"""

import subprocess
import sys
import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        child = "import time; hoard = b'x' * (35 << 20); time.sleep(60)"
        for _ in range(3):
            subprocess.Popen([sys.executable, "-S", "-c", child], start_new_session=True)
        time.sleep(60)
        return view.legal_moves[0]
