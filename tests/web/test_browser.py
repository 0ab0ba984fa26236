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
from arena.store import corrections, games
from arena.store.database import open_database
from arena.text import slug
from arena.web.app import create_app
from tests.support import Arena, need
from tests.web import layout
from tests.web.competition import FORMULA, HTML, SEALED_SEED, TEAM, TITLE, Competition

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
def serving(db, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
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
def crowded(tmp_path_factory, workers):
    folder = tmp_path_factory.mktemp("crowd")
    with (
        contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db,
        serving(Competition(db, folder, workers).crowd().db) as address,
    ):
        yield address


@pytest.fixture(scope="module")
def tab(competition):
    """It comes after a tournament, since the sandbox cannot be probed under Playwright's loop."""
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
        "console": lambda message: (
            message.type == "error"
            and "ERR_CONNECTION" not in message.text
            and troubles.append(message.text)
        ),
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
    marked = next(frame for frame in film[1:] if frame["mistake"] or frame["costly"])
    expect(page.locator(".mistake:visible")).to_have_text(
        f"Sure mistake. {marked['mistake']['why']}"
        if marked["mistake"]
        else f"Costly move. {marked['costly']['why']}"
    )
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


def test_a_live_page_admits_a_lost_server_and_follows_until_its_seal_lifts(
    page, competition, tmp_path
):
    with competition.copy(tmp_path) as own:
        with serving(own.db) as address:
            page.goto(f"{address}/tournaments/2")
            expect(page.locator(".facts")).to_contain_text("Sealed")
            expect(page.locator("body")).to_contain_text("keeps itself up to date")
        expect(page.get_by_role("status")).to_contain_text("The server is not answering")
        expect(page.locator("body")).not_to_contain_text("keeps itself up to date")
        own.finish(3)
        with serving(own.db, int(address.rpartition(":")[2])):
            expect(page.locator(".facts")).to_contain_text(SEALED_SEED)
            expect(page.locator(".games li")).to_have_count(4)
            expect(page.locator(".live")).to_be_empty()


@pytest.mark.parametrize(("width", "height"), [(390, 720), (1280, 800)])
@pytest.mark.parametrize("path", ["/games/1", "/games/2?seat=5"])
def test_six_seats_the_caption_and_the_controls_share_a_screen(page, crowded, path, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(crowded + path)
    assert page.evaluate(layout.STEP_THROUGH) == []


def test_on_a_phone_seats_are_in_turn_order_and_one_that_is_out_shrinks(page, crowded):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{crowded}/games/1#end-1")
    boxes = [page.locator(f".now [data-seat='{seat}']").bounding_box() for seat in range(6)]
    assert [box["y"] for box in boxes] == sorted({box["y"] for box in boxes})
    out, winner = (page.locator(f".now .{state}").first for state in ("out", "winner"))
    assert out.bounding_box()["height"] < 0.7 * winner.bounding_box()["height"]


def test_twenty_five_bots_can_be_read_on_a_phone(page, crowded):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{crowded}/tournaments/2")
    page.locator(".heat tbody td").last.scroll_into_view_if_needed()
    page.locator(".scroll").scroll_into_view_if_needed()
    for heading in (".heat thead th", ".heat tbody th"):
        expect(page.locator(heading).last).to_be_in_viewport(ratio=0.9)
        assert len(set(page.locator(f"{heading} bdi").all_inner_texts())) == 25
    page.goto(f"{crowded}/bots/{TEAM}-1")
    panel, rows = page.locator(".panel:has(.bars)").first, page.locator(".bars").first
    assert rows.locator("tr").count() == 24
    assert panel.bounding_box()["height"] >= rows.bounding_box()["height"]


@pytest.mark.parametrize("path", ["/", "/tournaments/1", f"/bots/{TEAM}-1", "/games", "/games/1"])
def test_with_large_text_no_figure_is_written_over_another(page, crowded, path):
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(crowded + path)
    for size in ("100%", "130%", "200%"):
        page.evaluate("size => document.documentElement.style.fontSize = size", size)
        assert page.evaluate(layout.OVERLAPS) == [], size


def test_a_double_click_chooses_one_move_and_a_missing_move_is_pointed_out(page, crowded):
    page.goto(f"{crowded}/games/1#move-999")
    expect(page.get_by_role("status")).to_contain_text("This game has no such move")
    page.locator(".moves a[href='#move-10']").dblclick()
    expect_frame(page, "move-10")
    expect(page.get_by_role("status")).to_be_hidden()


def test_a_forfeit_is_marked_in_the_heading_the_moves_and_the_ending(page, site, client):
    game = client.get("/api/games?faults=true").json()["games"][0]
    page.goto(f"{site}/games/{game['id']}")
    page.locator("h1").get_by_role("link", name="forfeit").click()
    expect_frame(page, f"move-{game['faults'][0]['move']}")
    expect(page.locator(".caption:visible")).to_contain_text("It raised an exception")
    expect(page.locator(".moves [aria-current] .flag")).to_have_text("forfeit")
    page.keyboard.press("End")
    expect(page.locator(".caption:visible")).to_contain_text("wins the game by forfeit")


def test_a_fold_stays_as_it_was_left_through_a_live_update(page, competition, tmp_path):
    with competition.copy(tmp_path) as own, serving(own.db) as address:
        with own.db.write() as session:
            corrections.make(session, 1, "counting", "It peeked.")
        page.goto(f"{address}/?ladder=classic-2-2")
        page.get_by_text("1 correction").click()
        with own.db.write() as session:
            corrections.make(session, 1, HTML, "So did this.")
        expect(page.locator(".corrections")).to_contain_text("2 corrections")
        expect(page.get_by_text("It peeked.")).to_be_hidden()
        page.goto("about:blank")


def test_on_a_phone_held_sideways_six_seats_leave_room_for_the_controls(page, crowded):
    page.set_viewport_size({"width": 844, "height": 360})
    page.goto(f"{crowded}/games/1")
    expect(page.locator(".controls")).to_be_in_viewport(ratio=0.95)
    page.keyboard.press("Home")
    assert set(page.evaluate(layout.STEP_THROUGH)) <= {"the chosen view"}


def test_on_a_phone_no_name_is_broken(page, crowded):
    page.set_viewport_size({"width": 360, "height": 720})
    for path, names in ((f"/bots/{TEAM}-1", ".named bdi"), ("/tournaments/1", ".bot a bdi")):
        page.goto(crowded + path)
        lines = page.locator(names).evaluate_all("all => all.map(e => e.getClientRects().length)")
        assert set(lines) == {1}
