"""One Dask worker, as the arena sees it: what it may be given, and calls that it alone runs."""

import asyncio
import contextlib
import pickle
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from importlib import metadata
from time import monotonic
from typing import Any, TypeVar
from uuid import uuid4

import distributed

import arena_sdk
from arena.errors import Failure
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult
from arena.text import one_line
from arena.tournament.workers.cluster import tasks
from arena.tournament.workers.cluster.scheduler import in_plain_text

T = TypeVar("T")
_SECOND_CHANCE_SECONDS = 300
_QUICK_UNIT_SECONDS = 1.0


class Lost(Exception):
    """The worker has gone, or cannot do this. Another must."""


@dataclass(frozen=True)
class _Call:
    """Unpickling it makes the call. So the scheduler sees only bytes, and needs no arena."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self.function, self.arguments


class Member:
    """`load` counts the jobs that were given to it and have not ended."""

    def __init__(self, client: Any, address: str, host: str, threads: int) -> None:
        self.address, self.host, self.threads = address, host, threads
        self.greeted = False
        self.load = 0
        self._client = client
        self._key = f"arena-greeting-{uuid4().hex}"
        self._greeting: Any = None
        self._gone = asyncio.get_running_loop().create_future()
        self._refusal: str | None = None
        self._sandbox_problem: str | None = None
        self._troubles: dict[str | None, tuple[str, float]] = {}  # by digest; None is for any bot
        self._prepared: dict[tuple[str, Limits], asyncio.Task[CannotStart | None]] = {}
        self._quick = False

    @property
    def gone(self) -> bool:
        return self._gone.done()

    @property
    def has_room(self) -> bool:
        """A quick unit queues behind another, to hide the journey. A slow one would be stuck."""
        return self.greeted and self.load < self.threads * (2 if self._quick else 1)

    def lacks_sandbox(self, limits: Limits) -> bool:
        return bool(limits.sandbox and self._sandbox_problem)

    def objection(self, limits: Limits, digests: Iterable[str] = ()) -> str | None:
        """Why it cannot play these bots under these limits."""
        if self._refusal:
            return self._refusal
        if self.lacks_sandbox(limits):
            return f"it has no sandbox, which these bots need. {self._sandbox_problem}"
        for key in (None, *digests):
            if key in self._troubles and monotonic() < self._troubles[key][1]:
                return self._troubles[key][0]
        return None

    def bar(self, digest: str | None, reason: str) -> None:
        """Keep a bot, or all bots, away from it for a while."""
        self._troubles[digest] = (one_line(reason), monotonic() + _SECOND_CHANCE_SECONDS)

    def drop(self) -> None:
        """Give up its calls. If it still lives, it clears our bots away."""
        if not self.gone:
            self._gone.set_result(None)
        if self._greeting is not None:
            self._greeting.release()

    async def greet(self) -> None:
        if in_plain_text(self.address):  # a scheduler on loopback may have workers elsewhere
            self._refusal = "the bots and the seed would reach it in plain text. Use tls://"
            self.greeted = True
            return
        ours = arena_sdk.__version__
        cure = f"Install loveletter-arena {ours} there, and restart it"
        try:
            # From the standard library, since the worker may have no arena or a very different one.
            theirs = await self._call(metadata.version, "loveletter-arena")
            if theirs == ours:
                self._greeting = self._submit(self._key, tasks.greet, self._key, ours)
                self._sandbox_problem = await self._result(self._greeting)
            else:
                self._refusal = f"it has arena {one_line(theirs, 50)}, not {ours}. {cure}"
        except Lost:
            return
        except ImportError as error:
            self._refusal = f"it cannot load the arena ({one_line(str(error))}). {cure}"
        except Exception as error:
            self._refusal = one_line(str(error) or repr(error))
        self.greeted = True

    async def prepare(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        """Send a bot's files unless it has them, and start the bot once."""
        key = (snapshot.digest, limits)
        if key not in self._prepared:
            work = self._work(tasks.prepare, self._key, snapshot, limits)
            self._prepared[key] = asyncio.create_task(work)
        task = self._prepared[key]
        await asyncio.wait([task])  # which, unlike awaiting it, does not cancel it for others
        if (task.exception() or task.result()) and self._prepared.get(key) is task:
            del self._prepared[key]
        return task.result()

    async def play(self, unit: Unit) -> UnitResult:
        started, ahead = monotonic(), self.load > self.threads
        result = await self._work(tasks.play, self._key, unit)
        self._quick = monotonic() - started < _QUICK_UNIT_SECONDS * (2 if ahead else 1)
        return result

    async def last_words(self, seed: str) -> list[tuple[str, str]]:
        with contextlib.suppress(Lost):
            return await self._work(tasks.dismiss, self._key, seed) if self._prepared else []
        return []

    async def _work(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return await self._call(function, *arguments)
        except (Failure, OSError, MemoryError) as error:  # a full disk, say: no bot's fault
            self.bar(None, str(error) or repr(error))
            raise Lost from None

    async def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        # A new key for every try, or Dask would give up on a task after three lost workers.
        future = self._submit(f"arena-{function.__name__}-{uuid4().hex}", function, *arguments)
        try:
            result: T = await self._result(future)
            return result
        finally:
            future.release()

    def _submit(self, key: str, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.gone or self._client.status != "running":
            self.drop()
            raise Lost
        call = pickle.dumps(_Call(function, arguments))
        return self._client.submit(pickle.loads, call, key=key, workers=[self.address], pure=False)

    async def _result(self, future: Any) -> Any:
        answer = asyncio.ensure_future(future)
        answer.add_done_callback(lambda _: answer.cancelled() or answer.exception())
        try:
            await asyncio.wait([answer, self._gone], return_when=asyncio.FIRST_COMPLETED)
            if answer.done() and not answer.cancelled():
                return answer.result()
        except (tasks.Forgotten, distributed.KilledWorker, CancelledError):
            pass
        finally:
            answer.cancel()
        self.drop()
        raise Lost
