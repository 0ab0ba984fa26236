"""A comparison's interval as it narrows, its faults, and its verdict."""

import math
import textwrap
from collections.abc import Callable, Iterator
from time import monotonic

from arena.notes import note
from arena.ratings.sequential import Verdict, interval, win_rate
from arena.text import counted
from arena.tournament.compare import Comparison, Side

_LINE_GROWTH, _LINE_SECONDS = 1.4, 10
_SCALE_REACH, _SCALE_STEPS = 0.2, 20
_DETAIL_LINES = 12
_DEALS_SHOWN = 5


def follow(comparison: Comparison, looks: Iterator[None]) -> None:
    """A line for the first look and the last, and for fewer and fewer of those between."""
    games, shown = 0, monotonic()
    for _ in looks:
        if comparison.games > games * _LINE_GROWTH or monotonic() - shown > _LINE_SECONDS:
            games, shown = comparison.games, monotonic()
            note(_look(comparison))
    if comparison.games > games:
        note(_look(comparison))


def _look(comparison: Comparison) -> str:
    low, high = interval(comparison.scores)
    step = _SCALE_REACH / _SCALE_STEPS
    first, last = (
        max(-_SCALE_STEPS, min(_SCALE_STEPS, cell))
        for cell in (math.ceil((low - 0.5) / step - 0.5), math.floor((high - 0.5) / step + 0.5))
    )
    scale = "".join(
        "|" if cell == 0 else "=" if first <= cell <= last else "."
        for cell in range(-_SCALE_STEPS, _SCALE_STEPS + 1)
    )
    return f"{comparison.games:>7,} games  {low:6.1%} to {high:6.1%}  30% {scale} 70%"


def report_faults(side: Side, command: str) -> None:
    for kind, cause in side.causes.items():
        note(
            f"{side.bot} forfeited {counted(side.faults[kind], 'game')} ({kind}). "
            f"In the first, it {cause.message}"
        )
        _quote(cause.detail)
    if side.withdrawn and not side.causes:
        _quote(side.withdrawn.output)
    if side.causes or side.withdrawn:
        note(f"See why: {command}")


def _quote(text: str) -> None:
    if lines := text.rstrip().splitlines()[-_DETAIL_LINES:]:
        note(textwrap.indent("\n".join(lines), "  | "))


def verdict_lines(comparison: Comparison) -> Iterator[str]:
    new, old, margin = comparison.new.bot, comparison.old.bot, 100 * comparison.margin
    yield {
        Verdict.BETTER: f"{new} is better than {old}.",
        Verdict.WORSE: f"{new} is worse than {old}.",
        Verdict.EQUAL: f"{new} is equal to {old}, to within {margin:g} points of a 50% win rate.",
        Verdict.UNDECIDED: f"It is undecided whether {new} is better than {old}. "
        "Raise --games, or widen --margin.",
    }[comparison.verdict]
    low, high = interval(comparison.scores)
    yield (
        f"Win rate: {win_rate(comparison.scores):.1%} ({low:.1%} to {high:.1%} at 95%), "
        f"after {counted(comparison.games, 'game')}."
    )
    if comparison.field:
        mine, theirs = (side.wins / side.games for side in (comparison.new, comparison.old))
        yield (
            f"That sets game against game, so 50% is level. Against the field, {new} won "
            f"{mine:.1%} and {old} {theirs:.1%}."
        )
    if comparison.scores.keys() == {0.5}:
        yield "Every deal was a tie: the two may well be making the same moves."
    for side in comparison.sides:
        if lost := sum(side.faults.values()):
            yield f"{side.bot} lost {counted(lost, 'game')} by its own fault."
    yield f"Seed: {comparison.seed}"


def kept_lines(comparison: Comparison, command: Callable[..., str]) -> Iterator[str]:
    """Where the games are, and the first few deals that only one of the two won."""
    if comparison.tournament is None:
        return
    new, old = comparison.new.bot, comparison.old.bot
    losses_first = sorted(comparison.split_deals, key=lambda deal: deal.winner == "new")
    for winner, verb, other in (("old", "lost", "won"), ("new", "won", "lost")):
        deals = [deal for deal in losses_first if deal.winner == winner]
        some = ", such as" * (len(deals) > _DEALS_SHOWN)
        yield (
            f"\n{new} {verb} {counted(len(deals), 'deal')} that {old} {other} from the same seat"
            + (f"{some}:" if deals else ".")
        )
        for deal in deals[:_DEALS_SHOWN]:
            yield (
                f"  game {deal.new_game}, in seat {deal.seat}: {old}'s was game {deal.old_game}, "
                f"and they part at move {deal.move}"
            )
    yield ""
    for deal in losses_first[:1]:
        yield f"Replay one:     {command('replay', deal.new_game, '--seat', deal.seat)}"
    yield f"List the games: {command('games', '--tournament', comparison.tournament)}"
