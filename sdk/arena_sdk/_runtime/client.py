"""`run`: find the referee, and play."""

import inspect
import os
import shlex
import sys
from collections.abc import Callable

from arena_sdk._runtime import parameters
from arena_sdk.bot import Bot

TOKEN_PREFIX = "arena_"

instead_of_playing: Callable[[type[Bot]], None] | None = None
"""Set by the loader while it runs a bot's file, to choose when and how its bot plays."""


def run(bot_class: type[Bot]) -> None:
    """Play `bot_class` in every game that the arena gives it, and return when there are no more.

    With ARENA_SERVER and ARENA_TOKEN set, play on that server's ladder until stopped.

    >>> class First(Bot):
    ...     def play(self, view):
    ...         return view.legal_moves[0]
    >>> if __name__ == "__main__":
    ...     run(First)
    """
    check_class(bot_class)
    if instead_of_playing is not None:
        instead_of_playing(bot_class)
    else:
        play(bot_class)


def check_class(bot_class: object) -> None:
    """Exit with advice unless `bot_class` can play."""
    if isinstance(bot_class, Bot):
        sys.exit(f"run() takes the class, not an instance: write run({type(bot_class).__name__})")
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        sys.exit(f"run() takes a class that extends arena_sdk.Bot, not {bot_class!r}")
    if inspect.isabstract(bot_class):
        sys.exit(f"{bot_class.__name__} cannot play: give it a method play(self, view)")
    if not isinstance(bot_class.concurrency, int) or bot_class.concurrency < 1:
        sys.exit(f"{bot_class.__name__}.concurrency must be a whole number, 1 or more")


def play(bot_class: type[Bot]) -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Imported late, so that a program that only uses the rules never loads gRPC.
    from arena_sdk._runtime import connection

    address, token = os.environ.get("ARENA_ADDRESS"), os.environ.get("ARENA_TOKEN", "")
    # A competition's token is not sent in plain text, whichever variable names its server.
    server = os.environ.get("ARENA_SERVER")
    if address:
        server = address if TOKEN_PREFIX in token else None
    if server:
        connection.play_remote(bot_class, server.strip())
    elif address and token:
        parameters.apply(bot_class)
        connection.play_launched(bot_class, address, token)
    else:
        file = shlex.quote(sys.argv[0] or "bot.py")
        print(
            "This is a Love Letter bot, and the arena starts it. To see how it does, run:\n\n"
            f"    arena tournament run {file} random greedy\n",
            file=sys.stderr,
        )
        sys.exit(2)
