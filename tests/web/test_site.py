"""The pages, the JSON routes and the report, without a browser."""

import contextlib
import json
import re
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import event, text

from arena.builtins.bots import built_in
from arena.model import Snapshot, short_version
from arena.store import bots, browsing, tournaments
from arena.store.database import empty_database
from arena.text import slug
from arena.web import charts
from arena.web.app import create_app
from arena.web.folder import write_folder
from arena.web.queries import profiles, public
from tests.support import Arena
from tests.web.competition import FORMULA, HTML, PRIVATE, SEALED_SEED, SECRET
from tests.web.crawling import links_in, words_of
from tests.web.growth import paths, repeat_tournament


@pytest.fixture(scope="module")
def crawled(client):
    """Every page that links lead to, with only the first few replays and lists of games."""
    pages, waiting = {}, ["/", "/api"]
    while waiting:
        path = waiting.pop()
        alike = sum(each[:7] == path[:7] for each in pages)
        if path not in pages and not (path.startswith("/games") and alike > 8):
            pages[path] = client.get(path)
            waiting += sorted(links_in(pages[path].text))
    return pages


@pytest.fixture(scope="module")
def report(competition, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    done = Arena(competition.folder)("report", folder, "--replays", 7)
    assert "7 replays" in done.stdout
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def own(competition, tmp_path):
    with competition.copy(tmp_path) as copy:
        yield copy


def test_every_link_leads_to_a_page_of_this_site_under_a_strict_policy(crawled):
    assert len(crawled) > 30
    for path, response in crawled.items():
        assert path.startswith("/") and response.status_code == 200, path
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


def test_nothing_that_a_bot_wrote_is_shown(competition, client, crawled, report):
    private = Arena(competition.folder)
    assert f"{SECRET} exit" in private("tournament", "show", 1).stdout
    assert f"{SECRET} message" in private("games", "--faults").stdout
    forfeit = client.get("/api/games?faults=true").json()["games"][0]["id"]
    routes = ["/api/tournaments/1", f"/api/games/{forfeit}", f"/games/{forfeit}", "/api/games"]
    routes += ["/api/bots/broken", f"/api/bots/{slug(FORMULA)}"]
    answers = [*crawled.values(), *(client.get(path).raise_for_status() for path in routes)]
    for page in [*(answer.text for answer in answers), *report.values()]:
        assert SECRET not in page and "Traceback" not in page and SEALED_SEED not in page
    withdrawn = client.get("/api/tournaments/1").json()["withdrawn"]
    assert withdrawn == [{"bot": "broken", "reason": "could not start"}]


@pytest.mark.parametrize(("number", "status"), [(2, "finished"), (3, "interrupted")])
def test_deals_that_are_still_in_play_are_sealed(competition, client, report, number, status):
    shown = client.get(f"/api/tournaments/{number}").json()
    assert (shown["status"], shown["seed"]) == (status, None) and shown["games"]
    first = competition.game_ids(number)[0]
    assert Arena(competition.folder).json("games", "--tournament", number)
    for path in (f"/games/{first}", f"/games/{first}?seat=0", f"/games?tournament={number}"):
        assert client.get(path).status_code == client.get(f"/api{path}").status_code == 404
    assert client.get(f"/api/tournaments/{number}/export").status_code == 404
    for query in ("", "&bot=counting"):
        listed = client.get(f"/api/games?limit=500{query}").json()["games"]
        assert {game["tournament"] for game in listed} == {1}
    replays = [int(found[1]) for name in report if (found := re.match(r"game-(\d+)", name))]
    assert set(replays) <= set(competition.game_ids(1))


@pytest.mark.parametrize("number", [4, 5])
def test_a_private_tournament_its_games_and_its_bots_are_nowhere(
    competition, client, crawled, report, number
):
    with competition.db.read() as session:
        stored = tournaments.load(session, number)
    hidden = [short_version(bot.digest) for bot in stored.plan.entrants if bot.name == "counting"]
    hidden += [PRIVATE, stored.seed_hash, "first to 3", '"tokens":3']
    routes = ["ratings", "tournaments", "bots", "bots/counting", "games?limit=500"]
    answers = [*crawled.values(), *(client.get(f"/api/{path}") for path in routes)]
    for page in [*(answer.text for answer in answers), *report.values()]:
        assert [word for word in hidden if word in page] == []
    for path in (
        f"/tournaments/{number}",
        f"/tournaments/{number}/export",
        f"/games?tournament={number}",
        f"/games/{competition.game_ids(number)[0]}",
        f"/bots/{PRIVATE}-pupil",
        f"/games?bot={PRIVATE}-pupil",
        f"/bots/counting?version={hidden[0]}",
    ):
        assert client.get(path).status_code == client.get(f"/api{path}").status_code == 404, path


def test_a_forfeit_is_explained_with_our_own_figures_and_a_command(own):
    with own.db.write() as session:
        session.connection().execute(text("UPDATE fault SET kind = 'timeout'"))
    client = TestClient(create_app(own.db))
    game = client.get("/api/games?faults=true").json()["games"][0]
    words = words_of(client.get(f"/games/{game['id']}"))
    assert f"Game {game['id']} forfeit" in words and "wins the game by forfeit." in words
    assert "It ran out of time, with a limit of 1s a move." in words
    assert f"arena bot debug '{FORMULA}' {game['id']}" in words


def test_finishing_a_tournament_opens_all_that_share_its_seed(own):
    client = TestClient(create_app(own.db))
    assert client.get("/api/tournaments/3").json()["games"] == 4
    own.finish(3)
    for number in (2, 3):
        assert client.get(f"/api/tournaments/{number}").json()["seed"] == SEALED_SEED
        assert client.get(f"/games/{own.game_ids(number)[0]}").status_code == 200


def test_an_unfinished_tournament_asks_for_no_games_but_its_own(own):
    number = own.create([built_in(name) for name in ("greedy", "cautious", "random")], "s", games=4)
    own.interrupt(number)
    words = words_of(TestClient(create_app(own.db)).get(f"/tournaments/{number}"))
    assert "More are still to be played." in words and "To settle" not in words


def test_a_win_rate_is_printed_with_the_ends_of_its_interval(competition):
    rates = re.findall(
        r"([\d.]+)% \(([\d.]+)–([\d.]+)\)", Arena(competition.folder)("ratings").stdout
    )
    assert rates and all(
        float(low) <= float(rate) <= float(high) <= 100 for rate, low, high in rates
    )


def test_watchers_share_one_rating_of_an_unfinished_tournament(competition, monkeypatch):
    rated, rate = [], public.tournament_standings
    monkeypatch.setattr(
        public, "tournament_standings", lambda *given: rated.append(1) or rate(*given)
    )
    client = TestClient(create_app(competition.db))
    for path in ("/tournaments/3", "/api/tournaments/3", "/tournaments/3"):
        client.get(path).raise_for_status()
    assert len(rated) == 1


def test_the_json_routes_give_what_the_commands_do(competition, client):
    arena = Arena(competition.folder)
    assert client.get("/api/ratings").json() == arena.json("ratings")
    assert client.get("/api/ratings?tokens=2").json() == arena.json("ratings", "--tokens", 2)
    served, printed = client.get("/api/tournaments/1").json(), arena.json("tournament", "show", 1)
    assert {**served, "withdrawn": None} == {**printed, "withdrawn": None}


def test_the_download_passes_verify(client, arena):
    (arena.folder / "games.jsonl").write_bytes(client.get("/api/tournaments/1/export").content)
    assert "60 games" in arena("tournament", "verify", "games.jsonl").stdout


def test_a_bots_record_agrees_with_its_games(client):
    record = client.get(f"/api/bots/{quote(FORMULA)}").json()["record"]
    games = client.get("/api/games", params={"bot": FORMULA, "limit": 500}).json()["games"]
    seated = [(game, game["seats"].index(FORMULA)) for game in games]
    wins = [(seat, game["seats"][1 - seat]) for game, seat in seated if game["ranks"][seat] == 1]
    assert record["games"] == record["habits"]["games"] == len(games) == 40
    for each in record["seats"]:
        assert each["wins"] == sum(seat == each["seat"] for seat, _ in wins)
    assert {each["bot"]: each["share"] for each in record["opponents"]} == {
        name: sum(other == name for _, other in wins) / 20 for name in ("counting", HTML)
    }
    assert sum(record["habits"]["rounds_won"].values()) == sum(g["tokens"][s] for g, s in seated)
    forfeits = sum(len(game["faults"]) for game in games)
    assert record["faults"]["error"] == record["habits"]["rounds_lost"]["forfeit"] == forfeits > 0


def test_an_earlier_version_keeps_its_record_and_its_rank_until_the_new_one_has_played(own):
    client = TestClient(create_app(own.db))
    old = client.get("/api/bots/counting").json()
    with own.db.write() as session:
        bots.enter(session, Snapshot("counting", {"bot.py": b"# newer"}))
    new = client.get("/api/bots/counting").json()
    assert new["record"] is None and [v["current"] for v in new["versions"]] == [True, False]
    again = client.get(f"/api/bots/counting?version={old['version']}").json()["record"]
    assert again == old["record"]
    assert "Earlier version" in client.get(f"/bots/counting?version={old['version']}").text
    assert f"Version {old['version']} has this bot's row" in words_of(client.get("/bots/counting"))


def test_a_remote_bot_is_marked(own, crawled):
    assert not any(">remote<" in page.text for page in crawled.values())
    with own.db.write() as session:
        session.connection().execute(text("UPDATE version SET remote = name = 'counting'"))
    client = TestClient(create_app(own.db))
    game = client.get("/api/games?bot=counting").json()["games"][0]["id"]
    for path in ("/", "/bots", "/bots/counting", "/tournaments/1", f"/games/{game}"):
        assert "counting remote" in words_of(client.get(path)), path


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/games/0", 404, "no game 0"),
        (f"/games/{10**30}", 404, "no game"),
        ("/games/one", 400, "'id'"),
        ("/games/1?seat=2", 404, "seats are 0 to 1"),
        ("/games/1?seat=-1", 404, "no seat -1"),
        ("/games?result=won", 400, "needs a bot"),
        ("/games?bot=counting&result=drew", 400, "'result'"),
        (f"/games?before={10**30}", 400, "'before'"),
        (f"/tournaments/{10**30}", 404, "no tournament"),
        ("/tournaments?page=0", 400, "'page'"),
        ("/bots/%3Cb%3E%00", 404, "no bot called '<b>\\x00'"),
        ("/bots/counting?version=1", 404, "no version 1"),
        ("/bots/counting?ladder=x", 404, "classic-2-2"),
        ("/bots/broken?ladder=classic-2-2", 404, "no rating"),
        ("/nowhere", 404, "nothing at this address"),
    ],
)
def test_a_bad_address_is_told_why_as_a_page_or_as_json(client, path, status, words):
    page, answer = client.get(path), client.get(f"/api{path}")
    assert (page.status_code, answer.status_code) == (status, status)
    assert words in words_of(page) and words in answer.json()["detail"]


def test_the_site_is_read_only(client):
    assert client.post("/").status_code == client.delete("/api/games/1").status_code == 405
    assert client.head("/").status_code == client.head("/health").status_code == 200


def test_a_database_that_fails_is_not_named_to_visitors(own, caplog):
    with own.db.write() as session:
        session.connection().execute(text("ALTER TABLE tournament RENAME TO lost"))
    client = TestClient(create_app(own.db))
    for path in ("/", "/health"):
        response = client.get(path)
        assert response.status_code == 503 and "arena.db" not in response.text
    assert "arena.db" in caplog.text


def test_every_route_has_a_schema_and_no_page_of_docs_needs_a_cdn(client):
    described = client.get("/openapi.json").json()["paths"]
    assert {"/health", "/api/ratings", "/api/games/{id}"} <= described.keys()
    for path, methods in described.items():
        answer = json.dumps([each["responses"]["200"] for each in methods.values()])
        assert "$ref" in answer or path.endswith("/export"), path
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_links_keep_the_prefix_of_a_proxy(competition):
    client = TestClient(create_app(competition.db), root_path="/arena")
    links = links_in(client.get("/arena/tournaments/1").text)
    assert links and all(link.startswith("/arena/") for link in links)
    assert client.get("/arena/api/games/0").json()["detail"]


def test_an_empty_database_says_how_to_start():
    with contextlib.closing(empty_database()) as db:
        client = TestClient(create_app(db))
        for path in ("/", "/tournaments", "/bots", "/games"):
            assert "arena tournament run" in client.get(path).text
        assert client.get("/api/ratings").json()["standings"] == []


def test_every_name_has_a_safe_slug_of_its_own():
    names = ["ann", "Ann", "ANN", "a/b", "a-b", "a#2", "..", ".", " ", "猫", "犬", "x" * 300, HTML]
    names += [slug("Ann"), "ann.classic-2-7", "ann\n"]
    slugs = [slug(name) for name in names]
    assert len(set(slugs)) == len(names) and slugs[0] == "ann"
    assert all(re.fullmatch(r"[a-z0-9_~-]{1,41}", each) for each in slugs)


def test_the_heat_map_shades_both_sides_of_a_pair_alike():
    assert [charts.heat(share) for share in (0, 0.45, 0.5, 0.55, 1)] == [0, 3, 4, 5, 8]


def test_the_databases_work_for_a_page_does_not_grow_with_its_games(own, monkeypatch):
    """The benchmark in small, counting SQLite's steps and not time."""
    monkeypatch.setattr(browsing, "SEARCH_LIMIT", 100)
    monkeypatch.setattr(profiles, "STUDIED_GAMES", 10)
    steps = []

    @event.listens_for(own.db.engine, "checkout")
    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 20)

    client = TestClient(create_app(own.db))

    def costs(times):
        found = paths(repeat_tournament(own.db, 1, times), slug(FORMULA), "counting")
        for what, path in found.items():
            steps.clear()
            client.get(path).raise_for_status()
            found[what] = len(steps)
        return found

    few, many = costs(10), costs(150)
    assert {what: (few[what], many[what]) for what in few if many[what] > 2 * few[what]} == {}


def test_the_report_links_only_to_its_own_files_and_states_its_replays(report):
    for name, page in report.items():
        assert links_in(page) <= report.keys(), name
    assert sum(bool(re.fullmatch(r"game-\d+\.html", name)) for name in report) == 7
    assert "This report holds 7 replays, chosen in turn" in report["games.html"]
    for name in ("counting", HTML, FORMULA):
        assert "Won" in (page := report[f"bot-{slug(name)}.classic-2-2.html"]) and ">Lost<" in page


def test_a_report_is_brought_up_to_date_and_other_files_are_left_alone(competition, tmp_path):
    arena = Arena(competition.folder)
    (tmp_path / "game-999.html").write_text("mine")
    arena("report", tmp_path, "--replays", 1)
    (tmp_path / "copy.html").write_bytes((tmp_path / "index.html").read_bytes())
    replays = set(tmp_path.glob("game-*"))
    assert "Kept 1 earlier replay" in arena("report", tmp_path, "--replays", 0).stdout
    assert len(replays) == 4 and set(tmp_path.glob("game-*")) == replays
    min(replays - {tmp_path / "game-999.html"}, key=lambda path: len(path.name)).unlink()
    arena("report", tmp_path, "--replays", 0)
    assert [path.read_text() for path in tmp_path.glob("game-*")] == ["mine"]
    assert (tmp_path / "copy.html").exists() and not list(tmp_path.glob(".*"))
    listing = (tmp_path / "games.html").read_text()
    assert "holds no replays" in listing and "None yet" not in listing


def test_a_report_says_which_replays_it_can_no_longer_show(own):
    arena = Arena(own.folder)
    arena("report", "site", "--replays", 1)
    with own.db.write() as session:
        session.connection().execute(text("UPDATE tournament SET finished = NULL WHERE id = 1"))
    assert "Removed the earlier replays" in arena("report", "site").stderr
    assert not list(own.folder.glob("site/game-*"))


@pytest.mark.parametrize(
    "column", ["tournament SET seed = 'another'", "game SET transcript = x'00'"]
)
def test_a_report_of_another_database_is_not_mixed_with_this_ones(own, column):
    arena = Arena(own.folder)
    arena("report", "site", "--replays", 1)
    before = {path: path.read_bytes() for path in own.folder.glob("site/*")}
    with own.db.write() as session:
        session.connection().execute(text(f"UPDATE {column}"))
    assert "the report of another database" in arena("report", "site", code=2).stderr
    assert {path: path.read_bytes() for path in own.folder.glob("site/*")} == before


def test_a_report_is_staged_unseen_and_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / ".report-k1ll_ed9").mkdir()
    seen = []
    write_folder(tmp_path, {"a.html": lambda: "a"})
    write_folder(
        tmp_path, {"a.html": lambda: "b", "b.html": lambda: seen.extend(tmp_path.iterdir()) or "b"}
    )
    assert seen == [tmp_path / "a.html"]


def test_a_database_with_no_tournament_does_not_wipe_a_report(competition, arena, db):
    Arena(competition.folder)("report", arena.folder / "site", "--replays", 0)
    before = {path: path.read_bytes() for path in arena.folder.glob("site/*")}
    assert "Check --db" in arena("report", "site", code=2).stderr
    assert {path: path.read_bytes() for path in arena.folder.glob("site/*")} == before


@pytest.mark.parametrize("how", ["written", "edited", "linked", "a folder"])
def test_a_report_never_overwrites_what_it_did_not_write(arena, db, how):
    folder = arena.folder / "site"
    arena("report", folder)
    (folder / "bots.html").unlink()
    index, ours = folder / "index.html", (folder / "index.html").read_text()
    index.unlink()
    if how == "linked":
        index.symlink_to(arena.folder / "elsewhere.html")
    elif how == "a folder":
        index.mkdir()
    else:
        index.write_text("mine" if how == "written" else ours.replace("Leaderboard", "Our class"))

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in arena.folder.rglob("*")}

    before = contents()
    assert "index.html" in arena("report", folder, code=2).stderr
    assert contents() == before


def test_a_report_needs_a_folder(arena, db):
    (arena.folder / "file").write_text("")
    for place in ("file", "file/below"):
        assert "is not a folder" in arena("report", place, code=2).stderr
