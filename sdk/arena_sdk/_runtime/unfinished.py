"""Tells whether a file that is still being run has yet to define something that its bot needs."""

import builtins
import dis
from collections.abc import Iterator
from types import CodeType, FrameType

_LOADS, _STORES = ("LOAD_NAME", "LOAD_GLOBAL"), ("STORE_NAME", "STORE_GLOBAL")


def needs_its_rest(module: FrameType) -> bool:
    """Whether the code that it has run so far uses a name which only a later line defines."""
    steps, line = list(dis.get_instructions(module.f_code)), module.f_lineno
    later = [step for step in steps if step.positions and (step.positions.lineno or 0) > line]
    defined = {step.argval for step in later if step.opname in _STORES}
    imports_all = any(step.argval == ("*",) for step in later)
    if not (defined or imports_all):
        return False
    offsets = {step.offset for step in later}
    loaded = {step.argval for step in steps if step.opname in _LOADS and step.offset not in offsets}
    above = [code for code in _within(module.f_code) if code.co_firstlineno <= line]
    missing = _with_what_they_use(loaded, above) - module.f_globals.keys()
    return bool(missing & defined or (imports_all and missing - vars(builtins).keys()))


def _with_what_they_use(names: set[str], unread: list[CodeType]) -> set[str]:
    # Anything may call a lambda, whose name is in angle brackets.
    while reached := [code for code in unread if code.co_name in names or "<" in code.co_name]:
        unread = [code for code in unread if code not in reached]
        names = names.union(*map(_loaded, reached))
    return names


def _loaded(code: CodeType) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname in _LOADS}
    return own.union(*map(_loaded, _within(code)))


def _within(code: CodeType) -> Iterator[CodeType]:
    return (each for each in code.co_consts if isinstance(each, CodeType))
