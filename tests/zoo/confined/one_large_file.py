"""resource: cap of 64MB for one file"""

from pathlib import Path

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        with Path("/tmp/large").open("wb") as file:
            file.truncate(65 << 20)
        return view.legal_moves[0]
