"""resource: cap of 96MB of memory (--memory allows more)"""

import mmap
import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        hoard = mmap.mmap(-1, 100 << 20)
        for _ in range(100):
            hoard.write(b"x" * (1 << 20))
            hoard.madvise(mmap.MADV_DONTNEED)
        time.sleep(60)
        return view.legal_moves[0]
