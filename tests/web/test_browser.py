"""The site and the report, in Chromium."""

import contextlib
import re
import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from arena.model.transcript import Replay
from arena.store import games
from arena.text import slug
from arena.web.app import create_app
from tests.support import Arena, need
from tests.web.competition import FORMULA, HTML, TITLE

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def serving(db):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(db), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def site(competition):
    with serving(competition.db) as address:
        yield address


@pytest.fixture(scope="module")
def tab():
    need("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        shared = browser.new_page()
        shared.set_default_timeout(60_000)
        yield shared
        browser.close()


@pytest.fixture
def page(tab):
    """A test fails if its pages log an error, open a dialog, or ask anything of another host."""
    troubles = []
    listeners = {
        "console": lambda message: message.type == "error" and troubles.append(message.text),
        "pageerror": lambda error: troubles.append(error),
        "dialog": lambda dialog: (troubles.append(dialog.message), dialog.dismiss()),
        "request": lambda request: (
            request.url.startswith(("http://127.0.0.1:", "file:")) or troubles.append(request.url)
        ),
    }
    for kind, listener in listeners.items():
        tab.on(kind, listener)
    tab.set_viewport_size({"width": 1100, "height": 800})
    yield tab
    tab.goto("about:blank")
    for kind, listener in listeners.items():
        tab.remove_listener(kind, listener)
    assert troubles == []


def expect_frame(page, anchor):
    expect(page.locator(".frame:visible")).to_have_attribute("data-anchor", anchor)


def walk_from_the_leaderboard_to_the_end_of_a_game(page):
    page.get_by_role("link", name="counting", exact=True).click()
    expect(page.locator("h1")).to_have_text("counting")
    row = page.locator(".games li").first
    winner = row.locator(".first bdi").inner_text()
    row.get_by_role("link", name="Game").click()
    page.wait_for_load_state()
    expect_frame(page, "move-1")
    for _ in range(page.locator(".frame").count() - 2):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".frame:visible")).not_to_contain_text("wins the game")
    page.get_by_role("button", name="Forward").click()
    expect(page.locator(".frame:visible")).to_contain_text(f"{winner} wins the game")


def test_from_leaderboard_to_bot_to_game_stepping_to_the_end(page, site):
    page.goto(site)
    page.get_by_role("link", name="first to 2").click()
    walk_from_the_leaderboard_to_the_end_of_a_game(page)


def test_the_report_works_from_disk(page, competition, tmp_path):
    Arena(competition.folder)("report", tmp_path / "my report #1", "--replays", 2)
    page.goto((tmp_path / "my report #1" / "index.html").as_uri())
    expect(page.locator(".masthead > div")).to_have_css("display", "flex")
    walk_from_the_leaderboard_to_the_end_of_a_game(page)
    page.get_by_role("link", name="seat 1's view").click()
    page.wait_for_url(re.compile(r"^file:.*-seat-1\.html#end-\d+$"))
    expect(page.locator(".frame:visible")).to_contain_text("wins the game")


def test_a_replay_is_linked_scrubbed_and_played(page, site, client):
    number, film = next(
        (number, film)
        for number in range(1, 61)
        if len(film := client.get(f"/api/games/{number}").json()["frames"]) > 8
        and any(frame["mistake"] for frame in film[1:])
    )
    anchors = [f"move-{f['move']}" if f["move"] else f"end-{f['round']}" for f in film]
    page.goto(f"{site}/games/{number}#{anchors[4]}")
    expect_frame(page, anchors[4])
    page.keyboard.press("ArrowLeft")
    page.wait_for_url(f"**#{anchors[3]}")
    page.keyboard.press("Home")
    page.keyboard.press("]")
    expect_frame(page, anchors[anchors.index("end-1") + 1])
    page.keyboard.press("[")
    page.keyboard.press("m")
    mistake = next(frame["mistake"] for frame in film[1:] if frame["mistake"])
    expect(page.locator(".mistake:visible")).to_have_text(f"Sure mistake. {mistake['why']}")
    page.locator(".moves a").nth(2).click()
    expect_frame(page, anchors[2])
    page.get_by_role("slider").fill(str(len(film) - 3))
    expect_frame(page, anchors[-3])
    page.keyboard.press("Space")
    expect_frame(page, anchors[-1])
    expect(page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")


def test_a_seats_view_is_sent_no_hidden_card(page, site, competition):
    with competition.db.read() as session:
        game = max(games.load_many(session, range(1, 61)), key=lambda each: len(each.transcript))

    def opponents_cards(query):
        page.goto(f"{site}/games/{game.id}{query}")
        return page.locator("[data-anchor^=move] [data-seat='1'] .hand").evaluate_all(
            "hands => hands.map(hand => [...hand.querySelectorAll('i')].map(i => i.textContent))"
        )

    true, seen = opponents_cards(""), opponents_cards("?seat=0")
    assert page.locator(".aside .card:not(.back, .gone)").count() == 0
    replay = Replay(game.rules, game.transcript)
    for move, held, shown in zip(replay, true, seen, strict=True):
        current = replay.game.round
        known = current.view(0).players[1].known_card
        played = move.card if move and current.turn == 1 else None
        assert held == [str(card) for card in current.hands[1]]
        assert set(shown) - {"Hidden"} == {str(card) for card in (known, played) if card}
    assert ["Hidden"] in seen


def test_odd_names_stay_text_and_every_page_fits_a_phone(page, site, client):
    game = client.get("/api/games", params={"bot": HTML, "opponent": FORMULA}).json()["games"][0]
    page.set_viewport_size({"width": 360, "height": 700})
    for path, words in {
        "/?ladder=classic-2-2": [HTML, FORMULA, TITLE],
        "/tournaments": [TITLE],
        "/tournaments/1": [HTML, FORMULA, TITLE],
        "/bots": [HTML, FORMULA],
        f"/bots/{slug(FORMULA)}": [HTML, FORMULA, TITLE],
        f"/games?bot={slug(HTML)}": [HTML, FORMULA],
        f"/games/{game['id']}?seat=0": [HTML, FORMULA, TITLE],
    }.items():
        page.goto(site + path)
        shown, strays, width = page.evaluate(
            """[document.body.innerText,
                document.querySelectorAll('main img, main script').length,
                document.documentElement.scrollWidth]"""
        )
        assert all(word in shown for word in words), path
        assert (strays, width) == (0, 360), path


def test_a_bots_games_are_filtered_by_the_form(page, site):
    page.goto(f"{site}/games?bot=counting")
    page.get_by_label("Opponent").select_option(label=HTML)
    page.get_by_label("Result").select_option("Won")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**result=won*")
    rows = page.locator(".games li").all_inner_texts()
    assert rows and all(HTML in row and "Won" in row for row in rows)


def test_a_tournaments_page_follows_it_to_its_end(page, competition, tmp_path):
    with competition.copy(tmp_path) as own, serving(own.db) as address:
        page.goto(f"{address}/tournaments/3")
        expect(page.locator(".progress")).to_contain_text("4 of 8 games played")
        assert page.locator(".games li").count() == 0
        own.finish(3)
        expect(page.locator("h1")).to_contain_text("Finished")
        expect(page.locator(".games li")).to_have_count(8)
        assert page.locator("[data-live]").count() == 0
