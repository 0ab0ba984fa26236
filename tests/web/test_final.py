"""A final with a late entry, a disqualification and a play-off has one winner everywhere."""

import contextlib
import json
import re
from itertools import count
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from arena.intake.find import find_bot
from arena.model import Snapshot
from arena.store.database import open_database
from arena.tournament import run, start
from arena.tournament.workers import interface
from arena.web.app import create_app
from tests import made_up
from tests.recompute import combined, figures
from tests.server.support import issue, put_in_play
from tests.support import Arena, write_bot

OFF = ("--sandbox", "off")
OWNER = "<i>The Dukes</i>"


@pytest.fixture(scope="module")
def final(tmp_path_factory, workers):
    """Its parts are 1, 2 and 3. Tournament 4 stands alone."""
    arena, seeds = Arena(tmp_path_factory.mktemp("final")), map(str, count())
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(open_database(str(arena.folder / "arena.db"), writing=True)) as db,
    ):
        for module in (start, interface):
            patch.setattr(module, "open_workers", lambda *_, **__: contextlib.nullcontext(workers))
        patch.setattr(run, "new_seed", lambda: next(seeds))
        slump = arena.folder / "slump"  # The leader plays its worst once this file exists.
        moves = {"mine": f"-os.path.exists({str(slump)!r})", "aces": "len(moves) // 2", "larks": -1}
        paths = {
            name: write_bot(
                arena.folder / f"{name}.py", f"moves = view.legal_moves\nreturn moves[{move}]"
            )
            for name, move in moves.items()
        }
        for owner, name in [(OWNER, "mine"), ("Aces", "aces")]:
            issue(db, owner)
            put_in_play(db, owner, find_bot(str(paths[name]), {}))
        arena("tournament", "run", "--submitted", "greedy", "--games", 40, "--tokens", 1, *OFF)
        arena("tournament", "extend", 1, "larks.py", *OFF)
        arena("report", "report", "--replays", 0)
        earlier = {each.name for each in (arena.folder / "report").glob("bot-greedy*")}
        arena("tournament", "disqualify", 1, "greedy", "--reason", "only a guest")
        slump.touch()
        printed = arena("tournament", "extend", 2, "--top", 2, *OFF).stdout
        arena("tournament", "run", "random", "cautious", "--games", 2, "--tokens", 1, *OFF)
        arena("report", "report", "--replays", 0)
        with TestClient(create_app(db)) as site:
            yield SimpleNamespace(arena=arena, db=db, site=site, printed=printed, earlier=earlier)


def winners(text):
    return re.findall(r"(mine|aces|larks|greedy) (?:wins|leads)\b", text)


def test_every_way_of_reading_a_series_names_the_same_winner(final):
    arena, flags = final.arena, [f"--tournament={number}" for number in (1, 2, 3)]
    series = arena.json("ratings", *flags)
    ranked = [row["bot"] for row in series["standings"]]
    assert ranked[0] != max(series["standings"], key=lambda row: row["rating"])["bot"]
    files = ["index", "tournament-1", "tournament-2", "tournament-3"]
    texts = [final.printed, arena("ratings", *flags).stdout, final.site.get("/").text]
    texts += [(arena.folder / "report" / f"{name}.html").read_text() for name in files]
    for number in (1, 2, 3):
        shown = arena.json("tournament", "show", number)
        assert shown["final"]
        assert (
            shown["series"]
            == final.site.get(f"/api/tournaments/{number}").json()["series"]
            == series
        )
        texts += [
            arena("tournament", "show", number).stdout,
            final.site.get(f"/tournaments/{number}").text,
        ]
    for text in texts:
        assert winners(text) == ranked[:1]
        assert "decided ranks 1 to 2" in text and "only a guest" in text

    exports = [arena("tournament", "export", number).stdout for number in (1, 2, 3)]
    for export in exports:
        (arena.folder / "export").write_text(export)
        arena("tournament", "verify", "export")
    *parts, play_off = ([*map(json.loads, export.splitlines())] for export in exports)
    assert figures(series) == combined(*parts)
    (decided,) = series["play_offs"]
    assert figures(decided) == combined(play_off)
    assert [row["bot"] for row in decided["standings"]] == ranked[:2]
    assert play_off[0]["tournament"]["contenders"] == sorted(ranked[:2])


def test_an_owners_name_is_shown_as_text(final):
    page = final.site.get("/").text
    assert "&lt;i&gt;The Dukes" in page and OWNER not in page


def test_the_front_page_leads_with_the_series_that_was_featured_last(final):
    def heading(*words):
        final.arena("tournament", *words)
        return re.sub("<.*?>", "", re.search("<h1>.*</h1>", final.site.get("/").text)[0])

    assert heading("feature", 4) == "Tournament 4"
    assert heading("feature", 4, "--undo") == "Final"
    assert heading("feature", 3, "--undo") == "Leaderboard"
    assert heading("feature", 2) == "Final"


def test_a_bot_with_no_row_keeps_its_pages_and_they_say_why(final):
    for query in ("", "?ladder=classic-2-1", "?tournament=2"):
        assert "only a guest" in final.site.get(f"/bots/greedy{query}").text
    assert final.earlier
    for name in final.earlier:
        assert "only a guest" in (final.arena.folder / "report" / name).read_text()
    final.arena("bot", "retire", "random")
    for query in ("", "?ladder=classic-2-1"):
        assert "the organiser took it out of play" in final.site.get(f"/bots/random{query}").text


def test_visitors_see_why_a_tournament_was_excluded(final):
    final.arena("tournament", "exclude", 4, "--reason", "a rehearsal")
    for path in ("/", "/tournaments/4", "/api/ratings"):
        assert "a rehearsal" in final.site.get(path).text
    for words in (["ratings"], ["tournament", "show", 4]):
        assert "a rehearsal" in final.arena(*words).stdout
    final.arena("tournament", "exclude", 4, "--undo")


def test_the_front_page_follows_a_final_under_way_but_not_a_rehearsal(db):
    site, field = TestClient(create_app(db)), [made_up.bot("a"), made_up.bot("b")]
    made_up.create(db, *field, final=True, unrated=True)
    assert "Under way" not in site.get("/").text
    made_up.create(db, *field, final=True)
    page = site.get("/").text
    assert "Under way" in page and "of 200 games played" in page


def test_a_link_to_a_bot_that_was_renamed_leads_to_it(db):
    issue(db, "ada")
    for name in ("first", "second"):
        put_in_play(db, "ada", Snapshot(name, {"bot.py": b""}))
    assert TestClient(create_app(db)).get("/api/bots/first").json()["bot"] == "second"


def test_the_projector_shows_the_final_and_the_report_leads_to_no_page_of_the_servers(final):
    rows = final.site.get("/api/tournaments/1").json()["series"]["standings"]
    screen = final.site.get("/screen").text
    assert re.findall(r'class="figure">(.*?)<', screen) == [f"{row['rating']:.2f}" for row in rows]
    assert "the result" in screen and "A play-off set" in screen and OWNER not in screen
    index = (final.arena.folder / "report" / "index.html").read_text()
    assert ">Play<" not in index and ">Screen<" not in index
