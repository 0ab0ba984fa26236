"""Who may do and see what, on one server that has played a little."""

import contextlib
import json
import re
import subprocess
import urllib.error
from types import SimpleNamespace
from urllib.parse import urljoin

import grpc
import pytest
from grpc import StatusCode

from arena.competition.naming import name_for
from arena.intake.find import find_bot, find_field
from arena.server import client
from arena.server.messages import SERVICE
from arena.store import games, owners, tournaments
from arena.store.database import open_database
from arena.tournament import run
from arena_sdk.v1 import competition_pb2 as pb
from tests.server.entering import Visitor
from tests.server.support import (
    Puppet,
    channel_to,
    fetch,
    hosted,
    issue,
    keep_built_ins,
    put_in_play,
    quick_hosting,
)
from tests.support import Arena, need, write_bot

PRIVATE = "hush"
METHODS = [method.name for method in pb.DESCRIPTOR.services_by_name["CompetitionService"].methods]


def stop_at_once(games, _):
    if games:
        raise RuntimeError


@pytest.fixture(scope="module")
def site(tmp_path_factory, workers):
    """Ada's bot always faults, Eve's never starts, Wei's works. A tournament is unfinished."""
    folder = tmp_path_factory.mktemp("access")
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        tokens = {name: issue(db, name) for name in ("ada", "wei", "eve", "gone")}
        with db.write() as session:
            owners.revoke(session, "gone")
        keep_built_ins(db, "random")
        play = f"print('{PRIVATE} output', flush=True)\nraise ValueError('{PRIVATE} error')"
        for owner, path in {
            "ada": write_bot(folder / "adas.py", play, top=f"# {PRIVATE} source"),
            "wei": write_bot(folder / "weis.py"),
            "eve": write_bot(folder / "eves.py", top=f"sys.exit('{PRIVATE} exit')"),
        }.items():
            put_in_play(db, owner, find_bot(str(path), {}))
        hosting = quick_hosting(max_upload=5000, ladder_games=8)
        with hosted(db, workers, hosting) as server:
            server.ladder.catch_up()
            field = find_field([str(folder / "adas.py"), "random"], {})
            unfinished = run.create(db, field, hosting.settings, workers)
            with pytest.raises(RuntimeError):
                run.play(db, unfinished, workers, stop_at_once)
            with db.read() as session:
                played = list(games.find(session))
            yield SimpleNamespace(
                db=db,
                url=server.site,
                address=server.address,
                tokens=tokens,
                arena=Arena(folder),
                unfinished=unfinished,
                played=played,
            )


def game_between(site, *names):
    return next(game for game in site.played[::-1] if set(game.seats) == set(names))


def call(site, method, token, request):
    metadata = [("authorization", f"Bearer {token}")] if token else []
    with channel_to(site.address) as channel:
        try:
            start = channel.stream_stream(f"/{SERVICE}/{method}")
            list(start(iter([request.SerializeToString()]), 60, metadata))
        except grpc.RpcError as error:
            return error.code(), error.details()
    return StatusCode.OK, ""


def upload(name, path="bot.py", content=b"", last=True):
    return pb.SubmitRequest(name=name, pieces=[pb.FilePiece(path=path, content=content)], last=last)


def as_owner(site, owner, *words, **options):
    environment = {"ARENA_TOKEN": site.tokens[owner], "ARENA_DB": "nowhere/none.db"}
    return site.arena(*words, "--server", site.address, env=environment, **options)


@pytest.mark.parametrize("method", [*METHODS, "Play"])
@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("nobody", StatusCode.UNAUTHENTICATED),
        ("gone", StatusCode.UNAUTHENTICATED),
        ("wei", StatusCode.PERMISSION_DENIED),
    ],
)
def test_no_call_about_a_bot_works_without_its_owners_token(site, method, caller, expected):
    token = site.tokens.get(caller, "")
    if caller == "wei" and method in ("Play", "Submit"):
        with site.db.read() as session:
            assert name_for(session, owners.named(session, "wei"), "adas", 1) == "wei"
        return
    if method == "Play":
        assert Puppet(site.address, token, "adas").ended() is expected
        return
    if method in ("GetRatings", "GetExport") and caller == "wei":  # which are about nobody's bot
        expected = StatusCode.OK
    request = {
        "GetSource": pb.GetSourceRequest(bot="adas"),
        "GetRatings": pb.GetRatingsRequest(),
        "GetExport": pb.GetExportRequest(tournament=1),
        "Submit": upload("adas"),
        "ListGames": pb.ListGamesRequest(bot="adas"),
        "GetGame": pb.GetGameRequest(id=game_between(site, "adas", "random").id),
        "GetLog": pb.GetLogRequest(bot="adas"),
    }[method]
    assert call(site, method, token, request)[0] is expected


def test_an_owner_reads_their_own_faults_and_output(site):
    faulted = next(game for game in site.played[::-1] if game.faults)
    faults = as_owner(site, "ada", "games", "--faults").stdout
    assert f"{PRIVATE} error" in faults
    assert re.search(rf"arena bot debug adas \d+ --server {site.address}", faults)
    assert f"{PRIVATE} output" in as_owner(site, "ada", "bot", "logs", "adas").stdout
    debugged = as_owner(site, "ada", "bot", "debug", "adas.py", faulted.id, fresh=True)
    assert f"{PRIVATE} error" in debugged.stdout + debugged.stderr
    assert "not one of your bots" in as_owner(site, "wei", "bot", "logs", "adas", code=2).stderr


def test_an_owner_reads_the_same_in_a_browser_and_nobody_else_does(site):
    with Visitor(site.url) as ada, Visitor(site.url) as wei:
        own = ada.sign_in(site.tokens["ada"]).get("/mine?bot=adas").text
        assert f"{PRIVATE} error" in own and f"{PRIVATE} output" in own
        assert wei.sign_in(site.tokens["wei"]).get("/mine?bot=adas").status_code == 403


def test_an_opponent_gets_neither_a_faults_words_nor_the_other_seats_seed(site, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", site.tokens["wei"])
    stored = next(game for game in site.played if "weis" in game.seats and game.faults)
    game, seeds = client.fetch_game(site.address, stored.id)
    seat = stored.seats.index("weis")
    with site.db.read() as session:
        assert seeds == {
            seat: stored.bot_seed(tournaments.load(session, game.tournament).seed, seat)
        }
    assert (game.transcript, game.ranks) == (stored.transcript, stored.ranks)
    assert [(each.cause.message, each.cause.detail) for each in game.faults] == [("", "")]
    assert as_owner(site, "wei", "games", "--faults").stdout.strip() == "No faults."


def test_an_owner_fetches_their_own_source_and_enters_it_again(site):
    said = as_owner(site, "eve", "bot", "source", "EVES", "copy").stdout
    folder, version = site.arena.folder, said.split()[2]
    assert (folder / "copy/eves.py").read_bytes() == (folder / "eves.py").read_bytes()
    again = as_owner(site, "eve", "submit", "--version", version[:4].upper(), code=1)
    assert f"{PRIVATE} exit" in again.stdout
    refused = as_owner(site, "wei", "submit", "--version", version, code=2).stderr
    assert "does not name one of your versions" in refused
    assert "Name the bot to send" in as_owner(site, "wei", "submit", code=2).stderr


def test_ratings_and_exports_from_a_server_are_those_of_its_site(site):
    def printed(*words, **options):
        return as_owner(site, "wei", *words, **options)

    for flags, path in (((), "ratings"), (("--tournament", 1), "tournaments/1")):
        shown = json.loads(fetch(f"{site.url}api/{path}"))
        assert json.loads(printed("ratings", *flags, "--format", "json").stdout) == shown
    assert printed("ratings").stdout == site.arena("ratings").stdout
    together = printed("ratings", "--tournament", 1, "--tournament", 2).stdout
    assert "Withdrawn: eves could not start" in together and PRIVATE not in together
    export = printed("tournament", "export", 1).stdout
    assert export.encode() == fetch(site.url + "api/tournaments/1/export")
    assert "still in play" in printed("tournament", "export", site.unfinished, code=2).stderr


def test_no_game_of_an_unfinished_tournament_is_given_even_to_its_player(site):
    game = next(game for game in site.played if game.tournament == site.unfinished)
    asked = pb.GetGameRequest(id=game.id)
    assert call(site, "GetGame", site.tokens["ada"], asked)[0] is StatusCode.PERMISSION_DENIED
    listed = json.loads(as_owner(site, "ada", "games", "--format", "json").stdout)
    assert listed
    assert site.unfinished not in {each["tournament"] for each in listed}


def test_no_route_of_the_site_gives_away_what_is_private(site):
    with site.db.read() as session:
        seed = tournaments.load(session, site.unfinished).seed
    faulted = game_between(site, "adas", "random")
    values = {"adas", "eves", 1, site.unfinished, faulted.id}
    routes = json.loads(fetch(site.url + "openapi.json"))["paths"]
    waiting = {re.sub("{.*?}", str(value), route) for route in routes for value in values} | {"/"}
    seen, answered = set(), 0
    while waiting:
        seen.add(path := waiting.pop())
        try:
            page = fetch(urljoin(site.url, path)).decode(errors="replace")
            answered += 1
        except urllib.error.HTTPError as error:
            page = error.read().decode()
        for secret in (PRIVATE, seed, *site.tokens.values()):
            assert secret not in page, path
        waiting |= set(re.findall(r'href="(/[^"#?]*)', page)) - seen
    assert answered > len(routes)


@pytest.mark.parametrize(
    ("request_", "code", "words"),
    [
        (upload("weis", "../bot.py"), StatusCode.INVALID_ARGUMENT, "outside its folder"),
        (upload("weis", content=b"#" * 5001), StatusCode.RESOURCE_EXHAUSTED, "limit of 4.9KB"),
        (upload("weis", last=False), StatusCode.INVALID_ARGUMENT, "cut short"),
    ],
)
def test_a_bad_upload_is_refused_with_its_reason(site, request_, code, words):
    answer = call(site, "Submit", site.tokens["wei"], request_)
    assert answer[0] is code
    assert words in answer[1]


@pytest.mark.parametrize("method", METHODS)
def test_bytes_that_are_not_protobuf_are_the_callers_mistake(site, method, caplog):
    garbage = SimpleNamespace(SerializeToString=lambda: b"PK\x03\x04\xff\xff\xff")
    code, details = call(site, method, site.tokens["wei"], garbage)
    assert code is StatusCode.INVALID_ARGUMENT
    assert f"not a {method}Request" in details
    assert call(site, method, "", garbage)[0] is StatusCode.UNAUTHENTICATED
    assert "Traceback" not in caplog.text


def test_quotes_around_a_token_are_not_part_of_it(site):
    quoted = f'"{site.tokens["wei"]}"'
    site.arena("games", "--server", f'"{site.address}"', env={"ARENA_TOKEN": quoted})
    assert call(site, "ListGames", quoted, pb.ListGamesRequest())[0] is StatusCode.OK


def test_a_message_past_the_limit_is_refused_unread(site):
    huge = pb.GetLogRequest(bot="x" * (3 << 20))
    assert call(site, "GetLog", site.tokens["wei"], huge)[0] is StatusCode.RESOURCE_EXHAUSTED


def test_closed_submissions_take_no_upload_and_no_new_remote_version(site):
    site.arena("submissions", "close")
    try:
        assert "submissions are closed" in as_owner(site, "wei", "submit", "weis.py", code=1).stderr
        assert Puppet(site.address, site.tokens["wei"]).ended() is StatusCode.FAILED_PRECONDITION
        site.arena("submissions", "open", "--owner", "eve", "--until", "2999-01-15 23:59 +01:00")
        (site.arena.folder / "late.py").write_text("exit()")
        told = as_owner(site, "eve", "submit", "late.py", code=1)
        assert "Submissions close at 15 Jan 2999, 23:59 UTC+01:00." in told.stdout
        assert "arena bot check late.py --tokens 1 --move-time 20s --start-time 60s" in told.stderr
    finally:
        site.arena("submissions", "open")


def test_a_bot_that_keeps_being_withdrawn_sits_out(site):
    with site.db.read() as session:
        rounds = [tournaments.load(session, each.id) for each in tournaments.summaries(session)]
    assert sum("eves" in each.entrant_ids for each in rounds) == 3


def test_grpcurl_lists_and_calls_the_services_through_reflection(site):
    need("grpcurl", "install it with Go, or from its releases")

    def grpcurl(*words, data=None):
        flags = ["-plaintext", "-H", f"authorization: Bearer {site.tokens['ada']}"]
        flags += ["-d", json.dumps(data)] if data else []
        done = subprocess.run(["grpcurl", *flags, site.address, *words], capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert {SERVICE, "arena_sdk.v1.RefereeService"} <= set(grpcurl("list").split())
    assert f"{PRIVATE} output" in grpcurl(f"{SERVICE}/GetLog", data={"bot": "adas"})
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check", data={"service": SERVICE})
    assert "Unauthenticated" in grpcurl("arena_sdk.v1.RefereeService/Play", data={"hello": {}})
