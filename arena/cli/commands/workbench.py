"""An author's tools: `arena bot debug`, `play` and `compare`."""

from contextlib import nullcontext
from functools import partial
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import (
    DEFAULT_DB,
    Db,
    GameId,
    PlainStyle,
    Server,
    TextOrJson,
    command,
    opened,
    reading,
    stored_bots,
    takes,
)
from arena.cli.render.comparison import follow, kept_lines, report_faults, verdict_lines
from arena.cli.render.output import note, print_json, say
from arena.errors import BadInput, Failure
from arena.intake.find import find_bot
from arena.intake.snapshot import check_table
from arena.launch import probe
from arena.model import Limits, Settings
from arena.model.schedule import new_seed
from arena.model.settings import Chosen, Identity, Machines
from arena.results.standings import describe_rules
from arena.server import client
from arena.text import listed
from arena.tournament import kept
from arena.tournament.compare import Comparison, Stopping
from arena.tournament.workers.interface import open_workers
from arena.workbench import exhibition, human
from arena.workbench.debug import Case, debug_bot, stored_case
from arena_sdk.rules import Rules

_MOST_SEATS = 6
_USUAL_FIELD = "counting"


def debug(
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

    Its code runs in this process, outside the sandbox. A bot on standard input is not run: its
    turns are printed, for you to pipe into it.
    """
    if server is None:
        with reading(db) as session:
            case = stored_case(session, game)
    else:
        case = Case(*client.fetch_game(server, game))
    debug_bot(bot, case, seat, move)


@takes(Rules, Limits, Identity, without=["name"], players="one a BOT, or 2")
def play(
    chosen: Chosen,
    bots: Annotated[
        list[str], Argument(metavar="BOT", help="One for each seat, in order. `human` is you.")
    ],
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It shows what the bots print, and stores nothing. greedy fills any empty seats."""
    if len(bots) > _MOST_SEATS:
        raise BadInput(f"A table seats {_MOST_SEATS} at most, and {len(bots)} are named.")
    if exhibition.HUMAN in bots and style is PlainStyle.JSON:
        raise BadInput("A human cannot play in JSON. Leave out --format.")
    chosen.setdefault("players", max(2, len(bots)))
    settings, seed = probe.settle(chosen.build(Settings)), chosen.get("seed") or new_seed()
    seats = exhibition.seated(bots, settings.rules.players, stored_bots(db))
    check_table(filter(None, seats.values()), settings.rules)
    try:
        if style is PlainStyle.JSON:
            print_json(exhibition.play_game(seats, settings, seed, lambda _: None))
            return
        exhibition.play_game(seats, settings, seed, say)
    except human.LeftTheTable:
        say("\nYou left the table, so the game ends here.")
    if "seed" not in chosen:
        note(f"For the same cards again, add: --seed {seed}")


@takes(Settings, Stopping, Identity, Machines, without=["name", "max_tables"])
def compare(
    chosen: Chosen,
    new: Annotated[str, Argument(metavar="NEW", help="The bot that may be better.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to hold it against.")],
    field: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="Play each against this bot, instead of against the other. Repeat it for more."
            f"  [default: {_USUAL_FIELD}, with more than two seats]",
        ),
    ] = None,
    keep: Annotated[
        bool, Option("--keep", help="Store the games, and list deals that only one of them won.")
    ] = False,
    db: Db = DEFAULT_DB,
    style: TextOrJson = PlainStyle.TABLE,
) -> None:
    """It stops as soon as that is known. Both play the same deals from every seat.

    No rating moves, and nothing is stored without --keep.
    """
    machines, stored = chosen.build(Machines), stored_bots(db)
    settings = probe.settle(chosen.build(Settings), on_a_cluster=bool(machines.cluster))
    words = [new, old, *(field or [_USUAL_FIELD] * (settings.rules.players > 2))]
    bots = [find_bot(word, stored) for word in words]
    check_table(bots, settings.rules)
    seed = chosen.get("seed") or new_seed()
    match = Comparison(bots, settings, chosen.build(Stopping), seed, keeping=keep)
    against = f", each against {listed([side.bot for side in match.field])}" * bool(match.field)
    rules = describe_rules(settings.rules)
    note(f"Comparing {match.new.bot} with {match.old.bot}{against}: {rules}.")
    if new != old and bots[0].digest == bots[1].digest:
        note(f"{new} and {old} are the same files, so expect no difference.")
    with opened(db, writing=True) if keep else nullcontext() as database:
        with open_workers(machines) as workers:
            follow(match, match.play(workers))
        if database:
            kept.keep(database, match)
    for side, word in zip(match.sides, words, strict=True):
        report_faults(side, command("bot", "check", word, db=db))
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
