"""Each public name's docstring has an example that runs."""

import doctest
import random

import pytest

import arena_sdk
from arena_sdk import rules, testing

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
