"""Anonymity is stored with a series."""

import contextlib
import gzip

from arena.store import tournaments
from arena.store.database import open_database
from tests.support import ROOT


def test_an_anonymous_tournament_of_format_2_is_known_by_its_made_up_names(tmp_path):
    packed = (ROOT / "tests/released/2/arena.db.gz").read_bytes()
    (tmp_path / "arena.db").write_bytes(gzip.decompress(packed))
    db = open_database(str(tmp_path / "arena.db"), writing=False)
    with contextlib.closing(db), db.read() as session:
        assert [each.id for each in tournaments.summaries(session) if each.anonymous] == [7]
