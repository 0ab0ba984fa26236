"""Checks a bot step by step, through real games, and says what is wrong and how to mend it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from arena.model.games import FaultKind, Limits, Snapshot, Withdrawal
from arena.quantities import duration
from arena.results.replay.narration import describe_view
from arena.text import counted, listed, shortened
from arena.tournament import run
from arena.tournament.workers.local import Workers
from arena.workbench.positions import count_rare
from arena.workbench.sparring import Bout, Mishap, Sparring
from arena_sdk.rules import Rules

# A table's games come in growing blocks, so that a slow or a broken bot is stopped early.
_BLOCKS = (range(1), range(1, 9), range(9, 73))
_GROWTH = 8
_MAIN_SECONDS, _OTHER_SECONDS, _REPEAT_SECONDS = 20.0, 4.0, 3.0
_REPEATED_GAMES, _REPEATED_TOKENS = 10, 2
_SLOW_SHARE = 1 / 3
_USUAL_RULES = Rules()
_CURES = {
    FaultKind.TIMEOUT: "Do less in a move, stop when time_left is low, or raise --move-time.",
    FaultKind.CRASH: "Keep the process running until the referee ends the stream.",
    FaultKind.ERROR: "Mend the line that the traceback ends at.",
    FaultKind.ILLEGAL: "Answer each turn, in order, with one of its legal moves.",
    FaultKind.RESOURCE: "Use less, or raise the cap: --memory sets the one on memory.",
    FaultKind.DISCONNECT: "Keep the stream open until the referee ends it.",
}


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Step:
    """`message` is one line. `detail` is the evidence: a position, a traceback, some output."""

    name: str
    verdict: Verdict
    message: str
    detail: str = ""


@dataclass(frozen=True)
class Report:
    """No step follows one that failed."""

    steps: tuple[Step, ...]

    @property
    def passed(self) -> bool:
        return all(step.verdict is not Verdict.FAILED for step in self.steps)


def check_bot(
    snapshot: Snapshot, limits: Limits, workers: Workers, rules: Rules = _USUAL_RULES
) -> Report:
    """A fault under `rules` fails the bot; one in another edition or at another table warns."""
    return Report(tuple(check_steps(snapshot, limits, workers, rules)))


def check_steps(bot: Snapshot, limits: Limits, workers: Workers, rules: Rules) -> Iterator[Step]:
    """The steps of `check_bot`, each as soon as it is known."""
    for refusal in run.admit({bot.name: bot}, limits, workers):
        yield from _not_admitted(refusal)
        return
    yield Step("starts", Verdict.OK, "It was built and launched.")
    yield Step("connects", Verdict.OK, "It said Hello to the referee.")

    sparring, patience = Sparring(bot, limits, workers), max(limits.move_time, 1.0)
    first = sparring.play(rules, _BLOCKS[0])
    # Now, while no process that has played is fit to repeat the first deal: each gets a new one.
    repeats = [] if first.mishap else _repeat(sparring, first)
    if not _first_mishap(sparring.bouts):
        _play_table(sparring, rules, _MAIN_SECONDS * patience, [first])
    if mishap := _first_mishap(sparring.bouts):
        name = "time" if mishap.cause.kind is FaultKind.TIMEOUT else "legal moves"
        yield _fault(name, Verdict.FAILED, "It", mishap)
        return
    yield Step("legal moves", Verdict.OK, f"{_played(sparring.bouts)} of {_table(rules)}.")
    yield from _repeatability(repeats)
    yield from _other_tables(sparring, rules, _OTHER_SECONDS * patience)
    yield _rare_positions(sparring.bouts)
    yield _time(sparring.bouts, limits)
    yield from _quiet_troubles(sparring.bouts)


def _not_admitted(refusal: Withdrawal) -> Iterator[Step]:
    message = f"It {refusal.reason.removeprefix('could not start: it ').rstrip('.')}."
    if "Hello" in refusal.reason:
        yield Step("starts", Verdict.OK, "It was built and launched.")
        cure = "It must open a stream to ARENA_ADDRESS, and send Hello with ARENA_TOKEN."
        yield Step("connects", Verdict.FAILED, f"{message} {cure}", refusal.output)
    else:
        cure = " What it printed shows where to look." if refusal.output.strip() else ""
        message = message.replace("?.", "?")  # Python ends some errors with a question
        yield Step("starts", Verdict.FAILED, message + cure, refusal.output)


def _play_table(
    sparring: Sparring, rules: Rules, seconds: float, played: Sequence[Bout] = ()
) -> list[Bout]:
    bouts = list(played)
    for deals in _BLOCKS[len(bouts) :]:
        if _first_mishap(bouts) or _GROWTH * sum(bout.effort.seconds for bout in bouts) > seconds:
            break
        bouts.append(sparring.play(rules, deals, rotation=len(bouts)))
    return bouts


def _other_tables(sparring: Sparring, asked: Rules, seconds: float) -> Iterator[Step]:
    for edition in ("classic", "2019"):
        sizes = [size for size in range(2, 7) if (size, edition) != (asked.players, asked.edition)]
        tables = {size: _play_table(sparring, Rules(size, edition, 1), seconds) for size in sizes}
        mishaps = {size: found for size in sizes if (found := _first_mishap(tables[size]))}
        name = f"{edition} tables"
        if mishaps:
            first = min(mishaps)
            opening = f"It forfeits games of {_sizes(list(mishaps))}. With {first}, it"
            yield _fault(name, Verdict.WARNING, opening, mishaps[first])
        else:
            bouts = [bout for table in tables.values() for bout in table]
            yield Step(name, Verdict.OK, f"{_played(bouts)} of {_sizes(sizes)}.")


def _rare_positions(bouts: Sequence[Bout]) -> Step:
    counts = count_rare(view for bout in bouts for view in bout.views())
    detail = "\n".join(f"{name}: {counted(count, 'move')}" for name, count in counts.items())
    if missed := [name for name, count in counts.items() if not count]:
        message = f"It made no move with {listed(missed)}. Try that in a test of your own."
        return Step("rare positions", Verdict.WARNING, message, detail)
    return Step("rare positions", Verdict.OK, f"It moved legally in all {len(counts)}.", detail)


def _time(bouts: Sequence[Bout], limits: Limits) -> Step:
    mean = sum(bout.effort.seconds for bout in bouts) / max(_moves(bouts), 1)
    message = (
        f"A move took {duration(mean)} on average, of the {duration(limits.move_time)} allowed."
    )
    if mean > _SLOW_SHARE * limits.move_time:
        risk = "Unless it watches time_left, it may run out of time on a slower machine."
        return Step("time", Verdict.WARNING, f"{message} {risk}")
    return Step("time", Verdict.OK, message)


def _repeat(sparring: Sparring, first: Bout) -> list[Bout]:
    """The same games one at a time, all at once, and if those differ, one at a time again."""
    whole = first.rules
    rules = Rules(whole.players, whole.edition, min(whole.tokens, _REPEATED_TOKENS))
    seconds_a_game = max(first.effort.seconds, 1e-6) * rules.tokens / whole.tokens
    deals = range(max(2, min(_REPEATED_GAMES, int(_REPEAT_SECONDS / seconds_a_game))))
    bouts = [sparring.play(rules, deals, at_once=1)]
    if not bouts[0].mishap:
        bouts.append(sparring.play(rules, deals))
    if not _first_mishap(bouts) and _differing(*bouts):
        bouts.append(sparring.play(rules, deals, at_once=1))
    return bouts


def _repeatability(repeats: Sequence[Bout]) -> Iterator[Step]:
    alone, together = repeats[:2]
    games = len(alone.games)
    if differing := _differing(alone, repeats[2]) if len(repeats) > 2 else 0:
        yield Step(
            "randomness",
            Verdict.WARNING,
            f"Played twice on the same cards, {differing} of {games} games went differently, so "
            "its games cannot be repeated, and shared state cannot be told. Take chances only "
            "from self.rng (Turn.seed, outside Python), and not from the clock.",
        )
        return
    yield Step("randomness", Verdict.OK, f"Played twice, {games} games went the same way.")
    if differing := _differing(alone, together):
        yield Step(
            "shared state",
            Verdict.WARNING,
            f"{differing} of {games} games went differently when played all at once, so its games "
            "share state. Keep a game's notes on self (by Turn.game, outside Python), and not in "
            "a global or a class attribute.",
        )
    else:
        yield Step(
            "shared state", Verdict.OK, "It plays alike one game at a time and many at once."
        )


def _quiet_troubles(bouts: Sequence[Bout]) -> Iterator[Step]:
    """An exception in `game_over`, or a crash that no turn repeats, costs no game."""
    for bout in bouts:
        for sign in () if bout.mishap else ("[arena] ", "Traceback (most recent call last):"):
            if (start := bout.effort.output.find(sign)) >= 0:
                message = "It crashed or printed a traceback, though that cost it no game."
                excerpt = "\n".join(bout.effort.output[start:].splitlines()[:12])
                yield Step("output", Verdict.WARNING, message, shortened(excerpt, 2000))
                return


def _fault(name: str, verdict: Verdict, opening: str, mishap: Mishap) -> Step:
    cause = mishap.cause
    position = describe_view(mishap.view, mishap.names) if mishap.view else []
    message = f"{opening} {cause.message.rstrip('.')}. {_CURES[cause.kind]}"
    return Step(name, verdict, message, "\n".join([*position, cause.detail]).strip())


def _first_mishap(bouts: Sequence[Bout]) -> Mishap | None:
    return next((bout.mishap for bout in bouts if bout.mishap), None)


def _differing(one: Bout, other: Bout) -> int:
    """A game that a partner forfeited says nothing about the bot."""
    return sum(
        first.transcript != second.transcript and not (first.faults or second.faults)
        for first, second in zip(one.games, other.games, strict=False)
    )


def _moves(bouts: Sequence[Bout]) -> int:
    return sum(bout.effort.moves for bout in bouts)


def _played(bouts: Sequence[Bout]) -> str:
    games = sum(len(bout.games) for bout in bouts)
    return f"{counted(_moves(bouts), 'legal move')} in {counted(games, 'game')}"


def _sizes(sizes: Sequence[int]) -> str:
    return f"{listed([str(size) for size in sizes])} players"


def _table(rules: Rules) -> str:
    return f"{rules.players} players, {rules.edition} edition"
