"""What only a file can do wrong: full disks, read-only folders, and going missing."""

import contextlib
import os
import resource
import shutil
import sqlite3
import urllib.error
from pathlib import Path

import pytest

from arena.errors import Failure
from arena.store import tournaments
from arena.store.database import open_database
from arena.tournament import run
from tests.server.support import fetch, hosted


@pytest.fixture
def place(tmp_path):
    return str(tmp_path / "arena.db")


def test_a_full_disk_loses_nothing_and_resume_gives_an_unbroken_runs_table(
    tournament, db, place, arena
):
    def fill_the_disk(games, _):
        if games:
            room = Path(f"{place}-wal").stat().st_size
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))

    flags = {"games": 2, "tokens": 1}
    unbroken = tournament("random", "cautious", **flags)
    number = tournament.create("random", "cautious", **flags)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(Failure, match=r"Cannot write to .*arena.db: .*disk full"):
            run.play(db, number, tournament.workers, fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert len(tournament.games(tournament=number)) == 1
    resumed = arena.json("tournament", "resume", number, "--workers", 1)
    assert resumed["standings"] == unbroken["standings"]


@pytest.mark.parametrize("replaced", [False, True])
def test_a_database_deleted_in_mid_run_fails_the_run(tournament, db, place, tmp_path, replaced):
    def delete(games, _):
        if games:
            shutil.copy(place, tmp_path / "backup")
            for path in tmp_path.glob("arena.db*"):
                path.unlink()
            if replaced:
                shutil.copy(tmp_path / "backup", place)

    number = tournament.create("random", "cautious", games=2, tokens=1)
    with pytest.raises(Failure, match=r"arena.db was deleted, moved or replaced") as caught:
        run.play(db, number, tournament.workers, delete)
    assert caught.value.exit_code == 1
    assert Path(place).exists() == replaced


def test_a_server_is_unhealthy_while_its_database_is_gone(db, place, tmp_path):
    with hosted(db) as server:
        Path(place).rename(tmp_path / "away")
        with pytest.raises(urllib.error.HTTPError, match="503"):
            fetch(server.site + "health")
        (tmp_path / "away").rename(place)
        assert b"ok" in fetch(server.site + "health")


def test_a_refusal_of_the_write_ahead_log_is_told(arena, monkeypatch):
    def without_shared_memory(path, **options):
        return sqlite3.connect(f"{Path(path).as_uri()}?vfs=unix-dotfile", uri=True, **options)

    monkeypatch.setattr(sqlite3.dbapi2, "connect", without_shared_memory)
    assert "refuses to keep a write-ahead log" in arena("token", "create", "ada").stderr


@pytest.fixture
def read_only(monkeypatch, tmp_path):
    """Root may write anywhere, so the answer about the folder is given for it."""
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path and access(path, mode))


def test_a_database_in_a_read_only_folder_is_read_and_no_file_is_made_beside_it(
    tournament, db, place, tmp_path, read_only
):
    tournament.create("random", "cautious")
    with pytest.raises(Failure, match=r"The folder of .* is read-only"):
        open_database(place, writing=True)
    with contextlib.closing(open_database(place, writing=False)) as reader:
        with reader.read() as session:
            assert len(tournaments.summaries(session)) == 1, "what is only in the log is seen too"
        db.close()
        with reader.read() as session:
            assert len(tournaments.summaries(session)) == 1
            assert [path.name for path in tmp_path.iterdir()] == ["arena.db"]
        with pytest.raises(Failure, match="is read-only"), reader.write() as session:
            session.connection().exec_driver_sql("DELETE FROM effort")
        with pytest.raises(Failure, match="changed while it was read"), reader.read():
            tournament.create("random", "cautious")
            db.close()
