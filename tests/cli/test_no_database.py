"""Commands that are run in the wrong folder, where there is no database."""

import pytest

from tests.postgres import postgres  # noqa: F401


def contents(arena):
    return {path: path.is_file() and path.read_bytes() for path in arena.folder.rglob("*")}


def test_a_listing_of_a_file_that_was_named_and_is_not_there_is_refused(arena):
    assert "There is no database" in arena("games", "--db", "mistyped.db", code=2).stderr


@pytest.mark.parametrize(
    "words",
    [
        "games",
        "games --faults",
        "ratings",
        "tournament list",
        "bot list",
        "token list",
        "report site",
        "submissions close",
        "submissions open",
        "token revoke ada",
        "bot retire random",
        "tournament resume 1",
    ],
)
@pytest.mark.parametrize("empty_file", [False, True])
def test_a_command_that_needs_what_is_stored_refuses_and_changes_no_file(arena, words, empty_file):
    if empty_file:
        (arena.folder / "arena.db").touch()
    before = contents(arena)
    assert "There is no database at" in arena(*words.split(), code=2).stderr
    assert contents(arena) == before


def test_a_command_that_makes_a_database_says_where_and_so_does_closing_submissions(arena):
    made = arena("token", "create", "ada")
    assert made.stderr == f"Made a new database at {arena.folder / 'arena.db'}\n"
    assert arena("token", "create", "wei").stderr == ""
    assert str(arena.folder / "arena.db") in arena("submissions", "close").stderr


def test_an_empty_postgresql_database_is_no_database(arena, postgres):  # noqa: F811
    place = postgres.new_database()
    refused = arena("games", "--db", place, code=2)
    assert "There is no database at postgresql://arena@" in refused.stderr
    arena("report", "site", "--db", place, code=2)
    assert "Made a new database at postgres" in arena("token", "create", "a", "--db", place).stderr
