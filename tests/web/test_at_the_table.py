"""/play and /screen, in Chromium."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from arena.builtins.bots import built_in
from arena.store import competition
from arena.web.play import games
from arena_sdk.rules import Card
from tests.direct import DirectWorkers
from tests.server.support import hosted, issue, put_in_play
from tests.web import layout
from tests.web.competition import HTML, Competition
from tests.web.test_browser import page, tab  # noqa: F401


def test_a_game_is_played_by_mouse_and_by_keyboard_on_a_phone(page, db, monkeypatch):  # noqa: F811
    """The person holds a Priest and draws a Guard. greedy holds the Princess, and draws Guards."""
    top = [Card.KING, Card.COUNTESS, Card.PRINCE, Card.PRINCE, Card.PRIEST, Card.PRINCESS]
    rest = [*[Card.GUARD] * 5, Card.PRIEST, *[Card.BARON, Card.HANDMAID] * 2]
    monkeypatch.setattr(games, "shuffles", lambda _: iter([bytes(top + rest)]))
    page.set_viewport_size({"width": 360, "height": 740})
    with hosted(db) as server:
        page.goto(server.site + "start")
        page.get_by_role("link", name="Play a game first").click()
        page.get_by_role("button", name="Deal me in").click()
        expect(page.locator(".rivals .hand")).to_have_text("Hidden")
        expect(page.locator(".question:visible")).to_be_in_viewport(ratio=1)
        assert page.evaluate(layout.OVERLAPS) == []
        page.get_by_role("button", name="Look at an opponent's card").click()
        expect(page.locator(".story")).to_contain_text("You see the Princess.")
        expect(page.locator(".scene:visible .rivals .hand")).to_contain_text("Princess")
        for key in ("1", "Escape", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".question:visible")).to_contain_text("Which card does greedy hold?")
        page.keyboard.press("8")
        expect(page.locator(".ending")).to_contain_text("You win the game!")
        expect(page.get_by_role("button", name="Take on counting")).to_be_focused()
        page.goto("about:blank")


def test_thirty_teams_fill_a_projector_in_large_type_and_it_keeps_up(page, db, tmp_path):  # noqa: F811
    teams = [*Competition.teams(29), replace(built_in("random"), name=HTML)]
    for number, bot in enumerate(teams):
        issue(db, f"Team {number}")
        put_in_play(db, f"Team {number}", bot)
    own = Competition(db, tmp_path, DirectWorkers())
    own.finish(own.create([*teams[:3], built_in("cautious")], "a", games=2, tokens=1))
    with db.write() as session:
        competition.set_closed(session, True, datetime.now(UTC) + timedelta(days=2, hours=1))
    page.set_viewport_size({"width": 1920, "height": 1080})
    with hosted(db) as server:
        page.goto(server.site + "screen")
        expect(page.locator(".team")).to_have_count(30)
        expect(page.locator(".built-in")).to_contain_text("cautious")
        expect(page.get_by_role("timer")).to_contain_text("2 days 00:5")
        assert page.evaluate(layout.OVERLAPS) == []
        sizes = page.locator(".team .name").evaluate_all(
            "names => names.map(name => parseFloat(getComputedStyle(name).fontSize))"
        )
        assert min(sizes) >= 32 and page.evaluate("document.documentElement.scrollHeight") == 1080
        with db.write() as session:
            competition.set_closed(session, True)
        expect(page.locator(".clock")).to_have_text("Submissions are closed")
        page.goto("about:blank")
