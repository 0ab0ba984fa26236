"""Compares two bots as their author asks, and keeps the games if that is wanted."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

from pydantic import Field

from arena.builtins.bots import check_table
from arena.errors import Failure
from arena.intake.find import find_bot
from arena.launch import probe
from arena.model.schedule import new_seed
from arena.model.settings import Identity, Machines, Settings
from arena.notes import note
from arena.shell import command
from arena.standings.ranking import describe_rules
from arena.store.opening import BotsInStore, opened
from arena.text import counted, listed
from arena.tournament import kept
from arena.tournament.compare import Comparison, Stopping
from arena.tournament.workers.interface import open_workers

USUAL_FIELD = "counting"

Follow = Callable[[Comparison, Iterator[None]], None]
"""Takes a comparison through its looks, and shows how it is going."""


class CompareOptions(Stopping, Identity, frozen=True):
    keep: bool = Field(
        default=False, description="Store the games, and list deals that only one of them won."
    )


def compare(
    place: str,
    words: list[str],
    settings: Settings,
    options: CompareOptions,
    machines: Machines,
    follow: Follow,
) -> Comparison:
    """`words` name the new bot, the old one, and then any field."""
    stored = BotsInStore(place)
    if len(words) == 2 and settings.rules.players > 2:
        words = [*words, USUAL_FIELD]
    bots = [find_bot(word, stored) for word in words]
    settings = probe.settle(settings, bots, on_a_cluster=bool(machines.cluster))
    check_table(bots, settings.rules)
    match = Comparison(bots, settings, options, options.seed or new_seed(), keeping=options.keep)
    against = f", each against {listed([side.bot for side in match.field])}" * bool(match.field)
    rules = describe_rules(settings.rules)
    note(f"Comparing {match.new.bot} with {match.old.bot}{against}: {rules}.")
    if words[0] != words[1] and bots[0].digest == bots[1].digest:
        note(f"{words[0]} and {words[1]} are the same files, so expect no difference.")
    with opened(place, writing=True) if options.keep else nullcontext() as db:
        try:
            with open_workers(machines, settings.limits) as workers:
                follow(match, match.play(workers))
        except (KeyboardInterrupt, Failure):
            if db:
                kept.keep(db, match)
                note(_cut_short(match, place))
            raise
        if db:
            kept.keep(db, match)
    return match


def _cut_short(match: Comparison, place: str) -> str:
    if match.tournament is None:
        return "Stopped before the first block of deals was finished, so no games are kept."
    games = counted(sum(len(result.games) for _, result in match.played), "game")
    listing = command("games", "--tournament", match.tournament, db=place)
    return f"Stopped with no verdict. The {games} so far are kept: {listing}"
