"""One server for a database, and the ladder that its site opens on."""

import json
import os
import time

import pytest
from sqlalchemy import update

from arena.errors import Failure
from arena.standings.ranking import front_ladder
from arena.store import schema, servers
from arena_sdk.rules import Rules
from tests.made_up import bot, ladder, play


def test_a_second_server_is_refused_and_the_first_is_named(db):
    with servers.claim(db, "http://first/", Rules()):
        named = f"at http://first/ by process {os.getpid()}"
        with pytest.raises(Failure, match=named), servers.claim(db, "http://second/", Rules(3)):
            pass
        with db.read() as session:
            assert servers.rules(session) == Rules()
    with servers.claim(db, "http://second/", Rules(3)):
        pass


def test_a_server_on_another_machine_is_replaced_after_a_silent_minute(db):
    def heard(ago):
        values = {"runner": json.dumps(["far", 1, 0.0]), "updated": time.time() - ago}
        with db.write() as session:
            session.exec(update(schema.ServerRow).values(**values))

    with servers.claim(db, "http://first/", Rules()):
        heard(30)
    with pytest.raises(Failure, match="on far"):
        servers.check_free(db)
    heard(61)
    servers.check_free(db)


def test_the_site_opens_on_the_servers_own_ladder_once_that_has_games(db):
    def front():
        with db.read() as session:
            return front_ladder(session)

    field = [bot(name) for name in "abc"]
    with servers.claim(db, "http://first/", Rules()):
        play(db, *field, players=3, games=3)
        assert front() is None
        play(db, *field, games=2)
        play(db, *field, players=3, games=3, seed="later")
        assert (front(), ladder(db).rules) == (Rules(), Rules(3))
