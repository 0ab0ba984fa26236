"""timeout: still silent after"""

import contextlib
import time

from arena_sdk import Bot


class Beast(Bot):
    def play(self, view):
        while True:
            with contextlib.suppress(BaseException):
                time.sleep(60)
