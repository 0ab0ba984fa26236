"""Puts the server together: the site, the gRPC services, and the ladder."""

from __future__ import annotations

import contextlib
import logging
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from arena.competition.admissions import Desk
from arena.competition.ladder import Ladder, OpenWorkers
from arena.errors import Failure
from arena.launch.launcher import on_referee_thread
from arena.referee.grpc_transport import make_server
from arena.server.competition_service import competition_handler
from arena.server.lag import own_pulse
from arena.server.listening import Listening
from arena.server.messages import SERVICE
from arena.server.remotes import Remotes
from arena.server.site import running_site
from arena.server.terms import Terms
from arena.server.uploads import Uploads
from arena.store import competition, owners
from arena.store.database import Database
from arena.tournament.workers.local import scratch_folder

_DESCRIPTORS = 8192
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    """`address` is for entrants. The `ladder` is the caller's to run."""

    site: str
    address: str | None
    ladder: Ladder


@contextlib.contextmanager
def serving(
    db: Database,
    terms: Terms,
    listening: Listening,
    open_workers: OpenWorkers,
    *,
    grpc_optional: bool = False,
) -> Iterator[Server]:
    """With `grpc_optional`, a database with no owners gets its site even if that port is taken.

    Streams end with the block, after the ladder has stopped, so that it stores no forfeit for them.
    """
    _allow_many_descriptors()
    with db.read() as session:
        hosting, pending = bool(owners.everyone(session)), competition.pending(session)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(listening.open_site())
        scratch = stack.enter_context(scratch_folder())
        desk, pulse = Desk(db, terms), stack.enter_context(own_pulse(scratch))
        remotes, address = Remotes(db, desk, pulse), None
        uploads = Uploads(desk, terms, scratch, pulse)
        try:
            address = stack.enter_context(_services(db, desk, remotes, uploads, listening))
        except Failure as error:
            if hosting or not grpc_optional:
                raise
            log.warning("Only the site is served. %s", error)
        if pending:  # their checks ended with the last server
            with db.write() as session:
                competition.settle(session)
        if hosting and terms.unsafe:
            log.warning("Uploads are refused, and uploaded bots sit out. %s", terms.unsafe)
        site = listening.address(listener.getsockname()[1])
        stack.enter_context(running_site(db, listening, listener))
        ladder = Ladder(db, terms, remotes.online, open_workers, scratch, pulse)
        yield Server(f"http{'s' if listening.tls else ''}://{site}/", address, ladder)


@contextlib.contextmanager
def _services(
    db: Database, desk: Desk, remotes: Remotes, uploads: Uploads, listening: Listening
) -> Iterator[str]:
    making = make_server(remotes.admit, listening.grpc_options(), [SERVICE])
    server = on_referee_thread(making).result()

    async def start() -> int:
        handler = competition_handler(db, desk, uploads)
        server.add_generic_rpc_handlers([handler])
        port = listening.open_grpc(server)
        await server.start()
        return port

    port = on_referee_thread(start()).result()
    watching = on_referee_thread(remotes.watch())
    try:
        yield listening.address(port)
    finally:
        watching.cancel()
        on_referee_thread(server.stop(None)).result()


def _allow_many_descriptors() -> None:
    """The usual 1,024 would run out before the limits on connections were reached."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(_DESCRIPTORS, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
