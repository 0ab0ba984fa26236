"""Nothing that can be published of an anonymous series tells whose bot is whose."""

import contextlib
import csv
import gzip
import re
import sqlite3
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from fastapi.testclient import TestClient
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from arena.intake.find import find_field
from arena.model import short_version
from arena.store import bots, tournaments
from arena.store.opening import changing, opened
from arena.tournament import start
from arena.tournament.workers import interface
from arena.web.app import create_app
from tests.support import ROOT, Arena, write_bot
from tests.web.crawling import links_in

QUICK = ("--games", 2, "--tokens", 1)
MARKS = st.lists(st.from_regex("qz[a-z]{6}", fullmatch=True), min_size=8, max_size=8, unique=True)


def published(arena, numbers):
    """The exports, the report, and every page and route, but for all the replays after a few."""
    arena("report", "site", "--replays", 1)
    found = {path.name: path.name + path.read_text() for path in arena.folder.glob("site/*")}
    found |= {f"export {n}": arena("tournament", "export", n).stdout for n in numbers}
    with opened(str(arena.folder / "arena.db")) as db, TestClient(create_app(db)) as client:
        waiting = ["/", "/api/ratings", "/api/bots", "/api/tournaments", "/api/games?faults=true"]
        waiting += [f"/api/tournaments/{number}/export" for number in numbers]
        waiting += ["/games?faults=true"]
        while waiting:
            path = waiting.pop()
            games = sum(each.startswith("/games") for each in found)
            if path not in found and not (path.startswith("/games") and games > 3):
                found[path] = client.get(path).text
                waiting += sorted({link.partition("?")[0] for link in links_in(found[path])})
                waiting += [f"/api{path}"] * (not path.startswith(("/api", "/static")))
    return found


def leaks(found, pattern):
    return {name: hit[0] for name, text in found.items() if (hit := re.search(pattern, text))}


@settings(max_examples=2, phases=[Phase.generate])
@given(marks=MARKS)
def test_no_name_of_a_student_or_their_files_modules_or_exceptions_is_published(workers, marks):
    ada, wei, chi, late, lost, file, module, error = marks
    shared = mock.Mock(return_value=contextlib.nullcontext(workers))
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(interface, "open_workers", shared),
        mock.patch.object(start, "open_workers", shared),
    ):
        arena, sent = Arena(Path(folder)), Path(folder, "class")
        raises = f"raise type({error!r}, (Exception,), {{}})({ada!r})"
        write_bot(sent / f"{ada}_101_50001_{file}.py", raises)
        write_bot(sent / f"{wei}_102_50002_{file}.py", top=f"import {module}")
        (sent / f"{chi}_103_50003_{file}.rar").touch()
        write_bot(arena.folder / f"{late}.py")
        write_bot(arena.folder / f"{lost}.py", top=f"sys.exit({lost!r})")
        by_name = find_field([str(sent), str(arena.folder / f"{late}.py")], {}).bots.values()
        hashes = [short_version(bot.digest) for bot in by_name]

        arena("tournament", "run", "class", "random", "--anonymous", *QUICK)
        arena("tournament", "extend", 1, f"{late}.py", f"{lost}.py")
        found = published(arena, [1, 2])
        for style in ("table", "json", "csv", "markdown"):
            found[style] = arena("tournament", "show", 2, "--format", style).stdout
        assert len(found) > 40 and "could not start" in found["export 2"]
        assert leaks(found, "|".join([*marks, *hashes])) == {}

        keys = [path.read_text().splitlines() for path in arena.folder.glob("*-key-*.csv")]
        who = {row["student"]: row["bot"] for key in keys for row in csv.DictReader(key)}
        assert who.keys() == {ada, wei, chi, late, lost}
        assert module in arena("bot", "logs", who[wei]).stdout


@pytest.fixture
def format_2(arena):
    """Tournament 7 is anonymous, and its students were graded by name in 6."""
    place = arena.folder / "arena.db"
    place.write_bytes(gzip.decompress((ROOT / "tests/released/2/arena.db.gz").read_bytes()))
    return str(place)


def test_an_anonymous_tournament_of_format_2_is_known_and_quotes_no_student(format_2):
    with opened(format_2) as db, db.read() as session:
        assert [each.id for each in tournaments.summaries(session) if each.anonymous] == [7]
        paths = ["/", "/tournaments/7", "/bots/teal-marten-825", "/api/tournaments/7"]
        paths += ["/api/tournaments/7/export", "/api/ratings"]
        with TestClient(create_app(db)) as client:
            found = {path: client.get(path).raise_for_status().text for path in paths}
    assert leaks(found, "wei_ng|ngwei|lovelace|turing") == {}


@pytest.mark.parametrize("when", ["before the upgrade", "after it"])
def test_once_its_files_play_by_name_an_alias_of_format_2_has_other_hashes(arena, format_2, when):
    if when == "before the upgrade":
        with contextlib.closing(sqlite3.connect(format_2)) as connection, connection:
            connection.execute("UPDATE version SET entered = 1 WHERE name = 'lovelaceada'")
    with opened(format_2) as db:
        named = bots.by_name(db)["lovelaceada"]()
    with changing(format_2) as session:
        if when == "after it":
            bots.enter(session, named)
        alias = next(e for e in tournaments.load(session, 7).plan.entrants if "olive" in e.name)
        files = bots.snapshot(session, alias.name, alias.digest).files
    assert alias.digest != named.digest and alias.contents != named.contents
    assert files["bot.py"] == named.files["bot.py"]
    (arena.folder / "7.jsonl").write_text(arena("tournament", "export", 7).stdout)
    arena("tournament", "verify", "7.jsonl")
