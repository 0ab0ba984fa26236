"""The workers that the flags ask for."""

from __future__ import annotations

from contextlib import AbstractContextManager

from arena.cli.settings import Choices
from arena.tournament.workers import Workers, local_workers


def open_workers(choices: Choices) -> AbstractContextManager[Workers]:
    return local_workers(choices.worker_count())
