"""POST /api/submissions, and what it shares with gRPC and with the form."""

import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.errors import Failure
from arena.launch.threads import in_background
from arena.model import Snapshot
from arena.server import client
from arena.store import competition
from arena.store.database import open_database
from arena.web.entry import bodies
from tests.intake.parcels import BOT, notebook, zipped
from tests.server.entering import API, Visitor, begun, quick_checks, status_on  # noqa: F401
from tests.server.support import hosted, issue, quick_hosting, until

LIMIT = 3 << 20  # above the size at which an upload goes to a temporary file
pytestmark = pytest.mark.usefixtures("quick_checks")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    place = str(tmp_path_factory.mktemp("uploads") / "arena.db")
    with contextlib.closing(open_database(place, writing=True)) as database:
        yield database


@pytest.fixture(scope="module")
def server(db):
    with hosted(db, hosting=quick_hosting(max_upload=LIMIT, max_per_hour=3)) as running:
        yield running


@pytest.fixture
def visitor(server):
    with Visitor(server.site) as made:
        yield made


@pytest.fixture
def token(db, request, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", made := issue(db, f"owner {os.urandom(4).hex()}"))
    return made


def pending(db):
    with db.read() as session:
        return competition.pending(session)


def in_play(db):
    with db.read() as session:
        return {each.name: each.digest for each in competition.on_ladder(session)}


def test_it_answers_as_the_command_does(arena, server, visitor, token):
    (arena.folder / "twin.py").write_bytes(BOT)
    printed = arena.json(
        "submit", "twin.py", "--server", server.address, env={"ARENA_TOKEN": token}
    )
    answer = visitor.curl(token, "C:\\Users\\ada\\twin.py").json()
    for each in (printed, answer):
        each["steps"] = [step["name"] for step in each["steps"]]
    assert answer == printed
    assert (answer["accepted"], answer["page"]) == (True, server.site + "bots/twin")


def test_a_zip_is_unpacked_and_a_name_replaces_its_own(visitor, token):
    packed = zipped({"__MACOSX/._bot.py": b"\0", "mine/bot.py": BOT})
    answer = visitor.curl(token, "Mine.ZIP", packed, name="Zoë <b>").json()
    assert (answer["accepted"], answer["bot"]) == (True, "Zoë <b>")
    assert Snapshot("", {"bot.py": BOT}).digest.startswith(answer["version"])


def test_the_form_shows_each_step_of_the_check_as_it_ends(visitor, token, quick_checks):  # noqa: F811
    play, released = quick_checks.play, threading.Event()
    quick_checks.play = lambda unit: in_background(lambda: released.wait() and play(unit).result())
    visitor.sign_in(token)
    try:
        headers = {"X-Proof": visitor.proof()}
        visitor.post("/submit", headers=headers, files={"file": ("bot.py", BOT)})
        until(lambda: "It said Hello" in visitor.get("/submit/latest").text, "the second step")
        assert "Legal moves" not in visitor.get("/submit/latest").text
    finally:
        released.set()
    assert "Legal moves" in visitor.outcome()


def test_a_notebook_that_fails_is_shown_by_its_cell(visitor, token):
    broken = notebook("import os", BOT.decode().replace("[0]", "[0] + mistake"))
    page = visitor.sign_in(token).drop("Untitled.ipynb", broken)
    assert "Line 5 of <bdi>code cell 2 of the notebook" in page
    assert '<mark data-line="5">        return view.legal_moves[0] + mistake' in page


@pytest.mark.parametrize(
    ("file", "content", "status", "words"),
    [
        ("essay.docx", b"PK", 400, "is not a bot"),
        ("bot.zip", zipped({"bot.py": BOT})[:40], 400, "is not a zip, or was cut short"),
        ("bot.zip", zipped({"../bot.py": BOT}), 400, "points outside its folder"),
        ("bot.ipynb", b"{", 400, "Save it again"),
        ("bot.zip", zipped({"bot.py": BOT, "weights": bytes(LIMIT)}), 413, "limit of 3MB"),
        ("bot.py", bytes(LIMIT + 1), 413, "limit of 3MB"),
        ("bot.ipynb", b"[" + b"[]," * 600_000 + b"[]]", 413, "lines and values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_makes_no_bot_is_refused_with_the_cause(
    visitor, token, file, content, status, words
):
    answer = visitor.curl(token, file, content)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text


def test_a_small_zip_that_holds_far_more_than_the_limit_is_not_unpacked(visitor, token):
    packed = bytearray(zipped({"bot.py": BOT, "weights": b"0"}))
    size_at = packed.rindex(b"PK\x01\x02") + 24  # to read the file would show it to be short
    packed[size_at : size_at + 4] = (200 << 20).to_bytes(4, "little")
    answer = visitor.curl(token, "bot.zip", bytes(packed))
    assert (answer.status_code, "of unpacking" in answer.text) == (413, True)


def test_a_request_with_no_file_or_a_damaged_form_says_so(visitor, token):
    headers = {"Authorization": f"Bearer {token}"}
    assert "-F file=@bot.py" in visitor.post(API, headers=headers, data={"file": "bot.py"}).text
    headers["Content-Type"] = "multipart/form-data; boundary=b"
    assert visitor.post(API, headers=headers, content=b"nonsense").status_code == 400


@pytest.mark.parametrize(("declared", "sent"), [(1 << 40, 10), (None, LIMIT + (1 << 16))])
def test_a_file_past_the_limit_is_refused_before_its_end(server, token, declared, sent):
    assert status_on(begun(server.site, token, declared, sent)) == 413


def test_a_bad_token_is_refused_before_the_file_is_read(server):
    assert status_on(begun(server.site, "arena_wrong", LIMIT, 10)) == 401


def test_one_rate_covers_every_way_in(server, visitor, token):
    visitor.curl(token, "a.txt")
    visitor.sign_in(token).drop("b.txt")
    with pytest.raises(Failure, match="is empty"):
        client.submit(server.address, Snapshot("c", {}))
    refused = visitor.curl(token)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "3600")
    assert "limit of 3 submissions an hour" in visitor.drop()


def test_an_owner_has_one_upload_at_a_time_and_a_silent_one_gives_way(
    db, server, visitor, token, monkeypatch
):
    with begun(server.site, token, LIMIT, 10) as first:
        until(lambda: pending(db), "the first upload")
        assert visitor.curl(token).status_code == 429
        with pytest.raises(Failure, match="still being checked"):
            client.submit(server.address, Snapshot("mine", {"bot.py": BOT}))
        monkeypatch.setattr(bodies, "SILENCE_SECONDS", 0.05)
        first.sendall(b"#")
        assert status_on(first) == 400
    assert not pending(db)


def test_nothing_enters_after_the_closing_time(db, visitor, token):
    version = visitor.curl(token).json()["version"]
    with db.write() as session:
        competition.set_closed(session, True)
    try:
        assert visitor.curl(token).status_code == 403
        assert "Submissions are closed" in visitor.sign_in(token).drop()
        assert visitor.fill_in(f"/mine/versions/{version}").status_code == 403
    finally:
        with db.write() as session:
            competition.set_closed(session, False)


def test_thirty_uploads_at_once_lose_nothing_and_leave_nothing_behind(db, server, visitor):
    """benchmarks/hosting.py has the same with real checks, beside a ladder that is playing."""

    def send(number):
        token = tokens[number]
        if number % 3 == 0:
            return visitor.curl(token, f"crowd-{number}.py", BOT + b"#%d" % number).json()
        if number % 3 == 1:
            return status_on(begun(server.site, token, None, LIMIT + (1 << 16)))
        return begun(server.site, token, LIMIT, LIMIT // 2).close()

    def temporary_files():
        links = (f"/proc/self/fd/{each}" for each in os.listdir("/proc/self/fd"))  # noqa: PTH208
        return sum(os.path.realpath(each).endswith("(deleted)") for each in links)

    def attempts():
        with db.read() as session:
            return session.connection().exec_driver_sql("SELECT count(*) FROM submission").scalar()

    tokens = [issue(db, f"team {number}") for number in range(30)]
    before, files, tried = in_play(db), temporary_files(), attempts()
    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(send, range(30)))
    until(lambda: attempts() == tried + 30 and not pending(db), "every upload to be settled")
    added = {name: digest[:8] for name, digest in in_play(db).items() if name not in before}
    assert added == {each["bot"]: each["version"] for each in answers[::3]}
    assert (len(added), answers[1::3], temporary_files()) == (10, [413] * 10, files)
    assert visitor.curl(tokens[2]).json()["accepted"]
