"""What only PostgreSQL can do wrong."""

import contextlib
import sys

import pytest

from arena.errors import Failure
from arena.store import tournaments, writer
from arena.store.database import open_database, without_password
from arena.tournament import run
from tests.postgres import PASSWORD, USER, reserved_port
from tests.support import write_bot


@pytest.fixture
def place(postgres):
    return postgres.new_database()


def test_the_commands_print_the_same_as_on_sqlite_whatever_the_collation(
    arena, postgres, tournament, tmp_path
):
    field = [write_bot(tmp_path / f"{name}.py") for name in ("a", "B", "_c")]
    printed = []
    for place in (postgres.new_database("LOCALE_PROVIDER icu ICU_LOCALE 'en'"), tmp_path / "a.db"):
        with contextlib.closing(open_database(str(place), writing=True)) as tournament.db:
            tournament(*field, games=10, tokens=1)
        printed.append(
            [
                arena.json("tournament", "show", 1, "--db", place)["standings"],
                arena.json("ratings", "--db", place)["standings"],
                arena.json("games", "--db", place),
                arena("tournament", "export", 1, "--db", place).stdout.splitlines()[1:],
            ]
        )
        for words in (["games"], ["ratings"], ["bot", "logs", "a"]):
            arena(*words, "--tournament", 2**40, "--db", place, code=2)
    assert printed[0] == printed[1]
    assert len(printed[0][3]) == 30


def test_a_database_that_cannot_be_used_is_explained_without_the_password(arena, postgres, place):
    postgres.execute(f"CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'")
    host = f"127.0.0.1:{postgres.port}"
    with reserved_port() as closed:
        for url, words in {
            postgres.url("postgres", password="not-sesame"): "Check the user and the password",
            f"postgres://{USER}@{host}/postgres?password=not-sesame": "Check the user and the",
            postgres.url("absent"): "createdb",
            place.replace(host, f"127.0.0.1:{closed}"): "Is the server running",
            place.replace(f"//{USER}:", "//guest:"): "Connect as the database's owner",
            postgres.new_database("ENCODING LATIN1"): "cannot hold every name",
            f"{place}?colour=red": "Check what follows ?",
            postgres.url("postgres", password="open@sesame"): "%40",
            place.replace(host, "127.0.0.1:port"): "--db takes",
            place.replace("://", ":/"): "--db takes",
            place.replace("postgresql", "mysql"): "--db takes",
        }.items():
            said = arena("token", "create", "ada", "--db", url, code=2).stderr
            assert words in said
            assert "sesame" not in said


def test_a_url_is_shown_without_any_password():
    shown = without_password("postgresql://me:one@db/x?password=two&sslmode=require&sslpassword=3")
    assert shown == "postgresql://me@db/x?sslmode=require"


def test_a_user_who_may_only_read_can_read_and_is_told_why_not_write(postgres, db, place):
    postgres.execute(f"CREATE ROLE viewer LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    url = place.replace(f"//{USER}:", "//viewer:")
    with contextlib.closing(open_database(url, writing=False)) as viewer:
        with viewer.read() as session:
            assert tournaments.summaries(session) == []
        with pytest.raises(Failure, match="permission denied"), viewer.write() as session:
            session.connection().exec_driver_sql("DELETE FROM ladder")


def test_without_the_extra_the_error_says_how_to_install_it(arena, place, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "loveletter-arena[postgres]" in arena("ratings", "--db", place, code=1).stderr


def test_a_crash_of_the_server_is_a_failure_and_the_same_process_goes_on_after_it(
    tournament, db, postgres, monkeypatch
):
    flags = {"games": 2, "tokens": 1}
    unbroken = tournament("random", "cautious", **flags)
    number = tournament.create("random", "cautious", **flags)
    insert, calls = writer._bulk_insert, []

    def crash_within_the_second_unit(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            postgres.stop()
        insert(*arguments)

    monkeypatch.setattr(writer, "_bulk_insert", crash_within_the_second_unit)
    try:
        with pytest.raises(Failure, match=r"Cannot write to .*Is the server running") as caught:
            run.play(db, number, tournament.workers)
    finally:
        postgres.stop()
        postgres.start()
    assert PASSWORD not in str(caught.value)
    assert len(tournament.games(tournament=number)) == 1
    tournament.create = lambda *_, **__: number
    assert tournament()["standings"] == unbroken["standings"]


def test_a_connection_that_was_cut_while_idle_is_replaced_unseen(db, postgres):
    cut = postgres.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
        f"WHERE datname = '{db.engine.url.database}' AND application_name = 'loveletter-arena'"
    )
    assert cut == [(True,)]
    with db.read() as session:
        assert tournaments.summaries(session) == []


def test_tables_that_are_dropped_while_in_use_are_a_failure(db, postgres, place):
    postgres.execute("DROP SCHEMA public CASCADE", place)
    with pytest.raises(Failure, match="tables were dropped"), db.read() as session:
        tournaments.summaries(session)
