"""`arena serve`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB
from arena.errors import BadInput

commands = Typer()
_GRPC_PORT = 50051


@commands.command()
def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="The site's port; 0 is any.")] = 8000,
    grpc_port: Annotated[
        int | None,
        Option(metavar="N", help=f"The port for entrants; 0 is any.  [default: {_GRPC_PORT}]"),
    ] = None,
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="A PEM certificate chain, for both ports.")
    ] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its PEM key.")] = None,
    behind_proxy: Annotated[
        bool, Option("--behind-proxy", help="Allow plain text off loopback: a proxy does TLS.")
    ] = False,
    bots_per_owner: Annotated[
        int | None, Option(metavar="N", help="Bots in play for each owner.  [default: 1]")
    ] = None,
    max_upload: Annotated[
        str | None, Option(metavar="SIZE", help="The largest upload.  [default: 20MB]")
    ] = None,
    max_stored: Annotated[
        str | None, Option(metavar="SIZE", help="All of an owner's versions.  [default: 500MB]")
    ] = None,
    max_per_hour: Annotated[
        int | None, Option(metavar="N", help="An owner's submissions an hour.  [default: 30]")
    ] = None,
    ladder_games: Annotated[
        int | None,
        Option(metavar="N", help="Stop telling bots apart after so many each.  [default: 10000]"),
    ] = None,
    players: options.Players = None,
    edition: options.Edition = None,
    tokens: options.Tokens = None,
    games: options.Games = None,
    max_tables: options.MaxTables = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    start_time: options.StartTime = None,
    memory: options.Memory = None,
    sandbox: options.Sandbox = None,
    workers: options.Workers = None,
    concurrency: options.Concurrency = None,
    cluster: options.Cluster = None,
    db: options.Db = DEFAULT_DB,
) -> None:
    """Show the results as a read-only site, and host a competition.

    Once there are tokens (arena token create), it takes their owners' bots and runs a ladder of
    them, under the rules and limits given here. Until then it plays nothing.
    """
    from arena.cli import hosting
    from arena.cli.settings import Choices, whole
    from arena.server.listening import Listening, Tls

    if (tls_cert is None) != (tls_key is None):
        raise BadInput("TLS needs both --tls-cert and --tls-key.")
    listening = Listening(
        host,
        whole("--port", port, 0, 0, 65535),
        whole("--grpc-port", grpc_port, _GRPC_PORT, 0, 65535),
        Tls(tls_cert, tls_key) if tls_cert and tls_key else None,
        behind_proxy,
    )
    listening.check()
    choices = Choices(
        players=players,
        edition=edition,
        tokens=tokens,
        games=games,
        max_tables=max_tables,
        move_time=move_time,
        time_bank=time_bank,
        start_time=start_time,
        memory=memory,
        sandbox=sandbox,
        workers=workers,
        concurrency=concurrency,
        cluster=cluster,
    )
    terms = hosting.terms(
        choices, bots_per_owner, max_upload, max_stored, max_per_hour, ladder_games
    )
    hosting.host(db, terms, listening, choices, grpc_optional=grpc_port is None)
