"""Plays a comparison for `arena compare`, shows its interval narrowing, and gives the verdict."""

from __future__ import annotations

import math
import secrets
import textwrap
from collections.abc import Iterator, Sequence
from time import monotonic

from arena.cli import options
from arena.cli.options import PlainFormat
from arena.cli.render.output import note, print_json
from arena.cli.settings import Choices
from arena.cli.workers import open_workers
from arena.errors import BadInput, Failure
from arena.intake.find import find_bot
from arena.model.games import FaultKind, short_version
from arena.ratings.sequential import Verdict, interval, win_rate
from arena.results import documents
from arena.results.standings import describe_rules
from arena.text import counted, listed, printable
from arena.tournament.compare import Comparison, Side

_USUAL_FIELD = "counting"
_LINE_GROWTH, _LINE_SECONDS = 1.4, 10
_SCALE_REACH, _SCALE_STEPS = 0.2, 20
_DETAIL_LINES = 12


def start(
    new: str,
    old: str,
    field: Sequence[str],
    margin: float,
    choices: Choices,
    place: str,
    style: PlainFormat,
) -> None:
    words = [new, old, *(field or [_USUAL_FIELD] * (choices.rules().players > 2))]
    comparison = _prepare(words, margin, choices, place)
    names = _names(comparison)
    against = listed([names[side] for side in comparison.field])
    note(
        f"Comparing {names[comparison.new]} with {names[comparison.old]}"
        + (f", each against {against}" if against else "")
        + f": {describe_rules(comparison.settings.rules)}."
    )
    if new != old and comparison.new.bot.digest == comparison.old.bot.digest:
        note(f"{new} and {old} are the same files, so expect no difference.")
    with open_workers(choices) as workers:
        _follow(comparison, comparison.play(workers))
    for side, word in zip(comparison.sides, words, strict=True):
        _report_faults(side, names[side], options.command("bot", "check", word, db=place))
    if style is PlainFormat.JSON:
        print_json(_document(comparison, names))
    for side in comparison.withdrawn:
        raise Failure(f"There is no verdict: {names[side]} {side.withdrawn}")
    if style is PlainFormat.TABLE:
        print(printable("\n".join(_lines(comparison, names))))


def _prepare(words: Sequence[str], margin: float, choices: Choices, place: str) -> Comparison:
    settings = choices.settings()
    if not 0 <= margin < 0.5:
        raise BadInput(
            f"--margin must be from 0 to under 0.5, not {margin:g}. For 48% to 52%, give 0.02."
        )
    if len(words) - 1 > settings.rules.players:
        raise BadInput(
            f"--field names {len(words) - 2} bots, but a table of {settings.rules.players} has "
            f"room for {settings.rules.players - 1}. Name fewer, or raise --players."
        )
    stored = options.stored_bots(place)
    new, old, *field = bots = [find_bot(word, stored) for word in words]
    for bot in bots:
        if bot.remote:
            raise BadInput(f"{bot.name} is a remote bot, so it cannot be started here.")
    seed = choices.seed or secrets.token_hex(16)
    comparison = Comparison(new, old, field, settings, seed, margin)
    if settings.games < comparison.games_a_deal:
        raise BadInput(f"--games must be at least {comparison.games_a_deal}, for one whole deal.")
    return comparison


def _names(comparison: Comparison) -> dict[Side, str]:
    """Two versions of a bot often have one name."""
    names = {side: side.bot.name for side in comparison.sides}
    taken = list(names.values())
    for side, role in ((comparison.new, "new"), (comparison.old, "old")):
        if taken.count(names[side]) > 1:
            names[side] += f" ({role})"
    return names


def _follow(comparison: Comparison, looks: Iterator[None]) -> None:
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


def _report_faults(side: Side, name: str, command: str) -> None:
    for kind, cause in side.causes.items():
        note(
            f"{name} forfeited {counted(side.faults[kind], 'game')} ({kind}). "
            f"In the first, it {cause.message}"
        )
        _quote(cause.detail)
    if not side.causes:
        _quote(side.last_words)
    if side.causes or side.withdrawn:
        note(f"See why: {command}")


def _quote(text: str) -> None:
    if lines := text.rstrip().splitlines()[-_DETAIL_LINES:]:
        note(textwrap.indent("\n".join(lines), "  | "))


def _lines(comparison: Comparison, names: dict[Side, str]) -> Iterator[str]:
    new, old, margin = names[comparison.new], names[comparison.old], 100 * comparison.margin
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
        if side.faults:
            yield f"{names[side]} lost {counted(side.faults.total(), 'game')} by its own fault."
    yield f"Seed: {comparison.seed}"


def _document(comparison: Comparison, names: dict[Side, str]) -> documents.Document:
    def record(side: Side) -> documents.Document:
        return {
            "bot": names[side],
            "version": short_version(side.bot.digest),
            "games": side.games,
            "wins": side.wins,
            "faults": {kind.value: side.faults[kind] for kind in FaultKind},
        }

    return {
        "verdict": comparison.verdict.value,
        "games": comparison.games,
        "win_rate": round(win_rate(comparison.scores), 6),
        "interval": [round(end, 6) for end in interval(comparison.scores)],
        "margin": comparison.margin,
        "seed": comparison.seed,
        "rules": documents.rules(comparison.settings.rules),
        "new": record(comparison.new),
        "old": record(comparison.old),
        "field": [record(side) for side in comparison.field],
        "withdrawn": [
            {"bot": names[side], "reason": side.withdrawn} for side in comparison.withdrawn
        ],
    }
