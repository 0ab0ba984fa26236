"""The steps of a check, as they are printed."""

import textwrap

from arena.cli.render.output import console
from arena.text import printable
from arena.workbench.check import Step

_NARROWEST = 60


def print_step(step: Step) -> None:
    heading = f"{step.verdict:<8} {step.name:<15} "
    margin = " " * len(heading)
    lines = textwrap.wrap(
        printable(step.message),
        max(console().width, _NARROWEST),
        initial_indent=heading,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    if step.verdict != "ok":
        lines += [f"  | {line}" for line in printable(step.detail).splitlines()]
    print("\n".join(lines), flush=True)
