"""An author's tools: `arena bot debug`, `play` and `compare`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, GameId, PlainStyle, Server, TextOrJson
from arena.cli.render.comparison import follow, kept_lines, report_faults, verdict_lines
from arena.cli.render.output import print_json, say
from arena.errors import BadInput, Failure
from arena.model import Limits, Settings
from arena.model.schedule import new_seed
from arena.model.settings import Identity, Isolation, Machines, RuleChoices
from arena.notes import note
from arena.server import client
from arena.shell import command
from arena.store.opening import BotsInStore, reading
from arena.workbench import comparing, exhibition, human
from arena.workbench.comparing import USUAL_FIELD, CompareOptions
from arena.workbench.debug import Case, debug_bot, stored_case


@with_flags()
def debug(
    isolation: Isolation,
    bot: Annotated[
        str,
        Argument(
            metavar="BOT", help="A name in that game, for the version that played; or a path."
        ),
    ],
    game: GameId,
    seat: Annotated[
        int | None, Option(metavar="N", help="Whose views it gets.  [default: its own]")
    ] = None,
    move: Annotated[
        int | None,
        Option(metavar="N", help="Stop after this move of `arena replay`.  [default: its fault]"),
    ] = None,
    server: Server = None,
    db: Db = DEFAULT_DB,
) -> None:
    """A Python bot gets the same rng, so a fault comes again, where breakpoint() can reach it.

    A path runs in this process, for your IDE, and a name in the sandbox. A bot on standard input
    is not run: its turns are printed, for you to pipe into it.
    """
    if server is None:
        with reading(db) as session:
            case = stored_case(session, game)
    else:
        case = Case(*client.fetch_game(server, game))
    debug_bot(bot, case, seat, move, isolation.sandbox)


@with_flags(without=["name"], players="one a BOT, or 2")
def play(
    rules: RuleChoices,
    limits: Limits,
    identity: Identity,
    bots: Annotated[
        list[str], Argument(metavar="BOT", help="One for each seat, in order. `human` is you.")
    ],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It shows what the bots print, and stores nothing. greedy fills any empty seats."""
    if exhibition.HUMAN in bots and style is PlainStyle.JSON:
        raise BadInput("A human cannot play in JSON. Leave out --format.")
    seats, settings = exhibition.set_table(bots, rules, limits, BotsInStore(db))
    seed = identity.seed or new_seed()
    try:
        if style is PlainStyle.JSON:
            print_json(exhibition.play_game(seats, settings, seed, lambda _: None))
            return
        exhibition.play_game(seats, settings, seed, say)
    except human.LeftTheTable:
        say("\nYou left the table, so the game ends here.")
    if not identity.seed:
        note(f"For the same cards again, add: --seed {seed}")


@with_flags(without=["name", "max_tables"])
def compare(
    settings: Settings,
    options: CompareOptions,
    machines: Machines,
    new: Annotated[str, Argument(metavar="NEW", help="The bot that may be better.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to hold it against.")],
    field: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="Play each against this bot, instead of against the other. Repeat it for more."
            f"  [default: {USUAL_FIELD}, with more than two seats]",
        ),
    ] = None,
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It stops as soon as that is known. Both play the same deals from every seat.

    No rating moves, and nothing is stored without --keep.
    """
    words = [new, old, *(field or [])]
    match = comparing.compare(db, words, settings, options, machines, follow)
    for side, word in zip(match.sides, [*words, USUAL_FIELD], strict=False):
        report_faults(side, command("bot", "check", word, *settings.as_flags(), db=db))
    result = match.result()
    if style is PlainStyle.JSON:
        print_json(result)
    for gone in result.withdrawn:
        if match.tournament:
            faults = command("games", "--tournament", match.tournament, "--faults", db=db)
            note(f"The games are kept. See the faults: {faults}")
        raise Failure(f"There is no verdict: {gone.bot} {gone.reason}")
    if style is PlainStyle.TABLE:
        say("\n".join([*verdict_lines(match), *kept_lines(match, partial(command, db=db))]))
