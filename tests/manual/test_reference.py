"""The reference pages list all that there is, each thing in its own place."""

import dataclasses
import inspect
import re
from typing import get_args

import pytest

import arena_sdk
from arena_sdk import rules, testing, training
from tests.manual import pages
from tests.manual.reader import command_of, flags_by_command

SDK, TRAINING = "docs/authors/sdk.md", "docs/authors/train.md"


def spans(text):
    return [each.content for each in pages.inline(text, "code_inline")]


def test_the_reference_lists_every_command_and_flag():
    """Each under its own command, and none that the command does not take."""
    text = pages.section("docs/reference.md", "Commands")
    items = [" ".join(item.split()) for item in re.findall(r"^- (.*(?:\n  .*)*)", text, re.M)]
    groups = {item.partition(":")[0]: spans(item) for item in items if item.startswith("*")}
    without_db = spans(re.search(r"takes `--db`, except(.*?)\.", text, re.S)[1])
    listed = {}
    for item in (item for item in items if item.startswith("`arena ")):
        flags = {span for span in spans(item) if span.startswith("--")}
        flags.update(*(group for name, group in groups.items() if name in item))
        for usage in (span for span in spans(item) if span.startswith("arena ")):
            command = command_of(usage.split()) or usage
            listed[command] = flags | ({"--db"} if command[6:] not in without_db else set())
    assert listed == flags_by_command()


def public(*modules):
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def members(value):
    names = {*dir(value), *getattr(value, "__annotations__", ())} - {*dir(int), *dir(tuple)}
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize(
    ("page", "name"),
    [(SDK, name) for name in public(arena_sdk, rules, testing)]
    + [(TRAINING, name) for name in training.__all__],
)
def test_every_public_name_is_described(page, name):
    """It opens a piece of code in the prose, and its members or arguments stand in that section."""
    value = public(arena_sdk, rules, testing, training)[name]
    wanted = set()
    if inspect.isfunction(value) and value is not arena_sdk.run:
        wanted = set(inspect.signature(value).parameters)
    elif inspect.isclass(value) and not issubclass(value, Exception):
        wanted = members(value)

    def lacking(section):
        """The section's names are those that open a piece of code, or are in the signature."""
        opened = {re.match(r"\w*", span)[0] for span in spans(section)}
        signatures = " ".join(span for span in spans(section) if span.startswith(f"{name}("))
        return {name, *wanted} - opened - set(re.findall(r"\w+", signatures))

    assert min(map(lacking, pages.read(page).split("\n## ")), key=len) == set()


@pytest.mark.parametrize("event", get_args(rules.events.Event), ids=lambda event: event.__name__)
def test_every_event_is_described_with_its_fields_in_order(event):
    fields = ", ".join(field.name for field in dataclasses.fields(event))
    described = [span.replace("*", "") for span in spans(pages.section(SDK, "Events"))]
    assert f"{event.__name__}({fields})" in described
