"""The lines of an export, a `Header` and then a `WrittenGame` for each game, and writing them."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Annotated, NotRequired, Required

from pydantic import Field
from sqlmodel import Session
from typing_extensions import TypedDict

from arena.errors import BadInput
from arena.model import Action, FaultKind, Order, StoredGame
from arena.model.scores import rated_pairs
from arena.standings.documents import Document, GameSummary, TournamentDocument
from arena.standings.ranking import tournament_document, tournament_standings
from arena.store import games
from arena.store.tournaments import StoredTournament
from arena_sdk.rules import Card, Move, Round, Rules

FORMAT = 2
"""The newest. Only games that are rated in pairs need it."""
CARD_NAMES: dict[int, str] = {card: card.name.lower() for card in Card}


class Schedule(Document):
    bots: list[str]
    remote: list[str]
    newcomers: list[str]
    max_tables: int = Field(ge=1, le=100_000)
    deals: int = Field(ge=1, le=10**9)
    first_game: int = Field(ge=1, le=2**63)


class Header(Document):
    format: int
    tournament: TournamentDocument
    rules: Rules
    trueskill: dict[str, float]
    schedule: Schedule
    order: Order = Order.SCHEDULE


class WrittenMove(TypedDict, total=False):
    """A `card`, or a `forfeit`. A Chancellor's two decisions are written as one move."""

    seat: Required[int]
    forfeit: FaultKind
    card: str
    target: Annotated[int, Field(ge=0, lt=100)]
    guess: str
    keep: str
    bottom: Annotated[list[str], Field(max_length=2)]


class WrittenRound(TypedDict):
    starter: int
    deck: list[str]
    moves: list[WrittenMove]
    winners: list[int]
    spy_bonus: NotRequired[list[int]]


class WrittenGame(GameSummary, extra="forbid"):
    rated_pairs: list[tuple[str, str]] | None = None
    checksum: str
    rounds: list[WrittenRound]


def format_for(order: Order) -> int:
    return FORMAT if order is Order.PAIRS else 1


def written_pairs(game: GameSummary | StoredGame, order: Order) -> list[tuple[str, str]] | None:
    """What TrueSkill was fed from a game, unless that was its `ranks`."""
    if order is not Order.PAIRS:
        return None
    return rated_pairs(game.seats, game.ranks) if game.rated else []


def checksum(rounds: list[WrittenRound]) -> str:
    """Gives away a changed move even if it is legal, and changes nothing that follows."""
    text = json.dumps(rounds, separators=(",", ":"), sort_keys=True)
    return sha256(text.encode()).hexdigest()[:16]


def written_round(
    ended: Round, starter: int, deck: Sequence[int], moves: list[WrittenMove]
) -> WrittenRound:
    cards = [CARD_NAMES[card] for card in deck]
    written = WrittenRound(starter=starter, deck=cards, moves=moves, winners=list(ended.winners))
    if ended.rules.edition != "classic":
        written["spy_bonus"] = [] if ended.spy_bonus is None else [ended.spy_bonus]
    return written


def written_move(seat: int, move: Move) -> WrittenMove:
    written = WrittenMove(seat=seat, card=CARD_NAMES[move.card])
    if move.target is not None:
        written["target"] = move.target
    if move.guess is not None:
        written["guess"] = CARD_NAMES[move.guess]
    if move.keep is not None:
        written["keep"] = CARD_NAMES[move.keep]
        written["bottom"] = [CARD_NAMES[card] for card in move.bottom]
    return written


def export_lines(session: Session, tournament: StoredTournament) -> Iterator[str]:
    for action in (Action.RANK, Action.EXPORT):
        tournament.purpose.check(action, tournament.id)
    if not tournament.finished:
        raise BadInput(
            f"Tournament {tournament.id} has not finished, and an export would give away deals "
            "that are still in play."
        ).suggest("Finish it", "tournament", "resume", tournament.id)
    plan = tournament.plan
    schedule = Schedule.of(
        plan,
        bots=[entrant.name for entrant in plan.entrants],
        remote=[entrant.name for entrant in plan.entrants if entrant.remote],
        max_tables=tournament.settings.max_tables,
        first_game=tournament.first_game,
    )
    document = tournament_document(tournament, tournament_standings(session, tournament))
    order = tournament.order
    yield _line(
        Header.of(tournament, format=format_for(order), tournament=document, schedule=schedule)
    )
    for game in games.in_rating_order(session, tournament):
        rounds, pairs = _rounds(game), written_pairs(game, order)
        line = WrittenGame.of_game(
            game, rated_pairs=pairs, checksum=checksum(rounds), rounds=rounds
        )
        yield _line(line, without={"rated_pairs"} if pairs is None else None)


def _rounds(game: StoredGame) -> list[WrittenRound]:
    replay, kinds = game.replay(), {fault.seat: fault.cause.kind for fault in game.faults}
    state = replay.game
    played: list[list[WrittenMove]] = []
    for move in replay:
        if len(played) < len(state.decks):
            played.append([])
        seat, moves = state.round.turn, played[-1]
        if move and move.keep is not None:
            moves.pop()
        moves.append(written_move(seat, move) if move else {"seat": seat, "forfeit": kinds[seat]})
    return [
        written_round(ended, moves[0]["seat"], deck, moves)
        for ended, deck, moves in zip(state.ended, state.decks, played, strict=True)
    ]


def _line(document: Document, without: set[str] | None = None) -> str:
    """In ASCII, which survives any shell's redirection."""
    return json.dumps(document.model_dump(mode="json", exclude=without), separators=(",", ":"))
