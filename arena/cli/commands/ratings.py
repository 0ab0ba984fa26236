"""`arena ratings`"""

from __future__ import annotations

from typing import Annotated

from typer import Option, Typer

from arena.cli import options
from arena.cli.options import DEFAULT_DB, TableFormat
from arena.errors import BadInput

commands = Typer()


@commands.command()
def ratings(
    tournament: options.InTournament = None,
    players: Annotated[int | None, Option(metavar="N", help="The ladder for N seats.")] = None,
    edition: Annotated[
        str | None, Option(metavar="classic|2019", help="The ladder for this deck.")
    ] = None,
    tokens: Annotated[
        int | None, Option(metavar="N", help="The ladder for games to N tokens.")
    ] = None,
    db: options.Db = DEFAULT_DB,
    style: options.Format = TableFormat.TABLE,
) -> None:
    """Show the ladder: ratings carried across tournaments.

    There is one for each set of rules. Unless told otherwise, this shows the latest tournament's.
    """
    from arena.cli.render.standings import print_ladder, print_tournament
    from arena.cli.settings import Choices
    from arena.results.standings import ladder_table, tournament_table

    Choices(players=players, edition=edition, tokens=tokens).rules()
    if tournament is not None and (players or edition or tokens):
        raise BadInput("--players, --edition and --tokens choose a ladder: leave out --tournament.")
    with options.database(db) as database, database.read() as session:
        if tournament is None:
            print_ladder(ladder_table(session, players, edition, tokens), style)
        else:
            print_tournament(tournament_table(session, tournament), style, db)
