"""The manual's pages on tuning and training, and the trained example."""

import doctest
import gzip
import re
import sys
from types import ModuleType

import pytest

import arena_sdk
from arena_sdk import training
from arena_sdk.testing import make_view, play_games, win_rate
from example_bots.greedy_bot import Greedy
from example_bots.trained.bot import Trained
from tests.support import ROOT

PAGES = ROOT / "docs" / "authors"


def code_of(page):
    return re.findall(r"```python\n(.*?)```", (PAGES / page).read_text(encoding="utf-8"), re.S)


def test_the_trained_example_beats_greedy():
    games = play_games({"trained": Trained, "greedy": Greedy}, 100, seed="trained")
    assert win_rate(games, "trained").low > 0.5


def test_the_training_examples_run(tmp_path, monkeypatch):
    export = gzip.decompress((ROOT / "tests/released/1/export.jsonl.gz").read_bytes())
    (tmp_path / "games.jsonl").write_bytes(export.replace(b'"greedy"', b'"search"'))
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in code_of("train.md"):
        exec(code.replace("100_000", "200"), names)
    assert len(names["earned"]) > 200
    assert play_games({"tabular": names["Tabular"], "greedy": Greedy}, 2)
    assert len(names["observations"]) == len(names["actions"]) > 0


def test_the_tuning_example_runs(monkeypatch, capsys):
    bot, tuner = code_of("tune.md")
    monkeypatch.setitem(sys.modules, "mine", mine := ModuleType("mine"))
    exec(bot, vars(mine))
    exec(re.sub(r"\b(30|1000|4000)\b", "4", tuner).replace("workers=None", "workers=1"), {})
    printed = r"attack=[\d.]+,care=[\d.]+,nerve=[\d.]+\nBefore: .*%\)\nAfter: .*%\)\n"
    assert re.fullmatch(printed, capsys.readouterr().out)


@pytest.mark.parametrize("name", training.__all__)
def test_each_public_name_is_described_and_its_example_runs(name):
    assert f"`{name}(" in (PAGES / "training-reference.md").read_text(encoding="utf-8")
    names = {**vars(arena_sdk), name: getattr(training, name), "make_view": make_view}
    example = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, None)
    assert not doctest.DocTestRunner().run(example).failed
