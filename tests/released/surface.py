"""The documented commands, names and routes, which a later release may add to but never drop."""

import inspect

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


def surface():
    lines = {f"{command} {flag}".strip() for command, flags in commands() for flag in ["", *flags]}
    for module in (arena_sdk, rules, testing, training):
        for name in module.__all__:
            lines.add(f"{module.__name__}.{name}")
            if inspect.isroutine(value := getattr(module, name)):  # compiled or not
                arguments = inspect.signature(value).parameters
                lines.update(f"{module.__name__}.{name}({each})" for each in arguments)
    schema = create_app(empty_database()).openapi()
    for path, methods in schema["paths"].items():
        for method, described in methods.items():
            lines.add(route := f"{method.upper()} {path}")
            lines.update(f"{route} {each['name']}" for each in described.get("parameters", []))
    return lines
