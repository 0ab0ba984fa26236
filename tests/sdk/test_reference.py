"""The SDK reference is complete, and its examples run."""

import dataclasses
import re
from typing import get_args

import arena_sdk
from arena_sdk import rules, testing
from example_bots.random_bot import Random
from tests.support import ROOT

PAGE = (ROOT / "docs" / "sdk.md").read_text(encoding="utf-8")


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
