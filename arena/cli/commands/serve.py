"""`arena serve`"""

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db
from arena.competition.hosting import Quotas
from arena.model.settings import Machines, Settings
from arena.server.app import Server, run_server
from arena.server.listening import Listening
from arena.web.entry.venue import Introduction


@with_flags()
def serve(
    introduction: Introduction,
    listening: Listening,
    quotas: Quotas,
    settings: Settings,
    machines: Machines,
    db: Db = DEFAULT_DB,
) -> None:
    """Once there are tokens (arena token create), it takes their owners' bots and runs a ladder of
    them, under the rules and limits given here. Send entrants to the site's page /start.
    """
    run_server(db, listening, quotas, settings, machines, introduction, _announce)


def _announce(server: Server) -> None:
    entrants = f"\nEntrants: {server.address}" if server.address else ""
    print(f"Site: {server.site}{entrants}", flush=True)
