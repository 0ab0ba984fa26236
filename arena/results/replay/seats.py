"""What a seat was given in a stored game."""

from __future__ import annotations

from itertools import islice

from arena.errors import BadInput
from arena.model.games import Fault, Unit
from arena.model.transcript import Replay
from arena.store.games import StoredGame
from arena.store.tournaments import StoredTournament
from arena_sdk.rules import View
from arena_sdk.rules.deals import Dealer


def view_at_fault(game: StoredGame, fault: Fault) -> View:
    replay = Replay(game.rules, game.transcript)
    next(islice(replay, fault.move - 1, None))
    return replay.game.round.view(fault.seat)


def bot_seed(tournament: StoredTournament, game: StoredGame, seat: int) -> int:
    """What the `rng` of the bot in `seat` started from."""
    plan = tournament.plan
    deal, table, rotation = plan.locate(game.id - tournament.first_game)
    entrants = tuple(plan.entrants[bot] for bot in plan.tables[table])
    unit = Unit(tournament.seed, tournament.settings, entrants, table, rotation, range(deal + 1))
    return Dealer(tournament.seed, game.rules, game.seats).bot_seed(unit.cards_of(deal), seat)


def check_seat(game: StoredGame, seat: int) -> None:
    if seat not in range(len(game.seats)):
        seats = ", ".join(f"{number} ({bot})" for number, bot in enumerate(game.seats))
        raise BadInput(f"Game {game.id} has no seat {seat}. Its seats are {seats}.")
