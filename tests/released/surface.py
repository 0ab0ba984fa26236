"""What the arena offers to programs, as lines that a later release may add to but never drop."""

import inspect

import typer

import arena_sdk
from arena.cli.app import app
from arena.store.database import empty_database
from arena.web.app import create_app
from arena_sdk import rules, testing


def commands(group=None, path="arena"):
    """Each command, with its flags."""
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            flags = [flag for each in command.params for flag in each.opts if flag[0] == "-"]
            yield f"{path} {name}", flags


def surface():
    lines = {f"{command} {flag}".strip() for command, flags in commands() for flag in ["", *flags]}
    for module in (arena_sdk, rules, testing):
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
    return lines
