"""Files with sources, marks, seeds or tokens in them are their owner's alone."""

import contextlib
import os
import stat

import pytest

from arena.competition import tokens
from arena.model import Snapshot
from arena.store import bots
from arena.store.opening import opened
from arena.textfiles.private import write_private


@pytest.fixture(autouse=True)
def careless_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def modes(paths):
    return [stat.S_IMODE(path.stat().st_mode) for path in paths]


def test_a_database_and_its_side_files_are_private_whoever_made_them(db, tmp_path):
    with db.write() as session:
        bots.enter(session, Snapshot("ada", {"bot.py": b""}))
    files = sorted(tmp_path.glob("arena.db*"))
    assert modes(files) == [0o600] * 3
    for file in files:
        file.chmod(0o644)
    with opened(str(files[0])):
        assert modes(files) == [0o600] * 3


def test_a_file_that_is_no_database_keeps_its_mode(arena):
    (notes := arena.folder / "notes.txt").write_text("Not a database. " * 20)
    arena("ratings", "--db", notes, code=2)
    assert modes([notes]) == [0o666]


def test_a_bots_source_is_private(arena, db):
    with db.write() as session:
        bots.enter(session, Snapshot("ada", {"bot.py": b"", "data/book": b""}))
    arena("bot", "source", "ada", "out")
    written = [arena.folder / "out", *sorted(arena.folder.glob("out/**/*"))]
    assert modes(written) == [0o700, 0o600, 0o700, 0o600]


def test_so_is_a_file_that_replaces_an_open_one(tmp_path):
    (page := tmp_path / "page.html").write_text("an earlier page")
    write_private(page, b"marks")
    assert (modes([page]), page.read_bytes()) == ([0o600], b"marks")


def test_so_is_the_file_to_which_the_shell_sends_tokens(tmp_path):
    with (tmp_path / "tokens").open("w") as file, contextlib.redirect_stdout(file):
        tokens.issue_one(str(tmp_path / "arena.db"), "ada")
    assert modes([tmp_path / "tokens"]) == [0o600]
