"""What keeps a token, and an owner's own pages, from anybody else."""

import base64
import contextlib
import io
import json
import re
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from arena.competition.hosting import Hosting
from arena.errors import BadInput
from arena.model import Snapshot, short_version
from arena.server.app import serving
from arena.server.listening import Listening
from arena.store import owners
from arena.store.database import open_database
from arena.web.entry.venue import Introduction, read_about
from tests.direct import DirectWorkers
from tests.intake.parcels import BOT
from tests.server.entering import API, Visitor, quick_checks  # noqa: F401
from tests.server.support import hosted, issue, keep_built_ins, put_in_play, quick_hosting
from tests.support import Arena, configured
from tests.web.crawling import links_in, words_of

HTML = "<img src=x onerror=alert(1)>"
FAULTY = BOT.replace(b"return view.legal_moves[0]", f"raise ValueError('hush {HTML}')".encode())
ADAS = Snapshot("adas", {f"{HTML}.py": FAULTY})
VERSION = short_version(ADAS.digest)
pytestmark = pytest.mark.usefixtures("quick_checks")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Ada's bot has forfeited. A proxy is trusted to say where each request came from."""
    folder = tmp_path_factory.mktemp("guards")
    (folder / "about.md").write_text(
        f"# Prizes\n**Cake** {HTML} [a](javascript:alert(1))", "utf-16"
    )
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        tokens = {name: issue(db, name) for name in ("ada", "wei")}
        keep_built_ins(db, "random")
        put_in_play(db, "ada", ADAS)
        put_in_play(db, "wei", Snapshot("weis", {"bot.py": BOT}))
        with serving(
            db,
            quick_hosting(),
            Listening(port=0, grpc_port=0),
            lambda: contextlib.nullcontext(DirectWorkers()),
            Introduction(title=f"Cup {HTML}", about=folder / "about.md"),
        ) as server:
            server.ladder.catch_up()
            yield SimpleNamespace(
                db=db, url=server.site, address=server.address, arena=Arena(folder), **tokens
            )


@pytest.fixture
def visit(site):
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(Visitor(site.url, **options))


def crawl(visitor, *paths):
    """Each of the entering pages that can be reached, by its address."""
    waiting, seen = set(paths), {}
    while waiting:
        path = waiting.pop()
        seen[path] = visitor.get(path)
        found = {each for each in links_in(seen[path].text) if each.startswith(("/mine", "/s"))}
        waiting |= found - seen.keys()
    return seen


def test_start_is_made_from_the_servers_own_settings(db):
    settings = configured(edition="2019", players=4, move_time="250ms", memory="256MB")
    hosting = Hosting(settings=settings, max_upload=5 << 20)
    where = Listening(port=0, grpc_port=0, site_url="https://cup.example.org/")
    with serving(db, hosting, where, None) as server, Visitor(server.site) as visitor:
        assert "/start" in links_in(visitor.get("/").text.partition("<main")[2])
        words = words_of(visitor.get("/start"))
    for expected in (
        *("2019, 4 players, first to 4", "Chancellor 2 in the deck", "250ms", "256MB", "5MB"),
        '$ARENA_TOKEN" -F "file=@bot.py" https://cup.example.org/api/submissions',
        'curl.exe -H "Authorization: Bearer $env:ARENA_TOKEN"',
        "arena submit bot.py --server cup.example.org:443",
        "arena connect bot.py --server cup.example.org:443",
        "arena token create",
    ):
        assert expected in words


def test_start_gives_this_servers_port_and_each_starter_as_bot_new_writes_it(site, visit):
    visitor = visit()
    page = visitor.get("/start")
    assert f"--server {site.address}" in page.text
    for path in (each for each in links_in(page.text) if each.endswith(".zip")):
        site.arena("bot", "new", language := path.split("/")[2], "--language", language)
        packed = ZipFile(io.BytesIO(visitor.get(path).content))
        assert "bot.toml" in packed.namelist()
        for name in packed.namelist():
            assert packed.read(name) == (site.arena.folder / language / name).read_bytes()
    assert {"c", "javascript"} <= {each.name for each in site.arena.folder.iterdir()}


def test_a_report_links_to_no_page_that_needs_a_server(site):
    site.arena("report", "report", "--replays", 1)
    for file in (folder := site.arena.folder / "report").glob("*.html"):
        assert all((folder / link).is_file() for link in links_in(file.read_text())), file


def test_the_owner_of_an_upload_that_passes_and_then_forfeits_is_told_why(db, monkeypatch):
    fickle = b"import os\n" + BOT.replace(b"[0]", b"[int(os.environ['MOVE'])]")
    token = issue(db, "ada")
    keep_built_ins(db, "random")
    with hosted(db, DirectWorkers()) as server, Visitor(server.site) as ada:
        monkeypatch.setenv("MOVE", "0")
        assert "was accepted" in ada.sign_in(token).drop(content=fickle)
        monkeypatch.setenv("MOVE", "oops")
        server.ladder.catch_up()
        public, words = ada.get("/bots/ada"), words_of(ada.get("/mine"))
    assert "/mine?bot=ada" in " ".join(links_in(public.text)) and "oops" not in public.text
    assert "which counts as a loss. It raised an exception at bot.py line 6: ValueError" in words
    assert "Traceback (most recent call last)" in words and f"--server {server.address}" in words


def test_an_owner_reads_and_downloads_a_version(site, visit):
    ada = visit().sign_in(site.ada)
    assert "raise ValueError('hush" in words_of(ada.get(f"/mine/versions/{VERSION}"))
    packed = ZipFile(io.BytesIO(ada.get(f"/mine/versions/{VERSION}/files").content))
    assert {name: packed.read(name) for name in packed.namelist()} == ADAS.files


def test_one_owner_never_sees_anothers_source_or_output(site, visit):
    adas = crawl(visit().sign_in(site.ada), "/mine")
    private = [path for path, page in adas.items() if "hush" in page.text]
    assert len(private) >= 4
    assert {adas[path].headers["Cache-Control"] for path in private} == {"no-store"}
    wei = visit().sign_in(site.wei)
    for other in (wei, visit()):
        assert not [path for path, page in crawl(other, *adas).items() if "hush" in page.text]
    assert wei.fill_in(f"/mine/versions/{VERSION}").status_code == 404


def test_file_names_tracebacks_and_the_organisers_words_stay_text(site, visit):
    ada = visit().sign_in(site.ada)
    assert "failed the check" in ada.drop(f"{HTML}.py", FAULTY, name=HTML)
    pages = {path: page.text for path, page in crawl(ada, "/mine").items() if "<html" in page.text}
    for path in ("/start", "/submit", f"/mine/versions/{VERSION}", "/mine"):
        assert "&lt;img src=x" in pages[path]
    assert not [path for path, text in pages.items() if HTML in text or '"javascript:' in text]
    assert "<h2>Prizes</h2>\n<p><strong>Cake</strong>" in pages["/start"]


def test_an_about_file_that_is_missing_or_a_document_is_refused(tmp_path):
    with pytest.raises(BadInput, match="--about cannot read"):
        read_about(tmp_path / "about.md")
    (tmp_path / "about.docx").write_bytes(b"PK\x03\x04")
    with pytest.raises(BadInput, match="Save it as text"):
        read_about(tmp_path / "about.docx")


def test_a_token_is_in_no_address_page_cookie_or_log(site, visit, caplog):
    caplog.set_level("DEBUG", "arena")
    wei = visit().sign_in(f" {site.wei}\n")
    assert "holds a token" in wei.drop(name=site.wei)
    assert wei.curl(site.wei, f"{site.wei}.py").status_code == 400
    pages = crawl(wei, "/mine", "/")
    (cookie,) = wei.cookies.values()
    told = [caplog.text, base64.b64decode(cookie.split(".")[0]).decode(), *pages]
    told += [f"{page.headers} {page.text}" for page in pages.values()]
    assert "Refused an upload from wei" in caplog.text and site.wei not in " ".join(told)
    assert {page.headers["Referrer-Policy"] for page in pages.values()} == {"same-origin"}
    assert visit().post(f"{API}?token={site.wei}").status_code == 401
    for path in ("/submit", "/sign-in"):
        assert all(
            'method="post"' in each for each in re.findall("<form.*>", visit().get(path).text)
        )


def test_plain_http_carries_a_token_only_on_loopback(site, visit):
    plain, here = visit(far="192.0.2.1", scheme="http"), visit()
    assert 'name="token"' not in plain.get("/submit").text + plain.get("/sign-in").text
    refused = plain.curl(site.wei, "a.txt")
    assert (refused.status_code, "not encrypted" in refused.text) == (403, True)
    proof, plain.cookies = here.proof(), here.cookies
    assert plain.post("/sign-in", data={"proof": proof, "token": site.wei}).status_code == 403
    plain.cookies = here.sign_in(site.wei).cookies
    assert plain.get("/mine").status_code == 303
    here.headers["Host"] = "cup.example.org"  # as from a proxy that does not say who asked
    assert here.curl(site.wei, "a.txt").status_code == 403
    assert visit(far="192.0.2.1").curl(site.wei, "a.txt").status_code == 400


def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_under_tls_is_secure(visit):
    def flags(visitor):
        return set(visitor.get("/sign-in").headers["Set-Cookie"].lower().split("; ")[1:])

    assert flags(visit()) == {"path=/", "httponly", "samesite=lax"}
    assert flags(visit(far="192.0.2.2")) == {"path=/", "httponly", "samesite=lax", "secure"}


def test_a_cookie_that_was_altered_signs_nobody_in(site, visit):
    wei = visit().sign_in(site.wei)
    ((name, cookie),) = wei.cookies.items()
    claim = base64.b64encode(json.dumps({"token": owners.digest_of(site.ada)}).encode()).decode()
    wei.cookies = {name: f"{claim}.{cookie.partition('.')[2]}"}
    assert wei.get("/mine").headers["Location"] == "/sign-in"


@pytest.mark.parametrize("path", ["/sign-in", "/sign-out", "/submit", f"/mine/versions/{VERSION}"])
def test_a_form_works_only_with_the_proof_that_this_browser_was_given(site, visit, path):
    ada = visit()
    before_signing_in = ada.proof()
    ada.sign_in(site.ada)
    for proof in ("", visit().proof(), before_signing_in):
        answer = ada.post(
            path, data={"proof": proof, "token": site.wei}, headers={"X-Proof": proof}
        )
        assert (answer.status_code, "another site" in answer.text) == (403, True)
    assert "Signed in as ada" in words_of(ada.get("/mine"))
    assert (
        ada.post(
            API, files={"file": ("bot.py", BOT)}, headers={"X-Forwarded-For": "::1"}
        ).status_code
        == 401
    )


def test_a_form_that_anybody_may_send_is_small(visit):
    assert (
        visit()
        .post(
            "/sign-in",
            content=iter([b"token=" + bytes(1 << 20)]),
            headers={"Content-Type": "application/x-www-form-urlencoded"},
        )
        .status_code
        == 413
    )


def test_wrong_tokens_are_limited_by_address_and_lock_nobody_out(site, visit):
    visitor = visit(far="192.0.2.3")
    answers = [visitor.curl(f"arena_{number}") for number in range(11)]
    assert [each.status_code for each in answers] == [401] * 10 + [429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
    assert visit(far="192.0.2.4").curl("arena_0").status_code == 401
    assert visitor.curl(site.wei, "a.txt").status_code == 400
    local = visit(far="127.0.0.2", scheme="http")
    assert [local.fill_in("/sign-in", token="x").status_code for _ in range(11)][9:] == [401, 429]


def test_revoking_a_token_or_signing_out_ends_a_sign_in(site, visit):
    revoked, left = visit().sign_in(token := issue(site.db, "eve")), visit().sign_in(site.wei)
    assert revoked.get("/mine").status_code == left.get("/mine").status_code == 200
    site.arena("token", "revoke", "eve")
    issue(site.db, "eve")
    left.fill_in("/sign-out")
    for each in (revoked, left):
        assert each.get("/mine").headers["Location"] == "/sign-in"
        assert "What happens next" in each.drop()
    assert revoked.curl(token).status_code == 401


def test_an_owner_goes_back_to_an_earlier_version(site, visit):
    zoe = visit().sign_in(token := issue(site.db, "zoe"))
    first, second = (zoe.curl(token, content=BOT + end).json()["version"] for end in (b"", b"#"))
    assert re.search(f"{second} [^Z]*? In play {first}", words_of(zoe.get("/mine")))
    assert zoe.fill_in(f"/mine/versions/{first}").headers["Location"] == "/submit"
    assert "was accepted" in zoe.outcome()
    assert re.search(f"{first} [^Z]*? In play {second}", words_of(zoe.get("/mine")))
