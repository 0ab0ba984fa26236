"""A bot writes in its folder as in plain Python, and no other process sees it."""

import contextlib
import os
import sqlite3

import pytest

from arena.launch.build.command import run_build
from arena.launch.sandbox import own_folder
from arena.model import FaultKind, Limits
from tests.launch.boxes import need_sandbox, python, run

WRITES = """
    import logging, os, sqlite3, sys
    logging.basicConfig(filename="bot.log")
    logging.warning("thinking")
    os.mkdir("cache")
    open("data/new", "x")
    with open("data/notes.txt", "a") as notes:
        notes.write(" and more")
    for book in ("small.db", "data/large.db"):
        print(*sqlite3.connect(book).execute("SELECT length(line) FROM book").fetchone())
    print(open("bot.log").read().count("thinking"), open("data/notes.txt").read())
    print(os.stat("data/large.db").st_ino)
"""
LARGE = 5 << 20


def write_book(path, size):
    with contextlib.closing(sqlite3.connect(path)) as book:
        book.executescript(
            f"PRAGMA journal_mode=wal; CREATE TABLE book AS SELECT zeroblob({size}) AS line"
        )


@pytest.mark.parametrize("sandbox", [True, False], ids=["on", "off"])
def test_each_launch_writes_in_a_fresh_folder_that_shares_the_large_files(tmp_path, sandbox):
    need_sandbox()
    folder = tmp_path / "bot"
    (folder / "data").mkdir(parents=True)
    (folder / "data" / "notes.txt").write_text("notes")
    write_book(folder / "small.db", 10)
    write_book(large := folder / "data" / "large.db", LARGE)
    before = sorted(tmp_path.rglob("*"))
    for _launch in range(2):
        printed = run(python(WRITES), folder, Limits(sandbox=sandbox)).detail.splitlines()
        assert printed == ["10", str(LARGE), "1 notes and more", str(large.stat().st_ino)]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_large_file_cannot_be_changed_and_new_ones_are_capped(tmp_path):
    need_sandbox()
    (tmp_path / "model").write_bytes(bytes(LARGE))
    assert "cannot create model" in run(("sh", "-c", "echo >> model"), tmp_path).message
    cause = run(("sh", "-c", "for n in 1 2; do head -c 33M /dev/zero >$n 2>&-; done"), tmp_path)
    assert (cause.kind, "64MB of temporary files" in cause.message) == (FaultKind.RESOURCE, True)


def test_a_link_that_a_build_left_opens_nothing_outside_the_sandbox(tmp_path):
    need_sandbox()
    (tmp_path / "bot").mkdir()
    (tmp_path / "secret").write_bytes(bytes(LARGE))
    (tmp_path / "bot" / "link").symlink_to(tmp_path / "secret")
    assert "No such file" in run(("cat", "link"), tmp_path / "bot").message


def test_a_build_leaves_no_pipe_between_processes_and_nothing_unreadable(tmp_path):
    build = [
        "sh",
        "-c",
        "mkdir shut && mkfifo shut/pipe && : > shut/file && chmod 0 shut/file shut",
    ]
    run_build(build, tmp_path, Limits(sandbox=False), {})
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    assert modes == {"shut": 0o700, "file": 0o400}


def test_a_folder_of_very_many_files_is_shared_whole(tmp_path):
    for folder in ("node_modules", "tables"):
        (tmp_path / folder).mkdir()
    (tmp_path / "bot.py").touch()
    for number in range(100):
        (tmp_path / "tables" / str(number)).touch()
        os.truncate(tmp_path / "tables" / str(number), 1 << 20)
    assert set(own_folder.shared(tmp_path)) == {tmp_path / "node_modules", tmp_path / "tables"}
