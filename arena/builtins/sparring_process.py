"""Answers each pickled question on its input with a built-in's move, until that input closes."""

import contextlib
import os
import pickle
import sys
from importlib import import_module

from arena_sdk.bot import seated

# The ladder's games go first. Any lower, and a person would wait long on a busy machine.
_NICENESS = 10


def main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            module, name, view, seed = pickle.load(sys.stdin.buffer)
            # No built-in remembers anything between moves, so each move can have a new instance.
            bot = seated(getattr(import_module(module), name.title()), seed)
            pickle.dump(view.legal_moves.index(bot.play(view)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
