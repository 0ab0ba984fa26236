"""The referee's thread, and threads for work that would block it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="referee", daemon=True).start()
    return loop


def on_referee_thread(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run `work` on this process's one event loop: gRPC's asyncio side copes with no more."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a thread that, unlike an executor's, cannot keep the process from stopping."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
