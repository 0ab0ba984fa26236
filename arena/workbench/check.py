"""Checks a bot step by step, through real games, and says what is wrong and how to mend it."""

import gc
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any

from arena.builtins.bots import check_table
from arena.intake.find import find_bot
from arena.intake.manifest import manifest_of
from arena.launch import probe
from arena.launch.launcher import launching
from arena.model import FaultKind, Limits, Settings, Snapshot, Withdrawal, WithdrawalKind, reasons
from arena.model.bots import Protocol
from arena.model.document import Document
from arena.quantities import duration
from arena.replay.narration import describe_view
from arena.store.opening import BotsInStore
from arena.text import counted, listed, printable, shortened
from arena.tournament.workers.interface import Workers
from arena.workbench import imports
from arena.workbench.practice import Block, Drill, Forfeit, Practice, count_rare
from arena_sdk.rules import Rules

# A table's games come in growing blocks, so that a slow or a broken bot is stopped early.
_BLOCKS = (range(1), range(1, 9), range(9, 73))
_MAIN_SECONDS, _OTHER_SECONDS, _REPEAT_SECONDS = 20.0, 4.0, 3.0
_REPEATED_GAMES, _REPEATED_TOKENS = 10, 2
_EDITIONS = ("classic", "2019")
_SLOW_SHARE = 1 / 3
_STDIO = ' If it reads its turns from standard input, add protocol = "stdio" to its bot.toml.'


class StepVerdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Step(Document):
    """`message` is one line. `detail` is the evidence: a position, a traceback, some output."""

    name: str
    verdict: StepVerdict
    message: str
    detail: str


class Report(Document):
    """No step follows one that failed."""

    bot: str
    passed: bool
    steps: list[Step]


def check_named(
    word: str, db: str, settings: Settings, tell: Callable[[Step], None] | None
) -> Report:
    """Check the bot that `word` names, on this machine."""
    bot = find_bot(word, BotsInStore(db))
    settings = probe.settle(settings, [bot])
    check_table([bot], settings.rules)
    gc.set_threshold(200_000)  # games in flight have no cycles to collect
    # With more cores, starting a set of processes for each would cost more than the games.
    with launching(cores=2) as launcher:
        return check_bot(bot, settings.limits, launcher, settings.rules, tell, Path(word))


def check_bot(
    bot: Snapshot,
    limits: Limits,
    workers: Workers,
    rules: Rules,
    tell: Callable[[Step], None] | None = None,
    source: Path | None = None,
) -> Report:
    """A fault under `rules` fails the bot; one in another edition or at another table warns.

    With the `source` that its author named, its imports are checked too.
    """
    steps = []
    troubles = imports.troubles(bot, source) if source else ()
    warnings = [_step("imports", StepVerdict.WARNING, trouble) for trouble in troubles]
    for step in chain(warnings, check_steps(bot, limits, workers, rules)):
        steps.append(step)
        if tell:
            tell(step)
    return Report(bot=bot.name, passed=steps[-1].verdict is not StepVerdict.FAILED, steps=steps)


def check_steps(bot: Snapshot, limits: Limits, workers: Workers, rules: Rules) -> Iterator[Step]:
    """The steps of `check_bot`, each as soon as it is known."""
    grpc = manifest_of(bot.files).protocol is not Protocol.STDIO
    practice, patience = Practice(bot, limits, workers), max(limits.move_time, 1.0)
    if practice.refusal:
        yield from _not_admitted(practice.refusal, grpc)
        return
    yield _step("starts", StepVerdict.OK, "It was built and launched.")
    greeting = "It said Hello to the referee." if grpc else "It answered a trial turn."
    yield _step("connects", StepVerdict.OK, greeting)

    (first,) = practice.play(Drill(rules, _BLOCKS[0]))
    # Now, while no process that has played is fit to repeat the first deal: each gets a new one.
    repeats = [] if first.forfeit else _repeat(practice, first)
    if not _first_forfeit(practice.blocks):
        _play_tables(practice, {rules: [first]}, _MAIN_SECONDS * patience)
    if forfeit := _first_forfeit(practice.blocks):
        name = "time" if forfeit.cause.kind is FaultKind.TIMEOUT else "legal moves"
        yield _fault(name, StepVerdict.FAILED, "It", forfeit)
        return
    yield _step("legal moves", StepVerdict.OK, f"{_played(practice.blocks)} of {_table(rules)}.")
    yield from _repeatability(repeats)
    yield from _other_tables(practice, rules, _OTHER_SECONDS * patience)
    yield _rare_positions(practice.blocks)
    yield _time(practice.blocks, limits)
    yield from _quiet_troubles(practice.blocks)


def _step(name: str, verdict: StepVerdict, message: str, detail: str = "") -> Step:
    return Step(name=name, verdict=verdict, message=printable(message), detail=printable(detail))


def _not_admitted(refusal: Withdrawal, grpc: bool) -> Iterator[Step]:
    reason: Any = refusal.reason
    if reason.kind is WithdrawalKind.NOT_STARTED:
        reason = reason.fields["how"]
    message = f"It {str(reason).rstrip('.')}."
    if reason.kind is WithdrawalKind.NOT_CONNECTED:
        yield _step("starts", StepVerdict.OK, "It was built and launched.")
        cure = f" It must open a stream to ARENA_ADDRESS, and send Hello with ARENA_TOKEN.{_STDIO}"
        yield _step("connects", StepVerdict.FAILED, message + cure * grpc, refusal.output)
    else:
        cure = " What it printed shows where to look." if refusal.output.strip() else ""
        if grpc and reason.fields.get("status") == 0:  # as when its input is empty
            cure += _STDIO
        message = message.replace("?.", "?")  # Python ends some errors with a question
        yield _step("starts", StepVerdict.FAILED, message + cure, refusal.output)


def _play_tables(practice: Practice, tables: dict[Rules, list[Block]], seconds: float) -> None:
    """Add to each table's blocks, until it has a forfeit or the next would take over `seconds`."""
    while orders := [each for table in tables.items() for each in _affordable(*table, seconds)]:
        for order, block in zip(orders, practice.play(*orders), strict=True):
            tables[order.rules].append(block)


def _affordable(rules: Rules, played: Sequence[Block], seconds: float) -> list[Drill]:
    orders = [Drill(rules, deals, rotation) for rotation, deals in enumerate(_BLOCKS)]
    if not played or _first_forfeit(played):
        return [] if played else orders[:1]
    pace = sum(block.activity.seconds for block in played) / _BLOCKS[len(played) - 1].stop
    return [order for order in orders[len(played) :] if pace * len(order.deals) <= seconds]


def _other_tables(practice: Practice, asked: Rules, seconds: float) -> Iterator[Step]:
    played: dict[Rules, list[Block]] = {
        Rules(size, edition, 1): []
        for edition in _EDITIONS
        for size in range(2, 7)
        if (size, edition) != (asked.players, asked.edition)
    }
    _play_tables(practice, played, seconds)
    for edition in _EDITIONS:
        tables = {rules.players: played[rules] for rules in played if rules.edition == edition}
        sizes = list(tables)
        forfeits = {size: found for size in sizes if (found := _first_forfeit(tables[size]))}
        name = f"{edition} tables"
        if forfeits:
            first = min(forfeits)
            opening = f"It forfeits games of {_sizes(list(forfeits))}. With {first}, it"
            yield _fault(name, StepVerdict.WARNING, opening, forfeits[first])
        else:
            blocks = [block for table in tables.values() for block in table]
            yield _step(name, StepVerdict.OK, f"{_played(blocks)} of {_sizes(sizes)}.")


def _rare_positions(blocks: Sequence[Block]) -> Step:
    counts = count_rare(view for block in blocks for view in block.views())
    detail = "\n".join(f"{name}: {counted(count, 'move')}" for name, count in counts.items())
    if missed := [name for name, count in counts.items() if not count]:
        message = f"It made no move with {listed(missed)}. Try that in a test of your own."
        return _step("rare positions", StepVerdict.WARNING, message, detail)
    return _step(
        "rare positions", StepVerdict.OK, f"It moved legally in all {len(counts)}.", detail
    )


def _time(blocks: Sequence[Block], limits: Limits) -> Step:
    mean = sum(block.activity.seconds for block in blocks) / max(_moves(blocks), 1)
    message = (
        f"A move took {duration(mean)} on average, of the {duration(limits.move_time)} allowed."
    )
    if mean > _SLOW_SHARE * limits.move_time:
        risk = "Unless it watches time_left, it may run out of time on a slower machine."
        return _step("time", StepVerdict.WARNING, f"{message} {risk}")
    return _step("time", StepVerdict.OK, message)


def _repeat(practice: Practice, first: Block) -> list[Block]:
    """The same games one at a time, all at once, and if those differ, one at a time again."""
    whole = first.rules
    rules = Rules(whole.players, whole.edition, min(whole.tokens, _REPEATED_TOKENS))
    seconds_a_game = max(first.activity.seconds, 1e-6) * rules.tokens / whole.tokens
    deals = range(max(2, min(_REPEATED_GAMES, int(_REPEAT_SECONDS / seconds_a_game))))
    alone = Drill(rules, deals, at_once=1)
    blocks = practice.play(alone, Drill(rules, deals))
    if not _first_forfeit(blocks) and _differing(*blocks):
        blocks += practice.play(alone)
    return blocks


def _repeatability(repeats: Sequence[Block]) -> Iterator[Step]:
    alone, together = repeats[:2]
    games = len(alone.games)
    if differing := _differing(alone, repeats[2]) if len(repeats) > 2 else 0:
        yield _step(
            "randomness",
            StepVerdict.WARNING,
            f"Played twice on the same cards, {differing} of {games} games went differently, so "
            "its games cannot be repeated, and shared state cannot be told. Take chances only "
            "from self.rng (Turn.seed, outside Python), and not from the clock.",
        )
        return
    yield _step("randomness", StepVerdict.OK, f"Played twice, {games} games went the same way.")
    if differing := _differing(alone, together):
        yield _step(
            "shared state",
            StepVerdict.WARNING,
            f"{differing} of {games} games went differently when played all at once, so its games "
            "share state. Keep a game's notes on self (by Turn.game, outside Python), and not in "
            "a global or a class attribute.",
        )
    else:
        yield _step(
            "shared state", StepVerdict.OK, "It plays alike one game at a time and many at once."
        )


def _quiet_troubles(blocks: Sequence[Block]) -> Iterator[Step]:
    """An exception in `game_over`, or a crash that no turn repeats, costs no game."""
    for activity in (block.activity for block in blocks if not block.forfeit):
        _, heading, trace = activity.output.partition("Traceback (most recent call last):")
        if (
            lines := [f"It {each.message}." for each in activity.unexplained]
            or (heading + trace).splitlines()
        ):
            message = "It crashed or printed a traceback, though that cost it no game."
            yield _step(
                "output", StepVerdict.WARNING, message, shortened("\n".join(lines[:12]), 2000)
            )
            return


def _fault(name: str, verdict: StepVerdict, opening: str, forfeit: Forfeit) -> Step:
    cause = forfeit.cause
    position = describe_view(forfeit.view, forfeit.names) if forfeit.view else []
    message = f"{opening} {cause.message.rstrip('.')}. {reasons.CURES[cause.kind]}"
    return _step(name, verdict, message, "\n".join([*position, cause.detail]).strip())


def _first_forfeit(blocks: Sequence[Block]) -> Forfeit | None:
    return next((block.forfeit for block in blocks if block.forfeit), None)


def _differing(one: Block, other: Block) -> int:
    """A game that a partner forfeited says nothing about the bot."""
    return sum(
        first.transcript != second.transcript and not (first.faults or second.faults)
        for first, second in zip(one.games, other.games, strict=False)
    )


def _moves(blocks: Sequence[Block]) -> int:
    return sum(block.activity.moves for block in blocks)


def _played(blocks: Sequence[Block]) -> str:
    games = sum(len(block.games) for block in blocks)
    return f"{counted(_moves(blocks), 'legal move')} in {counted(games, 'game')}"


def _sizes(sizes: Sequence[int]) -> str:
    return f"{listed([str(size) for size in sizes])} players"


def _table(rules: Rules) -> str:
    return f"{rules.players} players, {rules.edition} edition"
