"""`arena tournament …`"""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from typer import Argument, Context, Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, TableFormat
from arena.errors import BadInput

commands = Typer()


@commands.command()
def run(
    context: Context,
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="BOT",
            help="Built-in names, .py files, folders, zips, stored names, or folders of bots.",
        ),
    ] = None,
    players: options.Players = None,
    edition: options.Edition = None,
    tokens: options.Tokens = None,
    games: options.Games = None,
    max_tables: options.MaxTables = None,
    seed: options.Seed = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    start_time: options.StartTime = None,
    memory: options.Memory = None,
    sandbox: options.Sandbox = None,
    workers: options.Workers = None,
    concurrency: options.Concurrency = None,
    cluster: options.Cluster = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="A title for the tournament.")] = None,
    config: options.Config = None,
    submitted: Annotated[
        bool, Option("--submitted", help="Play the final: every owner's active uploaded bot.")
    ] = False,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """Play a round-robin and print its ratings.

    With no bots named, it plays random, cautious, greedy and counting.
    """
    from arena.cli.settings import Choices
    from arena.cli.workers import open_workers

    choices = Choices(
        bots=bots or None,
        players=players,
        edition=edition,
        tokens=tokens,
        games=games,
        max_tables=max_tables,
        seed=seed,
        move_time=move_time,
        time_bank=time_bank,
        start_time=start_time,
        memory=memory,
        sandbox=sandbox,
        workers=workers,
        concurrency=concurrency,
        cluster=cluster,
        name=name,
    )
    if config:
        from arena.cli.config import with_config

        found = with_config(choices, config)
        choices = found.choices
        db = db if _was_typed(context, "db") else found.db or db
        style = style if _was_typed(context, "style") else found.format or style
    if submitted:
        if choices.seed is not None:
            raise BadInput("An entrant could guess a chosen seed: leave --seed out of a final.")
        if choices.sandbox in (None, "auto"):  # strangers' code goes unconfined only if asked
            choices = replace(choices, sandbox="on")
    settings = choices.settings()
    with open_workers(choices) as pool:
        from arena.cli import running  # slow to import, so the workers start meanwhile

        field = running.choose_field(choices.bots or [], submitted, db)
        running.start(field, choices, settings, pool, db, style)


def _was_typed(context: Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


@commands.command()
def resume(
    tournament: options.TournamentId,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """Finish a tournament that was stopped, with the bots as they were then."""
    from arena.cli import running
    from arena.cli.settings import Choices

    running.resume(tournament, Choices(workers=workers, cluster=cluster), db, style)


@commands.command("list")
def list_(db: options.Db = DEFAULT_DB, style: options.Format = TableFormat.TABLE) -> None:
    """List the tournaments."""
    from arena.cli.render.output import Grid, print_result
    from arena.results import documents
    from arena.store import tournaments

    with options.database(db) as database, database.read() as session:
        found = tournaments.summaries(session)[::-1]
    columns = ["Id", "Name", "Started (UTC)", "Edition", "Players", "Games", "Status"]
    rows = [
        [
            each.id,
            each.name,
            documents.timestamp(each.created)[:16].replace("T", " "),
            each.rules.edition,
            each.rules.players,
            each.games,
            each.status.value,
        ]
        for each in found
    ]
    print_result(
        style,
        [documents.summary(each) for each in found],
        Grid(columns, rows, words=["Name", "Edition", "Status"]),
        above=[] if found else ["No tournaments yet. Play one: arena tournament run"],
    )


@commands.command()
def show(
    tournament: options.TournamentId,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """Show a tournament's standings, and who beat whom."""
    from arena.cli.render.standings import print_tournament
    from arena.results.standings import tournament_table

    with options.database(db) as database, database.read() as session:
        print_tournament(tournament_table(session, tournament), style, db, matrix=True)


@commands.command()
def export(tournament: options.TournamentId, db: options.Db = DEFAULT_DB) -> None:
    """Print a finished tournament as JSON Lines, with every move."""
    from arena.results.export.write import export_lines

    with options.database(db) as database, database.read() as session:
        for line in export_lines(session, tournament):
            print(line)
