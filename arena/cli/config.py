"""`--config FILE`: the flags of a run, as TOML."""

from __future__ import annotations

from pathlib import Path

from arena.cli.settings import Choices


def with_config(flags: Choices, path: Path) -> Choices:
    """The file's choices, except where a flag was given."""
    raise NotImplementedError
