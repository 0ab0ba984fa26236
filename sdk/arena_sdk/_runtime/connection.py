"""Connects a bot to the arena that launched it, or to a hosted ladder, again if that drops."""

import os
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Protocol

import grpc

from arena_sdk._runtime.stream import Stream, print_notice
from arena_sdk._wire import channels
from arena_sdk.bot import Bot

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60.0
_STEADY_SECONDS = 30
_CLOSING_SECONDS = 1
_REFUSALS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
)


class Playing(Protocol):
    """What plays one stream, as `Stream` does."""

    welcomed: bool
    dismissed: bool

    def play(self, channel: grpc.Channel) -> None: ...


def play_remote(bot_class: type[Bot], server: str) -> None:
    name, version = _identity(bot_class)
    stay_connected(server, name, lambda token: Stream(bot_class, token, name, version))


def stay_connected(server: str, name: str, new_stream: Callable[[str], Playing]) -> None:
    """Play until Ctrl-C, or until the server turns the bot away. `new_stream` takes the token."""
    waits = pauses()
    try:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, _interrupt)
        while True:
            began = time.monotonic()
            trouble = _visit(server, name, new_stream)
            if time.monotonic() - began > _STEADY_SECONDS:
                waits = pauses()
            pause = next(waits)
            print_notice(f"{trouble}. Trying again in {pause:.1f}s.")
            time.sleep(pause)
    except KeyboardInterrupt:
        sys.exit(130)


def _interrupt(*_: object) -> None:
    """A second KeyboardInterrupt, while the channel closes, would leave gRPC waiting for ever."""
    closed_by = time.monotonic() + _CLOSING_SECONDS

    def again(*_: object) -> None:
        if time.monotonic() > closed_by:  # the bot's own code has swallowed the first
            os._exit(130)

    signal.signal(signal.SIGINT, again)
    raise KeyboardInterrupt


def pauses() -> Iterator[float]:
    """They double, and are spread so that a restarted server's bots do not all return at once."""
    rng, pause = random.Random(), _FIRST_PAUSE
    while True:
        yield pause * rng.uniform(0.5, 1)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _visit(server: str, name: str, new_stream: Callable[[str], Playing]) -> str:
    """Play on one stream, and return why it ended. Exits if another would fare no better."""
    try:
        token, channel = channels.own_token(), channels.open_channel(server)
    except ValueError as error:
        print_notice(str(error))
        sys.exit(2)
    stream, trouble = new_stream(token), f"{server} ended the stream"
    try:
        with channel:
            stream.play(channel)
    except grpc.RpcError as error:
        details = (error.details() or "").rstrip(".")
        if error.code() in _REFUSALS:
            sys.exit(f"{server} refused {name}: {details}.")
        if stream.welcomed:
            trouble = f"Lost the connection to {server}"
        elif error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED:
            trouble = details
        else:
            trouble = f"Cannot reach {server}: {channels.why_unreachable(server, details)}"
    if stream.dismissed:
        sys.exit(1)
    return trouble


def _identity(bot_class: type[Bot]) -> tuple[str, str]:
    """Unless they are declared, the name is the file's and the version is a hash of its code."""
    file = Path(getattr(sys.modules["__main__"], "__file__", bot_class.__name__)).absolute()
    name, sources = file.stem, [file]
    if file.name == "bot.py":
        name, sources = file.parent.name, sorted(file.parent.glob("*.py"))
    code = sha256(b"\0".join(source.read_bytes() for source in sources if source.is_file()))
    name = os.environ.get("ARENA_BOT_NAME") or name
    version = os.environ.get("ARENA_BOT_VERSION") or code.hexdigest()
    return name.encode(errors="replace").decode(), version.encode(errors="replace").decode()


def play_launched(bot_class: type[Bot], address: str, token: str) -> None:
    """Play for the arena that started this process."""
    with channels.local_channel(address) as channel:
        try:
            Stream(bot_class, token).play(channel)
        except grpc.RpcError as error:
            sys.exit(f"The stream to the referee at {address} ended: {error.details()}")
