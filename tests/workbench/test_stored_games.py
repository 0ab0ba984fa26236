"""`arena replay` and `arena bot debug`, on one tournament of a bot that sometimes fails."""

import contextlib
import re
import shlex
import signal
import subprocess
import sys

import pytest

from arena.server.messages import pack_game, read_game
from arena.store import tournaments
from arena.store.database import open_database
from tests.conftest import Tournaments
from tests.launch.boxes import need_sandbox
from tests.support import ARENA, Arena, write_bot

# Its moves and its fault depend on its rng, on __init__, and on when its hooks are called.
PLAY = """
if self.rng.random() < 0.04:
    raise KeyError("only I know")
return view.legal_moves[(self.rng.randrange(99) + self.heard) % len(view.legal_moves)]
"""
HOOKS = """
def __init__(self):
    self.heard = self.rng.randrange(99)
def round_over(self, result):
    self.heard += len(result.events)
def game_over(self, result):
    print("ranks", *result.ranks)
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory, workers):
    folder = tmp_path_factory.mktemp("played")
    write_bot(folder / "flaky" / "bot.py", PLAY, top="import notes", more=HOOKS)
    (folder / "flaky" / "notes.py").write_text("WRITTEN = True")
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        tournament = Tournaments(db, workers)
        tournament(folder / "flaky", "cautious", games=20, tokens=4)
        games = tournament.games()
    write_bot(folder / "flaky" / "bot.py", "return view.legal_moves[-1]")
    return Arena(folder), games


@pytest.fixture
def arena(played):
    return played[0]


@pytest.fixture
def faulted(played):
    """The game with the latest fault, and that fault."""
    game = max((game for game in played[1] if game.faults), key=lambda game: game.faults[0].move)
    assert game.faults[0].move > 10
    return game, game.faults[0]


def test_a_replay_shows_every_card_and_the_fault_with_its_command(arena, faulted):
    game, fault = faulted
    told = arena("replay", game.id).stdout
    assert "a card" not in told
    assert f"{fault.move:>4}  flaky forfeits" in told and "only I know" in told
    assert told.endswith(f"arena bot debug flaky {game.id}\n")


def test_a_replay_from_a_seat_shows_nothing_that_only_another_knew(arena, faulted):
    game, fault = faulted
    told = arena("replay", game.id, "--seat", 1 - fault.seat).stdout
    assert set(re.findall(r"flaky (?:draws|is dealt) (.*)\.", told)) == {"a card"}
    assert "flaky forfeits" in told and "only I know" not in told
    document = arena.json("replay", game.id, "--seat", 1 - fault.seat)
    draws = [e for each in document["rounds"] for e in each["events"] if e["kind"] == "drew"]
    assert {(e["seat"] == fault.seat, e["card"] is None) for e in draws} == {
        (True, True),
        (False, False),
    }
    assert "only I know" not in str(document)
    assert (document["ranks"], document["tokens"]) == (list(game.ranks), list(game.tokens))


def test_the_version_that_played_repeats_every_game_to_its_fault_or_its_end(arena, played):
    games = sorted(played[1], key=lambda game: len(game.faults))
    assert games[2].faults == () != games[-3].faults
    for game in games[:2] + games[-2:]:
        done = arena("bot", "debug", "flaky", game.id)
        assert "./flaky" in done.stderr
        assert "parts from" not in done.stdout
        if game.faults:
            assert f"Move {game.faults[0].move}:" in done.stdout
            assert done.stdout.endswith(f"Now it {game.faults[0].cause.message}.\n")
            assert re.findall(r'File "(.*)"', done.stdout) == ["bot.py"]
        else:
            assert "ranks {} {}\nIt reached the end".format(*game.ranks) in done.stdout


def test_the_command_in_a_fault_message_runs(arena):
    command = re.search("See it: arena (.*)", arena("games", "--faults").stdout)[1]
    assert 'raise KeyError("only I know")' in arena(*shlex.split(command)).stdout


@pytest.mark.parametrize("path", ["./flaky", "flaky/bot.py"])
def test_a_path_runs_the_files_as_they_are_now_and_says_where_they_part(arena, faulted, path):
    told = arena("bot", "debug", path, faulted[0].id).stdout
    first = re.search(r"Move (\d+): now .*; in the game, ", told)[1]
    assert f"It parts from the stored game at move {first}," in told
    assert told.splitlines()[-1].startswith("Now it plays")


def test_a_breakpoint_stops_in_the_authors_own_file_up_to_the_chosen_move(
    arena, faulted, tmp_path, monkeypatch
):
    game, fault = faulted
    file = write_bot(tmp_path / "other.py", "breakpoint()\nreturn view.legal_moves[0]")
    stops = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append(sys._getframe(1).f_code))
    told = arena("replay", game.id).stdout
    moves = re.findall(r"(\d+)  cautious plays", told)
    main, path = sys.modules["__main__"], sys.path[:]
    arena("bot", "debug", file, game.id, "--seat", 1 - fault.seat, "--move", moves[2])
    assert [code.co_filename for code in stops] == [str(file)] * 3
    assert (sys.modules["__main__"], sys.path) == (main, path)


def test_a_stored_bot_is_debugged_in_the_sandbox_where_breakpoints_and_ctrl_c_work(
    tournament, tmp_path
):
    need_sandbox()
    arena, outside = Arena(tmp_path), tmp_path / "outside"
    play = f"""
        if not any(word.endswith("rerun") for word in sys.modules):
            return view.legal_moves[0]
        with contextlib.suppress(OSError):
            open({str(outside)!r}, "w")
        pdb.Pdb(nosigint=True).set_trace()
        print("\\x1b[2Jstuck")
        time.sleep(600)
    """
    write_bot(tmp_path / "bots" / "eve.py", play, top="import contextlib, pdb")
    tournament(tmp_path / "bots", "random", games=2, tokens=1)
    words = ("bot", "debug", "eve", "1")
    assert "--sandbox off" in arena(*words, env={"PATH": ""}, code=2).stderr
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*ARENA, *words], cwd=tmp_path, text=True, **pipes) as debugging:
        print("p 6 * 7\ncontinue", file=debugging.stdin, flush=True)
        told = ""
        while "stuck" not in told:
            told += next(debugging.stdout)
        debugging.send_signal(signal.SIGINT)
        told += debugging.stdout.read()
    assert "(Pdb) 42" in told and "\x1b" not in told and not outside.exists()
    assert told.endswith("Now it was interrupted.\n") and debugging.returncode == 130


def test_a_game_from_a_server_is_debugged_from_the_callers_own_seat(
    arena, faulted, tmp_path, monkeypatch
):
    game, fault = faulted
    db = open_database(str(arena.folder / "arena.db"), writing=False)
    with contextlib.closing(db), db.read() as session:
        seeds = {fault.seat: game.bot_seed(tournaments.load(session, 1).seed, fault.seat)}
    monkeypatch.setattr(
        "arena.server.client.fetch_game", lambda *_: read_game(pack_game(game, seeds))
    )
    entrant, there = Arena(tmp_path), (game.id, "--server", "127.0.0.1:1")
    write_bot(tmp_path / "mine.py", PLAY, more=HOOKS)
    told = entrant("bot", "debug", "mine.py", *there).stdout
    assert "parts from" not in told and told.endswith("KeyError: 'only I know'.\n")
    assert "Give the path" in entrant("bot", "debug", "flaky", *there, code=2).stderr
    other = entrant("bot", "debug", "mine.py", *there, "--seat", 1 - fault.seat, code=2)
    assert "was not yours" in other.stderr
    assert entrant("replay", *there).stdout.endswith(f"flaky {game.id} --server 127.0.0.1:1\n")


@pytest.mark.parametrize(
    ("play", "code", "said"),
    [
        ("return 7", 0, "Now it gave 7, which is not a move"),
        ("sys.exit(4)", 0, "SystemExit: 4"),
        ("raise KeyboardInterrupt", 130, 'other.py", line 6, in play'),
        ("return (", 1, "could not be loaded"),
    ],
)
def test_whatever_a_bot_does_is_told(arena, faulted, tmp_path, play, code, said):
    done = arena("bot", "debug", write_bot(tmp_path / "other.py", play), faulted[0].id, code=code)
    assert said in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("replay 999", "There is no game 999"),
        ("replay 1 --seat 2", "has no seat 2"),
        ("replay 1 --seat -1", "has no seat -1"),
        ("bot debug flaky 999", "There is no game 999"),
        ("bot debug flakey 1", "Did you mean 'flaky'?"),
        ("bot debug flaky 1 --seat 2", "has no seat 2"),
        ("bot debug flaky 1 --move 999", "Its nearest are"),
    ],
)
def test_what_is_not_in_the_game_is_refused(arena, words, said):
    assert said in arena(*words.split(), code=2).stderr
