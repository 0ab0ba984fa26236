"""The compiled core is the interpreted one, to its callers."""

import copy
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from arena_sdk import _core
from arena_sdk.rules import Round, Rules
from tests.support import ROOT, random_play

compiled = pytest.mark.skipif(not _core.MODULES, reason="the core is not compiled here")
EVERY_VIEW = """
import hashlib, pickle, sys
from arena_sdk import _core
from arena_sdk._wire import packed, whole
from arena_sdk._wire.turns import Turn
from arena_sdk.rules import Rules
from tests.support import random_play
seen = hashlib.sha256()
for seed in range(60):
    rules = Rules(2 + seed % 5, ["classic", "2019"][seed % 2])
    for current in random_play(rules, seed, forfeits=0.03):
        seen.update(repr([current.view(seat) for seat in range(rules.players)]).encode())
        turns = [] if current.over else [Turn(1, 2, 3, current, ())]
        seen.update(packed.Writer().turns(turns) + whole.response(turns, (), 0))
pickle.dump((bool(_core.MODULES), seen.digest(), current), sys.stdout.buffer)
"""


@compiled
def test_both_cores_show_and_send_the_same_and_read_each_others_pickles():
    def run(core):
        words, variables = [sys.executable, "-c", EVERY_VIEW], {**os.environ, "ARENA_CORE": core}
        return pickle.loads(subprocess.check_output(words, cwd=ROOT, env=variables))

    quick, slow = run(""), run("interpreted")
    assert (quick[0], slow[0]) == (True, False)
    assert quick[1] == slow[1]
    assert quick[2].view(0) == slow[2].view(0)


@compiled
def test_an_edited_source_is_never_hidden_by_what_was_compiled_from_it(tmp_path, monkeypatch):
    source, folder = tmp_path / "state.py", tmp_path / "_compiled"
    shutil.copytree(_core.FOLDER, folder)
    source.write_text("before")
    (folder / _core.CHECKSUMS).write_text(f"{_core.checksum(source)} ../state.py\n")
    monkeypatch.setattr(_core, "FOLDER", folder)
    assert _core.compiled().keys() == _core.MODULES.keys()
    source.write_text("after")
    assert _core.compiled() == {}


def test_a_round_can_be_copied_and_pickled():
    current = Round(Rules(), Rules().deck)
    twin = copy.deepcopy(current)
    twin.play(twin.legal_moves[0])
    assert twin.events != current.events
    for each in random_play(Rules(3, "2019"), 1):
        assert pickle.loads(pickle.dumps(each)).view(1) == each.view(1)


def test_a_round_takes_a_deck_and_seats_from_numpy():
    rules = Rules()
    order = np.random.default_rng(0).permutation(len(rules.deck))
    plain = Round(rules, [rules.deck[place] for place in order], 1, (2, 3))
    numbers = Round(rules, np.array(rules.deck)[order], np.int64(1), np.array([2, 3]))
    assert numbers.view(np.int64(1)) == plain.view(1)
    assert repr(numbers.hands) == repr(plain.hands)
    with pytest.raises(ValueError, match="must hold cards, or their numbers, not 'guard'"):
        Round(rules, ["guard"] * 16)
