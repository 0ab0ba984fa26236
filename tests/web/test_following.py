"""A submission is followed on the site, from its check to its rating or its trouble."""

import contextlib
import json
import math
import re
import threading
from dataclasses import replace
from datetime import datetime

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from arena.builtins.bots import built_in
from arena.competition import uploads
from arena.competition.admissions import Admissions
from arena.errors import Failure
from arena.launch.threads import in_background
from arena.model import Snapshot
from arena.model.reasons import Rejection
from arena.server import client
from arena.store import competition, owners, servers
from arena.web.app import create_app
from arena.web.queries.ladders import FEW_GAMES
from arena_sdk.rules import Rules
from tests.direct import DirectWorkers
from tests.server.support import fetch, hosted, issue, keep_built_ins, put_in_play, quick_hosting
from tests.support import write_bot
from tests.web.competition import SECRET, Competition
from tests.web.crawling import words_of
from tests.web.test_browser import page, tab  # noqa: F401

# A page that was loaded again would have lost this.
HURRY = "() => { const wait = setTimeout; window.hurried = setTimeout = (f) => wait(f, 400); }"


class HeldWorkers(DirectWorkers):
    """They can hold back their games, so that a stage lasts until it has been seen."""

    allowed, released = math.inf, None

    def play(self, unit):
        played, released = super().play(unit), self.released
        self.allowed -= 1
        if self.allowed >= 0:
            return played
        return in_background(lambda: released.wait() and played.result())

    @contextlib.contextmanager
    def holding(self, job, after):
        self.allowed, self.released = after, threading.Event()
        running = in_background(job)
        try:
            yield running
        finally:
            self.allowed = math.inf
            self.released.set()
            running.result()


def test_an_upload_is_followed_to_its_rating_and_another_to_its_refusal(
    page,  # noqa: F811
    db,
    tmp_path,
    monkeypatch,
):
    checker, players = HeldWorkers(), HeldWorkers()
    monkeypatch.setattr(uploads, "launching", lambda **_: contextlib.nullcontext(checker))
    monkeypatch.setenv("ARENA_TOKEN", issue(db, "Ada"))
    keep_built_ins(db, "random")
    put_in_play(db, "Ada", replace(built_in("random"), name="mine"))
    good = replace(built_in("greedy"), name="mine")
    source = write_bot(tmp_path / "bad.py", f"raise ValueError('{SECRET}')").read_bytes()
    with hosted(db, players) as server, page.context.browser.new_page() as front:
        server.ladder.catch_up()
        for each, path in ((page, "bots/mine"), (front, "")):
            each.goto(server.site + path)
            each.evaluate(HURRY)

        def expect_stage(stage, words):
            for each in (page, front):
                expect(each.locator(f"[data-stage={stage}]")).to_contain_text(words)

        with checker.holding(lambda: client.submit(server.address, good), after=0) as submitted:
            expect_stage("checking", "is being built")
        receipt = submitted.result()
        assert receipt.page == page.url
        expect_stage("queued", f"Version {receipt.version} waits")
        expect(front.locator(".standings")).to_contain_text("old version")
        with players.holding(server.ladder.catch_up, after=1):
            expect_stage("playing", re.compile(r"with [1-9]\d* games? so far"))
        expect_stage("rated", f"Version {receipt.version} is on the ladder")
        rows = json.loads(fetch(server.site + "api/ratings"))["standings"]
        (rank,) = (f"{row['rank']} of 2" for row in rows if row["version"] == receipt.version)
        expect(page.locator(".tiles")).to_contain_text(rank)
        expect(front.locator(".standings")).to_contain_text(receipt.version)

        assert not client.submit(server.address, Snapshot("mine", {"bot.py": source})).accepted
        expect_stage("refused", "raised an exception, crashed or made an illegal move")
        expect(page.locator(".tiles")).to_contain_text(rank)
        for each in (page, front):
            assert each.evaluate("'hurried' in window") and SECRET not in each.content()
        page.goto("about:blank")


@pytest.fixture
def words(db):
    site = TestClient(create_app(db))
    return lambda path: words_of(site.get(path))


def refuse(db, owner, name, rejection=Rejection.NOT_STARTED):
    admissions = Admissions(db, quick_hosting())
    with db.read() as session:
        owner = owners.find(session, owner)
    admissions.announce(attempt := admissions.begin_upload(owner), owner, name)
    admissions.settle(attempt, rejection)


def test_a_refusal_is_shown_on_no_page_but_its_owners(db, words):
    for owner in ("Ada", "Wei"):
        issue(db, owner)
    refuse(db, "Wei", "first")
    assert "Refused. The last upload could not be built" in words("/bots/first")
    put_in_play(db, "Ada", Snapshot("first", {"bot.py": b""}))
    put_in_play(db, "Wei", Snapshot("second", {"bot.py": b""}))
    refuse(db, "Wei", "first")
    assert "Refused" not in words("/bots/first")
    assert "Refused" in words("/bots/Wei")
    put_in_play(db, "Wei", Snapshot("Wei", {"bot.py": b"# mended"}))
    assert "Refused" not in words("/bots/Wei") + words("/")


def test_an_upload_past_the_limit_or_cut_off_by_a_restart_leaves_its_trace(db, words, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", token := issue(db, "Ada"))
    admissions = Admissions(db, quick_hosting())
    ada = admissions.identify(token)
    admissions.announce(admissions.begin_upload(ada), ada, "mine")
    with hosted(db, hosting=quick_hosting(max_upload=10)) as server:
        assert "through the server's fault" in words("/bots/mine")
        with pytest.raises(Failure):
            client.submit(server.address, Snapshot("mine", {"bot.py": b"#" * 20}))
    assert "was past a limit on size" in words("/bots/mine")


def test_a_bot_that_broke_after_it_was_accepted_leads_with_that(db, words, tmp_path):
    issue(db, "Ada")
    play = f"os.stat({str(tmp_path / 'bot.py')!r})\nreturn view.legal_moves[0]"
    bot = Snapshot("mine", {"bot.py": write_bot(tmp_path / "bot.py", play).read_bytes()})
    put_in_play(db, "Ada", bot)
    own, field = Competition(db, tmp_path, DirectWorkers()), [bot, built_in("random")]
    own.finish(own.create(field, "a", games=2, tokens=2))
    (tmp_path / "bot.py").unlink()
    own.finish(own.create(field, "b", games=60, tokens=2))
    lead = words("/bots/mine").partition("Rank")[0]
    assert "forfeited its first games at a table, and was withdrawn from tournament 2" in lead
    assert "arena bot logs --server $ARENA_SERVER --tournament 2 mine" in lead
    assert "mine withdrawn" in words("/")


def test_the_closing_time_is_shown_in_the_organisers_time_zone(db, words):
    issue(db, "Ada")
    put_in_play(db, "Ada", Snapshot("mine", {"bot.py": b""}))
    for year, verb in ((2099, "close"), (2001, "closed")):
        when = datetime.fromisoformat(f"{year}-01-15T23:59+01:00")
        with db.write() as session:
            competition.set_closed(session, True, when)
        for path in ("/", "/bots/mine"):
            assert f"Submissions {verb} at 15 Jan {year}, 23:59 UTC+01:00" in words(path)


@pytest.mark.parametrize(
    ("given", "server", "shown"),
    [
        ("https://0.0.0.0:8000/bots/a", "example.org:50051", "https://example.org:8000/bots/a"),
        ("http://[::]:8000/bots/a", "[::1]:50051", "http://[::1]:8000/bots/a"),
        ("http://127.0.0.1:8000/bots/a", "example.org:443", "/bots/a"),
        ("https://example.org/arena/bots/a", "grpc.example.org:443", None),
        ("", "example.org:443", ""),
    ],
)
def test_the_link_that_submit_prints_works_from_the_entrants_machine(given, server, shown):
    assert client.page_from_here(given, server) == (given if shown is None else shown)


def test_a_status_and_a_list_of_games_keep_to_their_own_ladder(db, words, tmp_path):
    issue(db, "Ada")
    play = f"view.rules.players == 2 or os.stat({str(tmp_path / 'bot.py')!r})\n"
    source = write_bot(tmp_path / "bot.py", play + "return view.legal_moves[0]").read_bytes()
    put_in_play(db, "Ada", bot := Snapshot("mine", {"bot.py": source}))
    own = Competition(db, tmp_path, DirectWorkers())
    field = [bot, built_in("random"), built_in("greedy")]
    two, three = "ladder=classic-2-1", "ladder=classic-3-1"
    with servers.claim(db, "http://here/", Rules(tokens=1)):
        own.finish(own.create(field, "a", games=6, tokens=1, players=3))
        assert "2 players, first to 1" in words("/").partition("Queued")[0].partition("other:")[2]
        assert "Queued" not in words(f"/?{three}") and "None yet" in words(f"/games?{two}")
        assert "No game matches" in words(f"/games?{two}&bot=mine&rated=true")

        own.finish(own.create(field[:2], "b", games=FEW_GAMES, tokens=1))
        assert f"with {FEW_GAMES} rated games" in words(f"/bots/mine?{two}")
        assert "with 6 rated games. Its rating is provisional" in words(f"/bots/mine?{three}")
        assert "rated games" not in words("/bots/mine?tournament=1").partition("Rank")[0]
        for path in ("/", "/bots", "/bots/mine", "/screen"):
            assert "provisional" in words(f"{path}?{three}")
            assert "provisional" not in words(f"{path}?{two}").lower()

        (tmp_path / "bot.py").unlink()
        own.finish(own.create(field, "c", games=60, tokens=1, players=3))
        assert "withdrawn" in words(f"/?{three}") and "withdrawn" not in words(f"/?{two}")
        forfeits = f"/games?{three}&bot=mine&faults=true"
        assert "mine : error" in words(forfeits)
        assert "Look among the unrated games" in words(forfeits + "&rated=true")


@pytest.mark.parametrize("was_accepted", [True, False])
def test_the_page_of_a_name_that_was_given_up_leads_to_the_new_bot(db, words, was_accepted):
    issue(db, "Ada")
    if was_accepted:
        put_in_play(db, "Ada", Snapshot("ada_bot", {"bot.py": b"# first"}))
    refuse(db, "Ada", "ada_bot")
    assert "Refused" in words("/bots/ada_bot")
    put_in_play(db, "Ada", Snapshot("ada_bot_v3", {"bot.py": b"# third"}))
    assert "Its owner now plays ada_bot_v3" in words("/bots/ada_bot")
    assert "Refused" not in words("/bots/ada_bot") + words("/")
