"""resource: cap of 128 processes and threads"""

import threading
import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        for _ in range(130):
            threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        return view.legal_moves[0]
