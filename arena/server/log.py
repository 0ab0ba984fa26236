"""The server's log: a line an event on standard error, with no token in it."""

from __future__ import annotations

import contextlib
import logging
import re
import sys
import time
from collections.abc import Iterator

from arena.text import printable
from arena_sdk._wire.channels import TOKEN_PREFIX

# We log none, but an entrant may paste one as a bot's name, and a library may quote a request.
_TOKEN = re.compile(TOKEN_PREFIX + "[0-9a-f]{16,}")


class _Formatter(logging.Formatter):
    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))

    def format(self, record: logging.LogRecord) -> str:
        text = _TOKEN.sub("[a token]", printable(super().format(record)))
        return text.replace("\n", "\n    ")


@contextlib.contextmanager
def journal() -> Iterator[None]:
    """Our own events, and the warnings of the libraries."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger("arena.server").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
