"""Stores a comparison's games, and finds the deals that one version won and the other lost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.intake.names import free_name
from arena.model import Entrant, GameRecord, Plan, Purpose
from arena.model.transcript import Replay
from arena.ratings.skill import Parameters
from arena.standings.scoring import finish
from arena.store import writer
from arena.store.database import Database
from arena.tournament.compare import Comparison, SplitDeal

_Seated = tuple[int, GameRecord]
"""A game, and its id."""


def keep(db: Database, match: Comparison) -> None:
    """Store what `match` has played as a private tournament, and tell it where."""
    if not match.played:
        return
    tables, rules = _tables(match), match.settings.rules
    entrants = sorted({each for table in tables for each in table}, key=lambda each: each.name)
    indexes = tuple(tuple(sorted(map(entrants.index, table))) for table in tables)
    deals = match.played[-1][0].deals.stop
    plan = Plan(rules, tuple(entrants), indexes, deals, deals)
    field = {
        entrant.name: match.bots[side]
        for table, sides in zip(tables, match.tables, strict=True)
        for entrant, side in zip(table, sides, strict=True)
    }
    name = f"{match.new.bot} compared with {match.old.bot}"
    trueskill = vars(Parameters.for_table(rules.players))
    number = writer.create(
        db, name, match.seed, match.settings, plan, trueskill, field, [], purpose=Purpose.COMPARISON
    )
    with writer.claim(db, number) as claimed:
        for unit, result in match.played:
            table = tables[unit.table]
            gone = [replace(each, bot=table[int(each.bot)].name) for each in result.withdrawals]
            claimed.store(replace(unit, entrants=table), result, gone, skipped=0)
        finish(claimed)
    match.tournament = number
    match.split_deals = list(_split_deals(match, plan, claimed.tournament.first_game))


def _tables(match: Comparison) -> list[tuple[Entrant, ...]]:
    """A bot of the field that fills several seats is an entrant for each."""
    entrants: dict[tuple[int, int], Entrant] = {}
    for table in match.tables:
        for place, side in enumerate(table):
            name = free_name(match.sides[side].bot, [each.name for each in entrants.values()])
            entrants.setdefault((place, side), Entrant(name, match.bots[side].digest))
    return [tuple(entrants[each] for each in enumerate(table)) for table in match.tables]


def _split_deals(match: Comparison, plan: Plan, first_game: int) -> Iterator[SplitDeal]:
    games: dict[tuple[int, int], dict[int, _Seated]] = defaultdict(dict)  # by deal and seat
    for unit, result in match.played:
        for game in result.games:
            game_id = first_game + plan.position(game.deal, unit.table, unit.rotation)
            for seat, place in enumerate(game.seats):
                games[game.deal, seat][match.tables[unit.table][place]] = game_id, game
    for (deal, seat), by_side in sorted(games.items()):
        if not by_side.keys() >= {0, 1}:
            continue
        (new_id, new), (old_id, old) = by_side[0], by_side[1]
        if (new.ranks[seat] == 1) == (old.ranks[seat] == 1):
            continue
        move, mover = _parting([Replay(plan.rules, each.transcript) for each in (new, old)])
        # Face to face, both seats give the same two games. It is told of the one that chose.
        if match.field or mover == seat:
            yield SplitDeal(
                deal=deal,
                seat=seat,
                winner="new" if new.ranks[seat] == 1 else "old",
                new_game=new_id,
                old_game=old_id,
                move=move,
            )


def _parting(replays: Sequence[Replay]) -> tuple[int, int]:
    """The first move that differs between two games of one deal, and whose it was."""
    pairs = enumerate(zip(*replays, strict=False), 1)
    move = next(number for number, (one, other) in pairs if one != other)
    return move, replays[0].game.round.turn
