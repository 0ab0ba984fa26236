"""Games, files and receipts, to and from the messages of CompetitionService."""

from collections.abc import Iterator, Mapping

from arena.competition.uploads import Receipt
from arena.model import Cause, Fault, FaultKind, Snapshot, StoredGame
from arena.model.reasons import quoted
from arena_sdk.rules import Rules
from arena_sdk.v1 import competition_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["CompetitionService"].full_name
_PIECE_BYTES = 1 << 19


def pieces_of(bot: Snapshot) -> Iterator[pb.FilePiece]:
    for path, content in bot.files.items():
        for start in range(0, len(content) or 1, _PIECE_BYTES):
            yield pb.FilePiece(path=path, content=content[start : start + _PIECE_BYTES])


def pack_receipt(receipt: Receipt, page: str) -> pb.SubmitResponse:
    return pb.SubmitResponse(
        accepted=receipt.accepted,
        name=receipt.bot,
        version=receipt.version,
        steps=[pb.CheckStep(**step.model_dump()) for step in receipt.steps],
        replaced=receipt.replaced,
        page=page,
        check_flags=receipt.check_flags,
        closes=receipt.closes.isoformat() if receipt.closes else "",
    )


def pack_game(game: StoredGame, seeds: Mapping[int, int]) -> pb.PlayedGame:
    """`seeds` are by the owner's seats. Of any other's fault, only the kind is told."""
    return pb.PlayedGame(
        id=game.id,
        tournament=game.tournament,
        edition=game.rules.edition,
        tokens_to_win=game.rules.tokens,
        deal=game.deal,
        rated=game.rated,
        seats=[
            pb.PlayedSeat(
                bot=bot, rank=game.ranks[seat], tokens=game.tokens[seat], seed=seeds.get(seat)
            )
            for seat, bot in enumerate(game.seats)
        ],
        faults=[
            pb.PlayedFault(
                seat=fault.seat,
                move=fault.move,
                kind=fault.cause.kind.value,
                message=fault.cause.message if fault.seat in seeds else "",
                detail=fault.cause.detail if fault.seat in seeds else "",
            )
            for fault in game.faults
        ],
        transcript=game.transcript,
    )


def read_game(game: pb.PlayedGame) -> tuple[StoredGame, dict[int, int]]:
    seats = game.seats
    stored = StoredGame(
        game.id,
        game.tournament,
        Rules(len(seats), game.edition, game.tokens_to_win),
        game.deal,
        game.rated,
        tuple(seat.bot for seat in seats),
        tuple(seat.rank for seat in seats),
        tuple(seat.tokens for seat in seats),
        tuple(
            Fault(
                each.seat, each.move, Cause(quoted(FaultKind(each.kind), each.message), each.detail)
            )
            for each in game.faults
        ),
        game.transcript,
    )
    return stored, {number: seat.seed for number, seat in enumerate(seats) if seat.HasField("seed")}
