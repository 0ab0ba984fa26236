"""Asks the person at the terminal for a move."""

from collections.abc import Sequence

from arena.replay.narration import describe_move, describe_view
from arena.text import one_line, printable
from arena_sdk.rules import Move, View


class LeftTheTable(Exception):
    """The person quit, or their input ended."""


def ask(view: View, names: Sequence[str]) -> Move:
    """A Guard is two questions, whom and what, or six players would make a menu of 45 lines."""
    unseen = ", ".join(f"{count} {card}" for card, count in view.unseen.items())
    print()
    for line in [*describe_view(view, names), f"unseen: {unseen}"]:
        print(f"  {printable(line)}")
    plays = list(dict.fromkeys(move._replace(guess=None) for move in view.legal_moves))
    play = plays[_choose("Play", [describe_move(each, view.seat, names) for each in plays])]
    moves = [move for move in view.legal_moves if move._replace(guess=None) == play]
    move = moves[_choose("Guess", [str(each.guess) for each in moves]) if len(moves) > 1 else 0]
    print()
    return move


def _choose(question: str, options: Sequence[str]) -> int:
    """The index of an option, picked by its number or by words that only it has."""
    numbers = [str(number) for number in range(1, len(options) + 1)]
    for number, option in zip(numbers, options, strict=True):
        print(f"  {number:>2}) {printable(option)}")
    while True:
        try:
            reply = input(f"{question}? ").strip().casefold()
        except EOFError:
            raise LeftTheTable from None
        except UnicodeDecodeError:
            reply = ""
        if reply in ("q", "quit"):
            raise LeftTheTable
        if reply in numbers:
            return numbers.index(reply)
        fitting = [index for index, option in enumerate(options) if _fits(reply, option)]
        if reply and len(fitting) == 1:
            return fitting[0]
        problem = f"'{one_line(reply, 40)}' picks no one choice. " if reply else ""
        print(f"{problem}Type a number from 1 to {len(options)}, or q to quit.")


def _fits(reply: str, option: str) -> bool:
    return set(reply.split()) <= set(option.casefold().replace(",", "").split())
