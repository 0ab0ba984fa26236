"""resource: cap of 64MB of temporary files"""

from pathlib import Path

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        for number in range(66):
            Path(f"/tmp/{number}").write_bytes(b"x" * (1 << 20))
        return view.legal_moves[0]
