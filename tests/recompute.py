"""Ratings from exports, by the manual's own scripts, which use nothing of the arena's."""

import contextlib
import json
import re
import sys
from unittest import mock

import pytest

from tests.support import ROOT


def recomputed(*exports):
    """Each bot's mu and sigma: from one export line after line, or from several combined."""
    return _run("ratings.md", exports) if len(exports) == 1 else combined(*exports)


def combined(*exports):
    return _run("organisers/corrections.md", exports)


def figures(document):
    return {row["bot"]: (row["mu"], row["sigma"]) for row in document["standings"]}


def _run(page, exports):
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    files = iter(exports)
    names = {"open": lambda _: map(json.dumps, next(files))}
    with mock.patch.object(sys, "argv", ["", *exports]), contextlib.redirect_stdout(None):
        exec(script, names)
    ratings = names["ratings"]
    return {bot: pytest.approx((each.mu, each.sigma), abs=1e-6) for bot, each in ratings.items()}
