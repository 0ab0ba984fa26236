"""Ratings from exports, by the `trueskill` package, with nothing of the arena's."""

import contextlib
import json
import sys
from unittest import mock

import pytest
import trueskill

from tests.manual import pages

_IN_PAIRS = {"draw_probability": 0.001, "tau": 0}


def recomputed(*exports):
    """Each bot's mu and sigma: from one export line after line where it allows that."""
    if len(exports) > 1 or exports[0][0].get("order") == "pairs":
        return combined(*exports)
    ((header, *games),) = exports
    env = trueskill.TrueSkill(**header["trueskill"])
    ratings = {row["bot"]: env.create_rating() for row in header["tournament"]["standings"]}
    for game in games:
        if game["rated"]:
            rated = env.rate([(ratings[bot],) for bot in game["seats"]], game["ranks"])
            ratings.update((bot, team[0]) for bot, team in zip(game["seats"], rated, strict=True))
    return _roughly(ratings)


def combined(*exports):
    """By the manual's own script."""
    files = iter(exports)
    names = {"open": lambda _: map(json.dumps, next(files))}
    with mock.patch.object(sys, "argv", ["", *exports]), contextlib.redirect_stdout(None):
        exec(pages.saved("docs/ratings.md", "combine.py"), names)
    return _roughly(names["ratings"])


def by_wins(*exports):
    """As if a new tournament, with no games, had joined them."""
    return combined(*exports, [{"format": 2, "order": "pairs", "trueskill": _IN_PAIRS}])


def figures(document):
    return {row["bot"]: (row["mu"], row["sigma"]) for row in document["standings"]}


def _roughly(ratings):
    return {bot: pytest.approx((each.mu, each.sigma), abs=1e-6) for bot, each in ratings.items()}
