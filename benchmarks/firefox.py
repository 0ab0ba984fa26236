"""The site and the report, in Firefox as in Chromium: python -m benchmarks.firefox [FOLDER]

It needs `firefox` and `geckodriver` on the PATH, and saves Firefox's screenshots in FOLDER.
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from arena.store.database import open_database
from tests.direct import DirectWorkers
from tests.support import Arena
from tests.web import layout
from tests.web.competition import TEAM, Competition
from tests.web.test_browser import FLAGS, serving

SCREENS = [(390, 720), (1280, 800)]
PATHS = ["/", "/tournaments", "/tournaments/1", "/tournaments/2", "/bots", f"/bots/{TEAM}-1"]
PATHS += ["/games", "/games/1", "/games/2?seat=5"]
FILES = ["index", "tournament-2", "bots", f"bot-{TEAM}-1", "games"]
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
# Only Chromium counts a menu's options as text.
LETTERS = r"""() => [...document.querySelectorAll("main > :not(form)")]
  .map((part) => part.innerText).join("").replace(/\s/g, "")"""


def open_firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location, options.enable_bidi = shutil.which("firefox"), True
    for name, value in OFFLINE.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def troubles(firefox, chromium, url, screen, shot):
    size = dict(zip(("width", "height"), screen, strict=True))
    firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport=size)
    chromium.set_viewport_size(size)
    firefox.get(url)
    chromium.goto(url)

    def run(script):
        return firefox.execute_script(f"return ({script})()")

    firefox.save_screenshot(shot)
    wrong = [] if run(LETTERS) == chromium.evaluate(LETTERS) else ["its words differ"]
    if firefox.find_elements(By.CLASS_NAME, "frame"):
        wrong += run(layout.STEP_THROUGH)
        for key, words in ((Keys.HOME, "move 1"), (Keys.RIGHT, "move 2"), (Keys.END, "the game")):
            firefox.find_element(By.TAG_NAME, "body").send_keys(key)
            if words not in firefox.find_element(By.CSS_SELECTOR, ".now .caption").text:
                wrong.append(f"no key leads to {words}")
    for text_size in ("100%", "200%"):
        run(f"() => document.documentElement.style.fontSize = '{text_size}'")
        wrong += run(layout.OVERLAPS)
    return wrong


def wait_for(firefox, words):
    WebDriverWait(firefox, 60).until(lambda _: words in firefox.find_element(By.XPATH, "*").text)
    print(f"A live page came to say: {words}")


if __name__ == "__main__":
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shots = Path(sys.argv[1]) if sys.argv[1:] else folder
        db = open_database(str(folder / "arena.db"), writing=True)
        crowd = Competition(db, folder, DirectWorkers()).crowd()
        Arena(folder)("report", "report", "--replays", 2)
        files = [folder / "report" / f"{name}.html" for name in FILES]
        files += sorted(folder.glob("report/game-*"))[:2]
        playwright = stack.enter_context(sync_playwright())
        other = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        firefox, chromium = stack.enter_context(open_firefox()), other.new_page()
        print("Firefox", firefox.capabilities["browserVersion"], "and Chromium", other.version)
        failed = 0
        with serving(db) as site:
            urls = [site + path for path in PATHS] + [path.as_uri() for path in files]
            for number, url in enumerate(urls):
                for screen in SCREENS:
                    shot = shots / f"{number}-{screen[0]}.png"
                    wrong = troubles(firefox, chromium, url, screen, shot)
                    print(url, screen, wrong[:5] or "ok", flush=True)
                    failed += bool(wrong)
            firefox.get(site)
            crowd.finish(crowd.create(crowd.teams(2), "more", "One more", games=2, tokens=1))
            wait_for(firefox, "One more")
        wait_for(firefox, "The server is not answering")
        assert not failed
