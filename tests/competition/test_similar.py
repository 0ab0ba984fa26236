"""The search for copies: its judgement on bots called in this process, then the real command."""

import random
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from arena.competition.similar.asking import POSITIONS
from arena.competition.similar.likeness import NO_MOVE, likeness
from arena.competition.similar.public import public_bots, tutorial_source
from arena.model import Snapshot
from arena.referee.quiz import position
from arena.workbench.scaffold import starter_files
from arena_sdk import Bot
from arena_sdk.bot import seated
from arena_sdk.rules import Rules
from tests.competition.copies import COPIES, FINISHED, OWN, STARTER, TUTORIAL, edited, source_of
from tests.intake.parcels import write
from tests.launch.boxes import need_sandbox
from tests.server.support import issue, put_in_play
from tests.support import need, write_bot
from tests.workbench import tutorial


@cache
def moves(source):
    names = {"__name__": "bot", "dice": random.Random(source)}
    exec(source, names)
    bot = next(each for each in names.values() if getattr(each, "__base__", None) is Bot)
    shown = [position("similar", Rules(), number) for number in range(POSITIONS)]
    views = [(current.view(current.turn), seed) for current, seed in shown]

    def asked():
        return [view.legal_moves.index(seated(bot, seed).play(view)) for view, seed in views]

    first = asked()
    return np.array([first, asked() if "dice" in source else first], np.int16)


def judged(*field):
    public = public_bots([])
    theirs = [moves(next(iter(bot.files.values())).decode()) for bot, _ in public]
    field = [moves(each) if isinstance(each, str) else each for each in field]
    return likeness(np.array(field), np.array(theirs), [role for _, role in public])


def paired(*field):
    return [tuple(pair) for pair in np.argwhere(np.triu(judged(*field).alike, 1)).tolist()]


@pytest.mark.parametrize("name", COPIES)
def test_a_disguised_copy_is_paired_alone_and_among_others(name):
    assert paired(*COPIES[name]) == [(0, 1)]
    others = [source_of("random"), source_of("cautious"), STARTER, FINISHED["guarded"]]
    assert paired(*COPIES[name], *others) == [(0, 1)]


def test_sensible_bots_are_not_paired_even_in_a_field_of_two():
    built_ins = map(source_of, ["random", "cautious", "greedy", "counting"])
    honest = [*built_ins, STARTER, tutorial_source(1), TUTORIAL, OWN, *FINISHED.values()]
    assert paired(*honest) == []
    assert [pair for pair in combinations(honest, 2) if paired(*pair)] == []


@pytest.mark.parametrize("given", [STARTER, TUTORIAL], ids=["starter", "tutorial"])
def test_a_class_that_sent_what_it_was_given_hides_no_copy_and_makes_none(given):
    field = [*COPIES["own"], *[given] * 20]
    assert paired(*field) == [(0, 1)]
    assert judged(*field).unchanged.tolist() == [False] * 2 + [True] * 20


def test_the_same_obvious_mend_to_the_starter_is_no_copy():
    sure = "1 if move.guess and move.guess is view.players[move.target].known_card else kept / 100"
    mended = edited(STARTER, "kept / 100", sure)
    assert paired(mended, mended) == []


def test_a_ring_of_copies_does_not_make_its_own_moves_common():
    assert len(paired(*COPIES["own"] * 3)) == 15


def test_bots_with_dice_of_their_own_are_paired_by_what_they_repeat():
    own = edited(OWN, "move.guess * 0.01", "dice.random() * 0.01")
    assert paired(own, own + "# a copy") == [(0, 1)]
    plain = [source_of("random"), source_of("cautious"), STARTER, STARTER + "# another"]
    assert paired(*(edited(each, "self.rng", "dice") for each in plain)) == []


def test_a_copy_that_fails_now_and_then_is_judged_by_its_other_moves():
    shaky = moves(OWN).copy()
    shaky[:, ::3] = NO_MOVE
    assert paired(OWN, shaky) == [(0, 1)] and judged(OWN, shaky).agreement[0, 1] == 1


def test_the_lessons_are_those_of_the_tutorials_page():
    stages = range(len(tutorial.EDITS) + 1)
    assert list(map(tutorial_source, stages)) == list(map(tutorial.source, stages))


def test_the_command_pairs_copies_in_any_language_and_leaves_out_the_broken(arena):
    need_sandbox()
    need("cc", "install a C compiler")
    sent = {"ada.py": OWN, "bo.py": COPIES["own"][1], "cy.py": STARTER, "di.py": STARTER}
    starter = starter_files("c")
    mine = edited(starter["strategy.c"].decode(), "kept / 100.0", "-kept / 10.0")
    for name, strategy in {"c1": mine, "c2": edited(mine, '"CARE", 2', '"CARE", 2.1')}.items():
        write(arena.folder / "class" / name, starter | {"strategy.c": strategy})
    write(arena.folder / "class/c3", starter)
    write(arena.folder / "class", sent | {"unfinished.py": "class Mine(Bot:"})
    write_bot(arena.folder / "class/raises.py", "return 1 / 0")
    found = arena.json("bot", "similar", "class", "--players", 3, "--edition", 2019)
    alike = sorted(pair["bots"] for pair in found["pairs"] if pair["alike"])
    assert alike == [["ada", "bo"], ["c1", "c2"]] and len(found["pairs"]) == 21
    assert found["unchanged"] == {"the C starter": ["c3"], "the starter": ["cy", "di"]}
    reasons = {each["bot"]: each["reason"] for each in found["left_out"]}
    assert reasons.keys() == {"raises", "unfinished"}
    assert "ZeroDivisionError" in reasons["raises"] and "SyntaxError" in reasons["unfinished"]
    assert not (arena.folder / "arena.db").exists()


def test_uploads_are_strangers_and_need_the_sandbox(arena, db, tmp_path):
    for owner in ("ada", "wei"):
        issue(db, owner)
        put_in_play(db, owner, Snapshot(f"{owner}s", {"bot.py": (OWN + f"# {owner}").encode()}))
    said = arena("bot", "similar", "--submitted", env={"PATH": str(tmp_path)}, code=2).stderr
    assert "adas and weis" in said and "--sandbox off" in said


@pytest.mark.parametrize(("words", "cure"), [([], "--submitted"), (["greedy"], "Name another")])
def test_it_takes_two_bots(arena, words, cure):
    assert cure in arena("bot", "similar", *words, code=2).stderr
