"""A finished tournament as JSON Lines, from which anyone can check and recompute it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from sqlmodel import Session

from arena.errors import BadInput
from arena.model.transcript import Replay
from arena.results import documents
from arena.results.documents import Document
from arena.results.standings import tournament_table
from arena.store import games
from arena.store.tournaments import Status
from arena_sdk.rules import Card, Move, Round

FORMAT = 1
CARD_NAMES = {card: card.name.lower() for card in Card}


def export_lines(session: Session, tournament_id: int) -> Iterator[str]:
    table = tournament_table(session, tournament_id)
    tournament, plan = table.tournament, table.tournament.plan
    if tournament.status is not Status.FINISHED:
        raise BadInput(
            f"Tournament {tournament.id} has not finished, and an export would give away deals "
            f"that are still in play. Finish it: arena tournament resume {tournament.id}"
        )
    yield _line(
        {
            "format": FORMAT,
            "tournament": documents.tournament(table),
            "rules": documents.rules(tournament.rules),
            "trueskill": tournament.trueskill,
            "schedule": {
                "bots": [entrant.name for entrant in plan.entrants],
                "remote": [entrant.name for entrant in plan.entrants if entrant.remote],
                "newcomers": plan.newcomers,
                "max_tables": tournament.settings.max_tables,
                "deals": plan.deals,
                "first_game": tournament.first_game,
            },
        }
    )
    for game in games.in_rating_order(session, tournament):
        played = rounds(game)
        yield _line({**documents.game(game), "checksum": checksum(played), "rounds": played})


def checksum(played: list[Document]) -> str:
    """Gives away a changed move even if it is legal, and changes nothing that follows."""
    text = json.dumps(played, separators=(",", ":"), sort_keys=True)
    return sha256(text.encode()).hexdigest()[:16]


def rounds(game: games.StoredGame) -> list[Document]:
    replay = Replay(game.rules, game.transcript)
    kinds = {fault.seat: fault.cause.kind.value for fault in game.faults}
    played: list[Document] = []
    for move in replay:
        state = replay.game
        if len(played) < len(state.decks):
            deck = [CARD_NAMES[card] for card in state.decks[-1]]
            played.append({"starter": state.starter, "deck": deck, "moves": []})
        seat, moves = state.round.turn, played[-1]["moves"]
        if move is None:
            moves.append({"seat": seat, "forfeit": kinds[seat]})
        elif move.keep is not None:  # a Chancellor's two decisions are written as one move
            moves[-1].update(move_fields(move))
        else:
            moves.append({"seat": seat, **move_fields(move)})
    for document, ended in zip(played, replay.game.ended, strict=True):
        document.update(round_ending(ended))
    return played


def round_ending(ended: Round) -> Document:
    fields = {"winners": list(ended.winners)}
    if ended.rules.edition != "classic":
        fields["spy_bonus"] = [] if ended.spy_bonus is None else [ended.spy_bonus]
    return fields


def move_fields(move: Move) -> Document:
    fields: dict[str, Any] = {"card": CARD_NAMES[move.card]}
    if move.target is not None:
        fields["target"] = move.target
    if move.guess is not None:
        fields["guess"] = CARD_NAMES[move.guess]
    if move.keep is not None:
        fields |= {
            "keep": CARD_NAMES[move.keep],
            "bottom": [CARD_NAMES[card] for card in move.bottom],
        }
    return fields


def _line(document: Document) -> str:
    return json.dumps(document, separators=(",", ":"))
