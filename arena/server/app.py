"""Puts the server together: the site, the gRPC services, the ladder and the log."""

import contextlib
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import grpc

from arena.builtins.sparring import Sparring
from arena.competition.admissions import Admissions
from arena.competition.hosting import Hosting, Quotas, hosting_for
from arena.competition.ladder import LadderKeeper, OpenWorkers
from arena.competition.uploads import Uploads
from arena.errors import Failure
from arena.launch.scratch import scratch_folder
from arena.launch.threads import on_referee_thread
from arena.model.reasons import Rejection
from arena.model.settings import Machines, Settings
from arena.referee.grpc_transport import make_server
from arena.server.competition_service import competition_handler
from arena.server.lag import own_lag
from arena.server.listening import Listening
from arena.server.messages import SERVICE
from arena.server.remotes import Remotes
from arena.server.site import running_site
from arena.store import competition, owners, servers
from arena.store.database import Database
from arena.store.opening import opened
from arena.text import printable
from arena.tournament.workers.interface import open_workers
from arena.web.app import create_app
from arena.web.entry.venue import Introduction, Venue, read_about
from arena.web.links import ServerLinks
from arena.web.play.games import PracticeGames
from arena.web.rationing import Rations

_DESCRIPTORS = 8192
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Server:
    """`address` is for entrants. The `ladder` is the caller's to run."""

    site: str
    address: str | None
    ladder: LadderKeeper


class _Terminated(KeyboardInterrupt):
    """Unlike Ctrl-C, SIGTERM is a server's usual end."""


def run_server(
    place: str,
    listening: Listening,
    quotas: Quotas,
    settings: Settings,
    machines: Machines,
    introduction: Introduction,
    announce: Callable[[Server], None],
) -> None:
    """Serve until a signal comes."""
    listening.check()
    hosting = hosting_for(settings, quotas, machines)
    workers = partial(open_workers, machines, hosting.settings.limits)
    if machines.cluster:
        with workers():  # a wrong address is told now, not at the first submission
            pass
    signal.signal(signal.SIGTERM, _terminate)
    # A database that is only to be shown may well be read-only.
    exists = os.path.isfile(place) and os.path.getsize(place)  # noqa: PTH113, PTH202
    optional = "grpc_port" not in listening.model_fields_set
    with (
        opened(place, writing=not exists) as db,
        server_log(),
        contextlib.suppress(_Terminated),
        serving(db, hosting, listening, workers, introduction, grpc_optional=optional) as server,
    ):
        announce(server)
        log.info("Serving %s.", db.location)
        try:
            server.ladder.run()
        finally:
            log.info("Stopping.")


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second must not cut the tidying short
    raise _Terminated


@contextlib.contextmanager
def serving(
    db: Database,
    hosting: Hosting,
    listening: Listening,
    workers: OpenWorkers,
    introduction: Introduction = Introduction(),  # noqa: B008  (it is frozen)
    *,
    grpc_optional: bool = False,
) -> Iterator[Server]:
    """With `grpc_optional`, a database with no owners gets its site even if that port is taken.

    Streams end with the block, after the ladder has stopped, so that it stores no forfeit for them.
    """
    about = read_about(introduction.about)
    _allow_many_descriptors()
    servers.check_free(db)  # before the ports, which the same server may well hold too
    with db.read() as session:
        has_owners, pending = bool(owners.everyone(session)), competition.pending(session)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(listening.open_site())
        lag = stack.enter_context(own_lag(stack.enter_context(scratch_folder())))
        admissions, port = Admissions(db, hosting), None
        scheme = "https" if listening.tls_cert else "http"
        site = f"{scheme}://{listening.address(listener.getsockname()[1])}/"
        stack.enter_context(
            servers.claim(db, site, hosting.settings.rules, hosting.settings.limits)
        )
        for_entrants = listening.site_url or ("" if listening.behind_proxy else site)
        remotes = Remotes(db, admissions, lag)
        uploads = Uploads(admissions, hosting, lag)
        rations = Rations()
        handler = competition_handler(db, admissions, uploads, ServerLinks(for_entrants), rations)
        try:
            port = stack.enter_context(_services(handler, remotes, listening))
        except Failure as error:
            if has_owners or not grpc_optional:
                raise
            log.warning("Only the site is served. %s", error)
        if pending:  # their checks ended with the last server
            with db.write() as session:
                competition.settle(session, Rejection.UNCHECKED)
        if has_owners and hosting.unsafe:
            log.warning("Uploads are refused, and uploaded bots sit out. %s", hosting.unsafe)
        grpc_port = None if listening.proxied else port or listening.grpc_port
        sparring = stack.enter_context(contextlib.closing(Sparring()))
        practice, title = PracticeGames(hosting.settings.rules, sparring.choose), introduction.title
        venue = Venue(
            hosting, admissions, uploads, practice, title, about, listening.site_url, grpc_port
        )
        stack.enter_context(running_site(create_app(db, venue, rations), listening, listener))
        ladder = LadderKeeper(db, hosting, remotes.online, workers, lag)
        yield Server(site, listening.address(port) if port else None, ladder)


@contextlib.contextmanager
def _services(
    handler: grpc.GenericRpcHandler, remotes: Remotes, listening: Listening
) -> Iterator[int]:
    """Yields their port."""
    making = make_server(remotes.admit, listening.grpc_options(), [SERVICE])
    server = on_referee_thread(making).result()

    async def start() -> int:
        server.add_generic_rpc_handlers([handler])
        port = listening.open_grpc(server)
        await server.start()
        return port

    port = on_referee_thread(start()).result()
    watching = on_referee_thread(remotes.watch())
    try:
        yield port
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


class _Formatter(logging.Formatter):
    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))

    def format(self, record: logging.LogRecord) -> str:
        # We log no token, but a library may quote a request.
        text = owners.TOKEN.sub("[a token]", printable(super().format(record)))
        return text.replace("\n", "\n    ")


def _is_news(record: logging.LogRecord) -> bool:
    """A library complains if the signal that stops us cuts its work short, which is no error."""
    error = record.exc_info[1] if record.exc_info else None
    return not any(
        isinstance(each, KeyboardInterrupt) for each in (error, error and error.__context__)
    )


@contextlib.contextmanager
def server_log() -> Iterator[None]:
    """Our own events, and the warnings of the libraries."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(_is_news)
    logging.getLogger("arena").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
