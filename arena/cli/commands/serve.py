"""`arena serve`"""

import contextlib
import logging
import os
import signal
from functools import partial
from pathlib import Path

from arena.cli.options import DEFAULT_DB, Db, opened, takes
from arena.competition.hosting import hosting_for
from arena.model import Settings
from arena.model.settings import Chosen, Machines, Quotas
from arena.server.app import server_log, serving
from arena.server.listening import Listening
from arena.tournament.workers.interface import open_workers

_log = logging.getLogger(__name__)


class _Terminated(KeyboardInterrupt):
    """Unlike Ctrl-C, SIGTERM is a server's usual end."""


@takes(Listening, Quotas, Settings, Machines)
def serve(chosen: Chosen, db: Db = DEFAULT_DB) -> None:
    """Once there are tokens (arena token create), it takes their owners' bots and runs a ladder of
    them, under the rules and limits given here. Until then it is only a read-only site.
    """
    where, machines = chosen.build(Listening), chosen.build(Machines)
    where.check()
    hosting = hosting_for(chosen.build(Settings), chosen.build(Quotas), machines)
    workers = partial(open_workers, machines)
    if machines.cluster:
        with workers():  # a wrong address is told now, not at the first submission
            pass
    signal.signal(signal.SIGTERM, _terminate)
    with (
        # A database that is only to be shown may well be read-only.
        opened(db, writing=not (os.path.isfile(db) and Path(db).stat().st_size)) as database,  # noqa: PTH113
        server_log(),
        contextlib.suppress(_Terminated),
        serving(
            database, hosting, where, workers, grpc_optional="grpc_port" not in chosen
        ) as server,
    ):
        entrants = f"\nEntrants: {server.address}" if server.address else ""
        print(f"Site: {server.site}{entrants}", flush=True)
        _log.info("Serving %s.", database.location)
        try:
            server.ladder.run()
        finally:
            _log.info("Stopping.")


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second must not cut the tidying short
    raise _Terminated
