"""What one student can learn from their own games. It holds nothing of any other student's."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import Session

from arena.grading.documents import Grade, Part
from arena.model import FaultKind, StoredGame
from arena.replay.commentary import position_at, retell
from arena.replay.mistakes import MistakeKind, sure_mistake
from arena.replay.narration import describe_move, describe_view
from arena.store import bots, games, grading
from arena.store.tournaments import StoredTournament

_GAMES_EXAMINED = 100
_LOSSES_TO_CHOOSE_FROM = 30
_FAULTS_SHOWN = 8
# A student can give none of the teacher's flags.
_FLAG = re.compile(r" \(--[\w-]+ allows more\)|\. If it is only slow to load, --[\w-]+ allows more")


@dataclass(frozen=True)
class Instance:
    """The first of `count` like it. `words` follow "It", and `position` is what the bot saw."""

    count: int
    words: str
    position: list[str]
    detail: str


@dataclass(frozen=True)
class Feedback:
    """`mistakes` are from the first games, of which so many were `examined`.

    `other_faults` counts the games lost to faults too rare to be shown.
    """

    grade: Grade
    problem: str
    output: str
    faults: list[tuple[FaultKind, Instance]]
    other_faults: int
    examined: int
    mistakes: list[tuple[MistakeKind, Instance]]
    lost_game: list[str]


def feedback(session: Session, tournament: StoredTournament, grade: Grade) -> Feedback:
    if grade.status is Part.MISSING or grade.bot is None:
        return Feedback(grade, grade.problem, "", [], 0, 0, [], [])
    entrant = tournament.entrant_ids[grade.bot]
    _, output = bots.latest_log(session, grade.bot, tournament.id) or (0, "")
    first = games.load_many(session, grading.first_games(session, entrant, _GAMES_EXAMINED))
    lost = grading.first_games(session, entrant, _LOSSES_TO_CHOOSE_FROM, lost=True)
    faults = grading.faults(session, entrant)
    shown = _faults(session, faults, grade.bot)
    return Feedback(
        grade,
        for_a_student(grade.problem),
        for_a_student(output),
        shown,
        len(faults) - sum(example.count for _, example in shown),
        len(first),
        _mistakes(first, grade.bot),
        _lost_game(games.load_many(session, lost), grade, grade.bot),
    )


def for_a_student(text: str) -> str:
    """Without the teacher's flags and folders, which a build or a warning may have printed."""
    folders = {*sys.path, sys.prefix, sys.base_prefix, str(Path.home()), str(Path.cwd())}
    for folder in sorted(folders, key=len, reverse=True):
        if Path(folder).is_absolute() and Path(folder).name:
            text = re.sub(rf"(?<![\w/.]){re.escape(folder)}([/\\]|\b)", "", text)
    return _FLAG.sub("", text)


def _faults(
    session: Session, faults: list[tuple[int, str, str]], bot: str
) -> list[tuple[FaultKind, Instance]]:
    """One of each kind, and of each type of exception at each line, the commonest first."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for game_id, kind, message in faults:
        place_and_type = message.split(": ")[:2] if kind == FaultKind.ERROR else []
        alike.setdefault((kind, *place_and_type), []).append(game_id)
    found = []
    for ids in sorted(alike.values(), key=len, reverse=True)[:_FAULTS_SHOWN]:
        game = games.load(session, ids[0])
        fault = next(each for each in game.faults if game.seats[each.seat] == bot)
        words, detail = map(for_a_student, (fault.cause.message, fault.cause.detail))
        example = Instance(len(ids), words, position_at(game, fault), detail)
        found.append((fault.cause.kind, example))
    return found


def _mistakes(played: list[StoredGame], bot: str) -> list[tuple[MistakeKind, Instance]]:
    counts: Counter[MistakeKind] = Counter()
    first: dict[MistakeKind, tuple[str, list[str], str]] = {}
    for game in played:
        replay, names, seat = game.replay(), game.seats, game.seats.index(bot)
        for move in replay:
            if move is None or replay.game.round.turn != seat:
                continue
            view = replay.game.round.view(seat)
            if mistake := sure_mistake(view, move, names):
                counts[mistake.kind] += 1
                if mistake.kind not in first:
                    words = f"played {describe_move(move, seat, names)}"
                    first[mistake.kind] = words, describe_view(view, names), mistake.why
    return [(kind, Instance(count, *first[kind])) for kind, count in counts.most_common()]


def _lost_game(lost: list[StoredGame], grade: Grade, bot: str) -> list[str]:
    """A short one that was played out, against a reference that is still to beat, if there is."""
    beaten = {name for name, result in grade.against.items() if result.passed}

    def dullness(game: StoredGame) -> tuple[bool, bool, int]:
        return bool(game.faults), bool(beaten.intersection(game.seats)), len(game.transcript)

    # A reference's fault would quote the teacher's code.
    own = [game for game in lost if all(game.seats[each.seat] == bot for each in game.faults)]
    game = min(own, key=dullness, default=None)
    return list(map(for_a_student, retell(game, game.seats.index(bot))[0])) if game else []
