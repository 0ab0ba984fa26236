"""Plays units on the workers of a Dask cluster.

We choose the worker for each task ourselves, since it must be one that is fit and holds the bots.

The games of a worker that dies or falls silent are played elsewhere. A worker that lacks this
release or the sandbox is refused, and one with a trouble of its own is tried again later. A bot is
withdrawn only if it starts on none of the workers that try it, which are three at most.
"""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from time import monotonic
from typing import Any, TypeVar

from arena.errors import BadInput, Failure
from arena.launch.trust import TAKE_THE_RISK
from arena.model import CannotStart, Limits, Snapshot, Unit, UnitResult
from arena.tournament.workers.cluster.member import Lost, Member
from arena.tournament.workers.cluster.scheduler import ListedWorker, Scheduler

T = TypeVar("T")
_ROLL_CALL_SECONDS = 0.5
_RECONNECT_SECONDS = 5
_CLOSE_SECONDS = 1
_OPINIONS = 3
# Long enough for a nanny to restart the one worker that was fit.
_PATIENCE_SECONDS = 60


@contextlib.contextmanager
def cluster_workers(address: str, tell: Callable[[str], None]) -> Iterator[ClusterWorkers]:
    """The workers of the scheduler at `address`. `tell` hears of those lost, refused or awaited."""
    workers = ClusterWorkers(Scheduler(address), tell)
    try:
        workers.open()
        yield workers
    finally:
        workers.close()


class ClusterWorkers:
    """Its public methods are for any thread. All else happens on an event loop of its own."""

    def __init__(self, scheduler: Scheduler, tell: Callable[[str], None]) -> None:
        self.size = 0
        self._scheduler, self._tell = scheduler, tell
        self._members: dict[str, Member] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._admissions: dict[tuple[str, Limits], Future[CannotStart | None]] = {}
        self._limits = Limits()  # the latest job's, which decide who counts towards `size`
        self._outage: str | None = None
        self._has_worked = False
        self._waiting = False
        self._told: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._closed = False
        self._lock = threading.RLock()
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)  # Dask's, of connections that were cut
        self._thread = threading.Thread(target=self._loop.run_forever, name="cluster", daemon=True)
        self._thread.start()

    def open(self) -> None:
        self._begin(self._open()).result()

    def admit(self, snapshot: Snapshot, limits: Limits) -> Future[CannotStart | None]:
        key = (snapshot.digest, limits)
        with self._lock:
            self._snapshots[snapshot.digest] = snapshot
            known = self._admissions.get(key)
            if known is None or (known.done() and (known.cancelled() or known.exception())):
                self._admissions[key] = self._begin(self._admit(snapshot, limits))
            return self._admissions[key]

    def play(self, unit: Unit) -> Future[UnitResult]:
        return self._begin(self._play(unit))

    def last_words(self, seed: str) -> list[tuple[str, str]]:
        return self._begin(self._last_words(seed)).result()

    def close(self) -> None:
        with self._lock:
            closing, self._closed = self._begin(self._close()), True
        with contextlib.suppress(TimeoutError):
            closing.result(_CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(_ROLL_CALL_SECONDS)
        if not self._thread.is_alive():
            self._loop.close()

    def _begin(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._closed:
                work.close()
                raise Failure("The arena has left the cluster.")
            return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _open(self) -> None:
        await self._scheduler.connect()
        self._enrol(await self._scheduler.roll_call())
        self._tasks.add(asyncio.create_task(self._follow()))

    async def _close(self) -> None:
        leaving = asyncio.create_task(self._scheduler.close())
        others = asyncio.all_tasks() - {asyncio.current_task(), leaving}
        for task in others:
            task.cancel()
        await asyncio.gather(leaving, *others, return_exceptions=True)

    async def _admit(self, snapshot: Snapshot, limits: Limits) -> CannotStart | None:
        """One worker may lack what a bot needs, so it takes several to withdraw it."""
        failed: dict[Member, CannotStart] = {}
        while len(failed) < _OPINIONS and (member := await self._choose(limits, (), failed)):
            with self._giving(member):
                error = await member.prepare(snapshot, limits)
                if error is None:
                    for other, its_error in failed.items():
                        other.bar(snapshot.digest, _only_there(snapshot.name, its_error))
                    return None
                failed[member] = error
        return next(iter(failed.values()))

    async def _play(self, unit: Unit) -> UnitResult:
        limits, names = unit.settings.limits, {bot.digest: bot.name for bot in unit.entrants}
        while True:
            member = await self._choose(limits, names)
            assert member is not None
            with self._giving(member):
                for digest, name in names.items():
                    if error := await member.prepare(self._snapshots[digest], limits):
                        member.bar(digest, _only_there(name, error))
                        raise Lost
                return await member.play(unit)

    async def _last_words(self, seed: str) -> list[tuple[str, str]]:
        heard = await asyncio.gather(*(each.last_words(seed) for each in self._members.values()))
        return [each for words in heard for each in words]

    @contextlib.contextmanager
    def _giving(self, member: Member) -> Iterator[None]:
        """A job for `member`. If that is lost, the block is left quietly, to be tried again."""
        member.load += 1
        try:
            with contextlib.suppress(Lost):
                yield
        finally:
            member.load -= 1
            self._take_stock()

    async def _choose(
        self, limits: Limits, digests: Collection[str], tried: Collection[Member] = ()
    ) -> Member | None:
        """Wait for a fit worker with room. `None` if some were `tried`, and no other is left."""
        self._limits = limits
        hopeful = monotonic()
        while True:
            if self._outage:
                raise Failure(self._outage)
            present = [member for member in self._members.values() if not member.gone]
            refusals = self._refusals(present, limits, digests)
            fit = [member for member in present if member not in refusals and member not in tried]
            if tried:
                if not fit:
                    return None
                hosts = {member.host for member in tried}
                fit = [member for member in fit if member.host not in hosts] or fit
            if fit or self._has_worked:  # else the failure says it
                self._tell_once(refusals.values())
            if free := [member for member in fit if member.has_room]:
                self._has_worked, self._waiting = True, False
                return min(free, key=lambda member: member.load / member.threads)
            if fit or not refusals:
                hopeful = monotonic()
            elif not self._has_worked or monotonic() - hopeful > _PATIENCE_SECONDS:
                raise self._hopeless(refusals, limits)
            if not fit and not self._waiting and self._scheduler.connected:
                self._waiting = True
                address = self._scheduler.address
                self._tell(f"Waiting for a worker. To add one: dask worker {address} --nthreads 1")
            await self._changed.wait()

    def _hopeless(self, refusals: dict[Member, str], limits: Limits) -> Failure:
        member, why = next(iter(refusals.items()))
        message = f"No worker at {self._scheduler.address} can play this. {why}"
        if member.lacks_sandbox(limits) and not self._has_worked:
            return BadInput(f"{message}\n{TAKE_THE_RISK}")
        return Failure(message)

    def _refusals(
        self, members: Iterable[Member], limits: Limits, digests: Collection[str] = ()
    ) -> dict[Member, str]:
        return {
            member: f"Refused worker {member.address}: {objection.rstrip('.')}."
            for member in members
            if (objection := member.objection(limits, digests))
        }

    def _tell_once(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._told:
                self._told.add(message)
                self._tell(message)

    async def _follow(self) -> None:
        """Keep the members up to date. Without the scheduler jobs fail, until it is back."""
        while True:
            try:
                if self._scheduler.client is None:
                    await self._scheduler.connect()
                self._enrol(await self._scheduler.roll_call())
                self._outage = None
                await asyncio.sleep(_ROLL_CALL_SECONDS)
            except Exception as error:  # of any kind, or jobs would wait for ever
                self._outage = self._outage or str(error)
                self._enrol({})
                await self._scheduler.close()
                await asyncio.sleep(_RECONNECT_SECONDS)

    def _enrol(self, alive: dict[str, ListedWorker]) -> None:
        for address, member in list(self._members.items()):
            if member.gone or address not in alive:
                if not self._outage and not member.objection(self._limits):
                    self._tell(f"Lost worker {address}. What it was playing is played again.")
                self._members.pop(address).drop()
        for address in alive.keys() - self._members.keys():
            listing = alive[address]
            member = Member(self._scheduler.client, address, listing.host, listing.threads)
            self._members[address] = member
            greeting = asyncio.create_task(member.greet())
            self._tasks.add(greeting)
            greeting.add_done_callback(self._tasks.discard)
            greeting.add_done_callback(lambda _: self._take_stock())
        self._take_stock()

    def _take_stock(self) -> None:
        present = [each for each in self._members.values() if each.greeted and not each.gone]
        refusals = self._refusals(present, self._limits)
        self.size = sum(member.threads for member in present if member not in refusals)
        if self._has_worked:
            self._tell_once(refusals.values())
        self._changed.set()
        self._changed.clear()


def _only_there(name: str, error: CannotStart) -> str:
    return f"{name} starts elsewhere, but there it {error.reason}"
