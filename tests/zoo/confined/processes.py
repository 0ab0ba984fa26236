"""resource: cap of 128 processes and threads"""

import os

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        for _ in range(130):
            os.posix_spawnp("sleep", ["sleep", "60"], {})
        return view.legal_moves[0]
