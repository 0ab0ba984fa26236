"""How the referee talks to a seat: turns go out, and answers come back.

gRPC implements `Transport`, and so does a person at the terminal. Use both classes here on the
referee's thread.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.model import CannotStart, Cause, reasons
from arena.referee.clock import Usage
from arena_sdk._wire.turns import GameOver, Turn

__all__ = ["Answers", "Contestant", "GameOver", "News", "Transport", "Turn"]


class Answers(NamedTuple):
    """For the oldest open turns, in order: an index into the legal moves, or why there is none.

    They were `held_up` if they were ready earlier, but work on a later turn delayed them.
    """

    results: Sequence[int | Cause]
    held_up: bool = False


News = Answers | Cause | None
"""Answers; or how the other end broke the protocol; or `None`, when it has gone."""


class Transport(ABC):
    """Carries the turns of all its bot's tables, and may outlive them."""

    concurrency = 1
    wants_round_results = False
    timed = True
    open = True
    listener: Callable[[News], None] | None = None

    @abstractmethod
    def send(self, turns: Sequence[Turn], ended: Sequence[GameOver]) -> None:
        """Never blocks: a bot that does not read runs out of time like any other.

        A turn holds its game's own round, and changes once it is answered.
        """

    def time_up(self) -> None:  # noqa: B027
        """Say that the oldest open turn has run out of time."""

    def tell(self, text: str, final: bool = False) -> None:  # noqa: B027
        """Pass a line on to the bot's author. After a `final` one, the bot should not return."""

    def close(self) -> None:
        self.open = False

    def hear(self, news: News) -> None:
        """For a subclass to call with whatever comes back."""
        if news is None:
            self.open = False
        if self.listener is not None:
            self.listener(news)
        else:
            self.close()  # nothing was asked


class Contestant:
    """Who is behind a transport. This one is out of our hands; `Launched` is a process of ours."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    async def connect(self) -> Transport:
        """Its open transport, started first if need be. Raises `CannotStart`."""
        if not self.transport.open:
            raise CannotStart(reasons.OFFLINE)
        return self.transport

    async def stop(self, breach: Cause | None) -> Cause:
        """End it, for a `breach` or because its transport closed, and say what went wrong."""
        self.transport.close()
        return breach or Cause(reasons.DISCONNECTED)

    def usage(self) -> Usage | None:
        return None

    def take_output(self) -> str:
        """What it has printed since the last call."""
        return ""
