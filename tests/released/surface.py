"""What the arena offers to programs, as lines that a later release may add to but never drop."""

import inspect
from typing import get_args

import arena_sdk
from arena.cli.app import COMMANDS, load
from arena.store.database import empty_database
from arena.web.app import create_app
from arena_sdk import rules, testing, training


def commands():
    """Each command, with its flags."""
    for words in COMMANDS:
        flags = [flag for each in load(words).params for flag in each.opts if flag[0] == "-"]
        yield f"arena {words}", flags


def members():
    """What the SDK's classes offer: attributes, and the arguments of methods and constructors."""
    classes = {getattr(module, name) for module in (arena_sdk, rules) for name in module.__all__}
    for kind in {*filter(inspect.isclass, classes), *get_args(rules.events.Event)}:
        inherited = {*dir(int), *dir(tuple), *dir(ValueError)} - {"count"}
        names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())} - inherited
        for name in [name for name in names if not name.startswith("_")] + ["__init__", "__new__"]:
            value, path = getattr(kind, name, None), f"{kind.__name__}.{name}"
            yield from [] if name.startswith("_") else [path]
            if inspect.isfunction(value) and value.__module__.startswith("arena_sdk"):
                arguments = enumerate(inspect.signature(value).parameters)
                yield from (f"{path}({place}: {argument})" for place, argument in arguments)


def surface():
    lines = {f"{command} {flag}".strip() for command, flags in commands() for flag in ["", *flags]}
    for module in (arena_sdk, rules, testing, training):
        for name in module.__all__:
            lines.add(f"{module.__name__}.{name}")
            if inspect.isfunction(value := getattr(module, name)):
                arguments = inspect.signature(value).parameters
                lines.update(f"{module.__name__}.{name}({each})" for each in arguments)
    schema = create_app(empty_database()).openapi()
    for path, methods in schema["paths"].items():
        lines.add(f"GET {path}")
        lines.update(f"GET {path} {each['name']}" for each in methods["get"].get("parameters", []))
    for name, model in schema["components"]["schemas"].items():
        lines.update(f"JSON {name}.{key}" for key in model.get("properties", []))
    return lines | set(members())
