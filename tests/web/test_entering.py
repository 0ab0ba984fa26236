"""From a link and a token to a rated bot, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.direct import DirectWorkers
from tests.server.entering import quick_checks  # noqa: F401
from tests.server.support import hosted, issue, keep_built_ins
from tests.web import layout
from tests.web.test_browser import page, tab  # noqa: F401

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.mark.usefixtures("quick_checks")
@pytest.mark.parametrize("width", [1100, 360])
def test_a_newcomer_gets_from_the_link_past_a_broken_line_to_a_rating(page, db, width):  # noqa: F811
    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    token, send = issue(db, "Ada"), page.get_by_role("button", name="Submit")
    keep_built_ins(db, "random")
    page.set_viewport_size({"width": width, "height": 740})
    with hosted(db, DirectWorkers()) as server:
        page.goto(server.site)
        page.get_by_role("link", name="Start here").click()
        with page.expect_download() as downloading:
            page.get_by_role("link", name="Python").click()
        starter = downloading.value.path().read_text()
        assert downloading.value.suggested_filename == "bot.py" and fits()

        page.get_by_role("link", name="Submit a bot").first.click()
        page.get_by_label("Your token").fill(token)
        assert page.evaluate(layout.OVERLAPS) == []
        page.evaluate(DROP, ["bot.py", starter.replace("kept / 100", "kept / hundred")])
        send.click()
        expect(page.locator("mark")).to_have_text("return kept / hundred")
        line = starter.partition("kept / 100")[0].count("\n") + 1
        expect(page.locator("figcaption")).to_have_text(f"Line {line} of bot.py")
        assert fits() and token not in page.url

        picked = {"name": "bot (1).py", "mimeType": "text/plain", "buffer": starter.encode()}
        page.get_by_label("Your bot's file").set_input_files(picked)
        send.click()
        expect(page.locator(".outcome h2")).to_have_text("Ada was accepted")
        server.ladder.catch_up()
        expect(page.locator(".outcome")).to_contain_text("is on the ladder")
        page.get_by_role("link", name="Go to its page").click()
        expect(page.locator(".tiles")).to_contain_text("of 2")
        page.goto(server.site + "mine")
        expect(page.locator("h1")).to_have_text("Ada")
        assert fits()
        page.goto("about:blank")
