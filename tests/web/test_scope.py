"""A page keeps to its ladder or tournament and its version, and a count opens that many games."""

import contextlib
import html
import re
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from fastapi.testclient import TestClient

from arena.builtins.bots import built_in
from arena.model import Snapshot
from arena.store import ladders
from arena.store.database import open_database
from arena.web.app import create_app
from tests.support import Arena, write_bot
from tests.web.competition import FLAKY, Competition
from tests.web.crawling import links_in, words_in, words_of

TWO, THREE = "classic-2-1", "classic-3-1"
LADDERS = {1: TWO, 2: TWO, 3: THREE, 4: TWO, 5: TWO, 6: TWO}


@pytest.fixture(scope="module")
def site(tmp_path_factory, workers):
    """`mine` has two versions. 2 repeats deals of 1, 5 is excluded, 6 has a twin and a cheat."""
    folder = tmp_path_factory.mktemp("scopes")
    with (
        contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(ladders, "ENOUGH_GAMES", 20)
        own, arena = Competition(db, folder, workers), Arena(folder)
        old = Snapshot("mine", {"bot.py": write_bot(folder / "old.py", FLAKY).read_bytes()})
        new = replace(built_in("counting"), name="mine")
        greedy, random = built_in("greedy"), built_in("random")
        for field, seed, flags in [
            ([old, greedy, random], "a", {"games": 30}),
            ([old, greedy], "a", {"games": 40}),
            ([old, greedy, random], "b", {"games": 18, "players": 3}),
            ([new, greedy, random], "c", {"games": 40}),
            ([new, greedy], "d", {"games": 2}),
            ([new, greedy, greedy, random], "e", {"games": 2}),
        ]:
            own.finish(own.create(field, seed, tokens=1, **flags))
        arena("tournament", "exclude", 5)
        arena("tournament", "disqualify", 6, "random", "--reason", "It <b>peeked</b>.")
        client = TestClient(create_app(db))
        yield SimpleNamespace(get=client.get, arena=arena, old=old.digest[:8], new=new.digest[:8])


@pytest.fixture(scope="module")
def crawled(site):
    """Every page of a ladder, a tournament or a bot, and a sample of the lists and the replays."""
    pages, waiting = {}, [f"/?ladder={TWO}"]
    while waiting:
        if (url := waiting.pop()) not in pages:
            pages[url] = site.get(url).raise_for_status().text
            found = sorted(links_in(pages[url]))
            waiting += [each for each in found if re.match(r"/(\?|bots|tournaments)", each)]
            if url.startswith("/bots/mine"):
                waiting += [each for each in found if each.startswith("/games?")][1:2]
            if url == "/tournaments/1":
                waiting += [each for each in found if re.fullmatch(r"/games/\d+", each)][:2]
    return pages


def scope_of(url):
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    kind, _, rest = parts.path[1:].partition("/")
    if kind == "games" and rest:
        query["tournament"] = 1
    number = int(rest if kind == "tournaments" and rest else query.get("tournament", 0))
    return SimpleNamespace(
        ladder=LADDERS[number] if number else query.get("ladder"),
        tournament=number,
        bot=rest if kind == "bots" else query.get("bot"),
        version=query.get("version"),
    )


def test_no_link_leaves_its_scope_unsaid(crawled):
    checked = 0
    for url, page in crawled.items():
        here = scope_of(url)
        switch = re.search(r'<nav class="\w+ scope".*?</nav>', page, re.S)
        assert switch or re.match(r"/(tournaments|games)/\d", url), url
        rest = page.replace(switch[0], "") if switch else page
        masthead, _, rest = rest.partition("<main")
        for link, text in re.findall(r'<a [^>]*href="(/[^"]*)"[^>]*>(.*?)</a>', masthead + rest):
            there, text = scope_of(link := html.unescape(link)), words_in(text)
            if not here.ladder or re.match(r"/(api|games/)", link):
                continue
            checked += 1
            if there.version and there.version in text:  # it names the version that it opens
                assert there.ladder in (here.ladder, None), (url, link)
                continue
            assert there.ladder == here.ladder, (url, link)
            if there.bot:
                assert there.version or text == "Clear", (url, link)
                assert there.tournament == here.tournament, (url, link)
                assert there.bot != here.bot or there.version == here.version, (url, link)
    assert len(crawled) > 35 and checked > 500


def test_every_count_that_is_a_link_opens_that_many_games(site, crawled):
    counts = {
        html.unescape(link): int(text.split()[0])
        for page in crawled.values()
        for link, text in re.findall(r'<a href="(/games\?[^"]*)"[^>]*>(\d[^<]*)</a>', page)
    }
    assert len(counts) > 70 and any("faults" in link for link in counts)
    for link, count in counts.items():
        listed = site.get(f"/api{link}&limit=500").json()
        assert (len(listed["games"]), listed["next_before"]) == (count, None), link
    link, seen = max(counts, key=counts.get), []
    total = counts[link]
    while link:
        page = site.get(link).text
        assert f"{total} games , newest first" in words_in(page)
        seen += re.findall(r">Game (\d+)<", page)
        older = re.search(r'href="([^"]*)" rel="next"', page)
        link = older and html.unescape(older[1])
    assert len(set(seen)) == len(seen) == total > 50


@pytest.mark.parametrize(
    ("query", "tournaments"),
    [
        ("ladder={TWO}", {4, 6}),
        ("ladder={TWO}&version={old}", {1, 2}),
        ("ladder={THREE}", {3}),
        ("tournament=5", {5}),
    ],
)
def test_a_bots_latest_games_are_those_of_its_scope(site, query, tournaments):
    query = query.format(TWO=TWO, THREE=THREE, old=site.old)
    shown = re.findall(r">Game (\d+)<", site.get(f"/bots/mine?{query}").text)
    listed = site.get(f"/api/games?bot=mine&{query}&rated=true&limit=500").json()["games"]
    assert list(map(int, shown)) == [game["id"] for game in listed[:8]]
    assert {game["tournament"] for game in listed} == tournaments


def test_a_row_of_an_old_tournament_opens_that_versions_record_in_it(site, crawled):
    (link,) = [each for each in links_in(crawled["/tournaments/1"]) if "/bots/mine" in each]
    bot, rows = site.get(f"/api{link}").json(), site.get("/api/tournaments/1").json()["standings"]
    row = next(each for each in rows if each["bot"] == "mine")
    assert bot["version"] == site.old and bot["record"]["rating"] == row["rating"]


def test_versions_give_their_games_and_doubt_and_whether_the_new_one_is_better(site):
    words = words_of(site.get(f"/bots/mine?ladder={TWO}"))
    assert f"Better than {site.old}, with 95% confidence" in words
    for version in site.get("/api/bots/mine").json()["versions"]:
        rated = next(each for each in version["ladders"] if each["rules"]["players"] == 2)
        assert f"{rated['mu']:.2f} ± {rated['sigma']:.2f} {rated['games']} games" in words


def test_a_game_is_lost_against_an_opponent_only_if_that_one_placed_higher(site):
    every = site.get("/api/games?tournament=3").json()["games"]
    places = {g["id"]: dict(zip(g["seats"], g["ranks"], strict=True)) for g in every}
    assert any(1 < each["mine"] <= each["random"] for each in places.values())
    lost = site.get("/api/games?tournament=3&bot=mine&opponent=random&result=lost").json()["games"]
    assert [g["id"] for g in lost] == [n for n, p in places.items() if p["mine"] > p["random"]]


def test_a_row_is_marked_while_its_new_version_waits(site):
    assert "mine old version" in words_of(site.get(f"/?ladder={THREE}"))
    assert "old version" not in words_of(site.get(f"/?ladder={TWO}"))


def test_corrections_and_warnings_are_shown_with_the_tables_that_they_concern(site):
    ladder, cheated = words_of(site.get(f"/?ladder={TWO}")), words_of(site.get("/tournaments/6"))
    told = "random was disqualified from tournament 6 : It <b>peeked</b>."
    assert told in ladder and told in cheated and "The ladder leaves out tournament 5" in ladder
    assert "greedy#2" in cheated and "identical files" not in cheated
    assert "Disqualified from tournament 6" in words_of(site.get("/bots/random?tournament=6"))
    for path in ("/tournaments", "/tournaments/5", f"/bots/mine?ladder={TWO}"):
        assert "not on the ladder" in words_of(site.get(path)), path


def test_the_report_keeps_to_its_scopes_too(site):
    site.arena("report", "site", "--replays", 12)
    pages = {path.name: path.read_text() for path in (site.arena.folder / "site").iterdir()}
    assert all(links_in(page) <= pages.keys() for page in pages.values())
    for ladder in (TWO, THREE):
        rows = [each for each in links_in(pages[f"ladder-{ladder}.html"]) if "bot-" in each]
        assert len(rows) == 3 and all(ladder in each for each in rows)
        for name in [*rows, f"games.{ladder}.html"]:
            numbers = re.findall(r'class="quiet" href="tournament-(\d+)', pages[name])
            assert {LADDERS[int(each)] for each in numbers} == {ladder}, name
        assert "holds 12 replays" in pages[f"games.{ladder}.html"]
    assert not any("bot-mine" in each for each in links_in(pages["tournament-1.html"]))
