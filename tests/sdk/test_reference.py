"""The SDK reference is complete, and its examples run."""

import dataclasses
import doctest
import random
import re
from typing import get_args

import pytest

import arena_sdk
from arena_sdk import rules, testing
from example_bots.random_bot import Random
from tests.support import ROOT

PAGE = (ROOT / "docs" / "authors" / "sdk.md").read_text(encoding="utf-8")


def test_the_examples_run():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.S):
        exec(code, names)
    bots = {"playouts": names["Playouts"], "random": Random}
    assert len(testing.play_games(bots, 2, seed="docs", tokens=1)) == 2


def test_every_public_name_is_described():
    records = [rules.View, rules.Player, rules.RoundResult, rules.GameResult, rules.Rules]
    names = {
        *arena_sdk.__all__,
        *rules.__all__,
        *testing.__all__,
        *dir(arena_sdk.Bot),
        *dir(rules.Round),
        *(event.__name__ for event in get_args(rules.events.Event)),
        *(field.name for record in records for field in dataclasses.fields(record)),
    }
    assert {name for name in names if not name.startswith("_")} <= set(re.findall(r"\w+", PAGE))


PUBLIC = {
    name: getattr(module, name)
    for module in (arena_sdk, rules, testing)
    for name in module.__all__
    if name != "__version__"
}


@pytest.mark.parametrize("name", [*PUBLIC, "sample"])
def test_each_public_name_has_an_example_that_runs(name):
    text = PUBLIC.get(name, rules.Round.sample).__doc__
    names = {**PUBLIC, "Random": random.Random, "__name__": "example"}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
