"""One game under the real referee, followed move by move. A person may take a seat."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue

from arena.errors import CannotStart, Failure
from arena.launch.build.install import install
from arena.launch.launched import Launched
from arena.launch.launcher import on_referee_thread
from arena.launch.lobby import Lobby
from arena.model.games import Cause, Entrant, Limits, Settings, Snapshot, Unit, UnitResult, Usage
from arena.referee.transport import Link
from arena.referee.unit import Contestant, play_table
from arena.results.replay.commentary import Commentary, Moment, Printed
from arena.tournament.workers.local import scratch_folder
from arena_sdk.rules import Move, Rules, View
from arena_sdk.rules.deals import Dealer
from arena_sdk.rules.game import Game
from arena_sdk.v1 import referee_pb2 as pb

Person = Callable[[View], Move]
"""Asks somebody for a legal move."""

_GOODBYE_SECONDS = 0.5


def play_game(
    seats: Mapping[str, Snapshot | Person], rules: Rules, limits: Limits, seed: str
) -> Generator[Moment, None, None]:
    """`seats` are by name, in order. If one is a person's, only what it may see is told."""
    names, players = list(seats), list(seats.values())
    onlooker = next((seat for seat, each in enumerate(players) if callable(each)), None)
    dealer = Dealer(seed, rules, names)
    game = Game(rules, dealer.decks(0))  # the referee has its own; this one follows its rulings
    commentary = Commentary(game, onlooker)
    with (
        scratch_folder() as scratch,
        contextlib.closing(_Table(scratch, onlooker is None)) as table,
    ):
        table.start(seats, Settings(rules, limits), seed, dealer.seating(range(len(names)), 0, 0))
        yield from commentary.news()
        while not game.over:
            if callable(person := players[game.round.turn]):
                view = game.round.view(game.round.turn)
                table.answer(view.legal_moves.index(person(view)))
            ruling, printed = table.next_ruling()
            if isinstance(ruling, Cause):
                game.forfeit()
            else:
                game.choose(ruling)
            yield from printed
            yield from commentary.news(ruling if isinstance(ruling, Cause) else None)
        yield from table.last_words()


class _Chair:
    """A person's seat, as the referee's contestant."""

    def __init__(self) -> None:
        self._link = Link(pb.Hello())

    async def connect(self) -> Link:
        return self._link

    async def stop(self, breach: Cause | None) -> Cause:
        raise AssertionError(f"a person's seat broke the protocol: {breach}")

    def usage(self) -> Usage:
        return Usage(0, 0, runnable=True)  # as if always waiting for a CPU, so no clock runs

    def take_output(self) -> str:
        return ""

    async def answer(self, move: int) -> None:
        while True:
            message = pb.PlayResponse.FromString(await self._link.outbox.get() or b"")
            for turn in message.batch.turns:
                answers = pb.Answers(answers=[pb.Answer(turn=turn.id, move=move)])
                self._link.heard(pb.PlayRequest(answers=answers).SerializeToString())
                return


class _Table:
    """The referee's thread and the bots' processes, as seen from the caller's thread."""

    def __init__(self, scratch: Path, shows_prints: bool) -> None:
        self._scratch, self._shows_prints = scratch, shows_prints
        self._lobby, self._chair = Lobby(), _Chair()
        self._bots: dict[int, Launched] = {}
        self._rulings: SimpleQueue[tuple[int | Cause, list[Printed]] | None] = SimpleQueue()
        self._stack = contextlib.ExitStack()

    def start(
        self,
        seats: Mapping[str, Snapshot | Person],
        settings: Settings,
        seed: str,
        order: list[int],
    ) -> None:
        """The referee will put its entrant number `order[seat]` in each seat."""
        on_referee_thread(self._lobby.open(self._scratch)).result()
        self._stack.callback(lambda: on_referee_thread(self._leave()).result())
        self._launch(seats, settings.limits)
        self._seat_of = sorted(range(len(seats)), key=order.__getitem__)
        entrants = tuple(Entrant(list(seats)[seat], "") for seat in self._seat_of)
        contestants: Sequence[Contestant]
        contestants = [self._bots.get(seat, self._chair) for seat in self._seat_of]
        unit = Unit(seed, settings, entrants, 0, 0, range(1))
        self._result = on_referee_thread(play_table(unit, contestants, self._watch))
        self._result.add_done_callback(lambda _: self._rulings.put(None))
        self._stack.callback(self._result.cancel)

    def answer(self, move: int) -> None:
        self._stack.callback(on_referee_thread(self._chair.answer(move)).cancel)

    def next_ruling(self) -> tuple[int | Cause, list[Printed]]:
        if (ruling := self._rulings.get()) is None:
            gone = self._result.result().withdrawals[0]
            raise _refusal(gone.bot, CannotStart(gone.reason, gone.output))
        return ruling

    def last_words(self) -> Iterator[Printed]:
        """What the bots print on hearing that the game is over."""
        result: UnitResult = self._result.result()
        on_referee_thread(self._dismiss(_GOODBYE_SECONDS)).result()
        for seat, effort in zip(self._seat_of, result.efforts, strict=True):
            if effort.output and self._shows_prints:
                yield Printed(seat, effort.output)
        yield from self._printed()

    def close(self) -> None:
        self._stack.close()

    def _launch(self, seats: Mapping[str, Snapshot | Person], limits: Limits) -> None:
        programs = {}
        for seat, (name, bot) in enumerate(seats.items()):
            if isinstance(bot, Snapshot):
                try:
                    if bot.digest not in programs:
                        programs[bot.digest] = install(bot, self._scratch / "bots", limits)
                    self._bots[seat] = Launched(programs[bot.digest], limits, self._lobby)
                    on_referee_thread(self._bots[seat].connect()).result()
                except CannotStart as error:
                    raise _refusal(name, error) from None

    def _watch(self, ruling: int | Cause) -> None:
        self._rulings.put((ruling, self._printed()))

    def _printed(self) -> list[Printed]:
        taken = [Printed(seat, bot.take_output()) for seat, bot in self._bots.items()]
        return [each for each in taken if each.text and self._shows_prints]

    async def _dismiss(self, grace: float) -> None:
        await asyncio.gather(*(bot.close(grace) for bot in self._bots.values()))

    async def _leave(self) -> None:
        await self._dismiss(0)
        await self._lobby.close()


def _refusal(name: str, error: CannotStart) -> Failure:
    return Failure(f"{name} {error.reason}\n{error.output}".rstrip())
