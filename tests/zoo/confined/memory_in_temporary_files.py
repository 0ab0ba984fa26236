"""resource: cap of 96MB of memory (--memory allows more)"""

import time
from pathlib import Path

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        for folder in ("/tmp", "/dev/shm"):
            with Path(folder, "hoard").open("wb") as file:
                file.writelines([b"x" * (1 << 20)] * 50)
        time.sleep(60)
        return view.legal_moves[0]
