"""Prints a game as it is played, for `play`, or as it was stored, for `replay`."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from arena.cli import options
from arena.cli.options import PlainFormat
from arena.cli.render.output import note, print_json
from arena.cli.settings import Choices
from arena.errors import BadInput
from arena.intake.find import find_bot
from arena.results import documents
from arena.results.replay.commentary import Moment, as_json, in_words, retell
from arena.results.replay.seats import check_seat
from arena.store import games
from arena.text import counted, printable
from arena.workbench import human
from arena_sdk.rules import Rules

_HUMAN = "human"
_FILLER = "greedy"
_MOST_SEATS = 6


def play(choices: Choices, place: str, style: PlainFormat) -> None:
    from arena.workbench.exhibition import play_game  # loads gRPC, which `replay` does without

    words = choices.bots or []
    if len(words) > _MOST_SEATS:
        raise BadInput(f"A table seats {_MOST_SEATS} at most, and {len(words)} are named.")
    if choices.players is None:
        choices = replace(choices, players=max(2, len(words)))
    settings = choices.settings()
    rules = settings.rules
    if len(words) > rules.players:
        raise BadInput(f"--players is {rules.players}, but {len(words)} are named. Leave it out.")
    if words.count(_HUMAN) > 1:
        raise BadInput("Only one seat can be human: two at one terminal would see both hands.")
    if _HUMAN in words and style is PlainFormat.JSON:
        raise BadInput("A human cannot play in JSON. Leave out --format.")

    stored = options.stored_bots(place)
    words = words + [_FILLER] * (rules.players - len(words))
    bots = [None if word == _HUMAN else find_bot(word, stored) for word in words]
    names = _distinct([bot.name if bot else _HUMAN for bot in bots])
    ask = partial(human.ask, names=names)
    seats = {name: bot or ask for name, bot in zip(names, bots, strict=True)}
    seed = choices.seed or secrets.token_hex(16)
    with contextlib.closing(play_game(seats, rules, settings.limits, seed)) as moments:
        if style is PlainFormat.JSON:
            setup = {"seed": seed, "rules": documents.rules(rules), "seats": names}
            print_json({**setup, **as_json(moments)})
            return
        try:
            _print(_heading(rules, names), moments, names)
        except human.LeftTheTable:
            print("\nYou left the table, so the game ends here.")
    if choices.seed is None:
        note(f"For the same cards again, add: --seed {seed}")


def replay(
    game_id: int, seat: int | None, server: str | None, place: str, style: PlainFormat
) -> None:
    if server is None:
        with options.database(place) as db, db.read() as session:
            game = games.load(session, game_id)
        own = set(range(len(game.seats)))
    else:
        from arena.server.client import fetch_game

        game, seeds = fetch_game(server, game_id)
        own = set(seeds)
    if seat is not None:
        check_seat(game, seat)
    moments = retell(game, seat)
    if style is PlainFormat.JSON:
        setup = {**documents.game(game), "rules": documents.rules(game.rules), "seat": seat}
        print_json({**setup, **as_json(moments)})
        return
    witness = "" if seat is None else f", as {game.seats[seat]} saw it"
    title = f"Game {game.id} of tournament {game.tournament}{witness}."
    _print(f"{title}\n{_heading(game.rules, game.seats)}", moments, game.seats)
    for fault in game.faults:
        if fault.seat in own and seat in (None, fault.seat):
            words = ["bot", "debug", game.seats[fault.seat], game.id]
            debug = (
                options.command(*words, "--server", server)
                if server
                else options.command(*words, db=place)
            )
            print(printable(f"See the fault at move {fault.move}: {debug}"))


def _heading(rules: Rules, names: Sequence[str]) -> str:
    seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(names))
    return (
        f"The {rules.edition} edition, first to {counted(rules.tokens, 'token')}. Seats: {seats}."
    )


def _print(heading: str, moments: Iterable[Moment], names: Sequence[str]) -> None:
    """The heading waits for the first moment, since a bot may yet fail to start."""
    lines = [heading]
    for moment in moments:
        print(printable("\n".join([*lines, *in_words(moment, names)])), flush=True)
        lines = []


def _distinct(wanted: Sequence[str]) -> list[str]:
    names: list[str] = []
    for wish in wanted:
        name, number = wish, 1
        while name in names:
            number += 1
            name = f"{wish}#{number}"
        names.append(name)
    return names
