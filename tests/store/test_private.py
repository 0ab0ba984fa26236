"""A comparison or a grading leaves no mark on anything public."""

import pytest

from arena.errors import Missing
from arena.intake.find import find_field
from arena.model import Purpose
from arena.store import bots, tournaments
from arena.tournament import run
from tests.direct import direct_workers  # noqa: F401
from tests.support import configured, write_bot


def test_a_private_tournament_changes_no_ladder_and_no_public_list(tournament, db, tmp_path):
    def public():
        with db.read() as session:
            listed = tournaments.summaries(session, public=True)
            return tournament.ladder(), listed, bots.versions(session, public=True)

    tournament(write_bot(tmp_path / "mine.py"), "random", games=4)
    before = public()
    files = [write_bot(tmp_path / name, top="# secret") for name in ("mine.py", "hidden.py")]
    field = find_field([*map(str, files), "random"], {})
    number = run.create(db, field, configured(games=2), tournament.workers, purpose=Purpose.GRADING)
    run.play(db, number, tournament.workers)

    assert public() == before
    with db.read() as session:
        assert len(bots.versions(session)) == 4
        assert tournaments.load(session, number).purpose is Purpose.GRADING
        with pytest.raises(Missing):
            tournaments.load(session, number, public=True)
