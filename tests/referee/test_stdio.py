"""What is particular to a bot on standard input."""

import json
import shlex
import subprocess
from unittest import mock

import pytest

from arena.errors import BadInput
from arena.intake.find import find_bot
from arena.intake.snapshot import from_files
from arena.model import Cause
from arena.referee.stdio_transport import StdioTransport
from arena.referee.transport import Turn
from arena.workbench.check import check_steps
from arena_sdk.rules import Round, Rules
from tests.support import configured, need

ANSWERS = "while read -r turn; do echo 0; done"


def script(text):
    manifest = b'command = "sh bot.sh"\nprotocol = "stdio"'
    return from_files("script", {"bot.toml": manifest, "bot.sh": text.encode()})


def asked(turns):
    inlet = mock.Mock(**{"get_write_buffer_size.return_value": 0, "is_closing.return_value": False})
    transport = StdioTransport(inlet, ())
    transport.send([Turn(1, 0, 1.0, Round(Rules(), Rules().deck), ())] * turns, ())
    return transport, inlet


def test_answers_may_come_in_any_pieces_with_spaces_and_the_marks_of_windows():
    transport, _ = asked(4)
    pieces = [b"\xef\xbb\xbf1", b"2\r\n 0 \n", b"3", b"\n-1\n"]
    nothing, first, still_nothing, last = map(transport.decode, pieces)
    assert (nothing, still_nothing, first.results, last.results[0]) == (None, None, [12, 0], 3)
    assert last.results[1].message == "chose move -1, but the moves count from 0"


@pytest.mark.parametrize(
    "data", [b"\n", b"1.0\n", b"0 1\n", b"move: 0\n", b"\xff\x1b[2J\n", b"9" * 5000, "٣\n".encode()]
)
def test_anything_but_an_index_is_chatter(data):
    cause = asked(2)[0].decode(b"0\n" + data)
    assert "to standard error" in cause.message
    assert cause.message.isprintable()


def test_a_bot_that_answers_without_reading_cannot_make_us_keep_its_turns():
    transport, inlet = asked(1)
    inlet.get_write_buffer_size.return_value = 20 << 20
    assert isinstance(transport.decode(b"0\n"), Cause)


def test_a_bot_that_asks_for_no_notice_gets_none():
    transport, inlet = asked(0)
    transport.send([], [mock.sentinel.game_over])
    transport.time_up()
    assert not b"".join(call.args[0] for call in inlet.write.call_args_list)


@pytest.mark.parametrize(
    ("text", "step", "words"),
    [
        (f"{ANSWERS} | tr 0 0", "connects", "Flush standard output after each answer"),
        (f"echo Welcome; {ANSWERS}", "connects", "printed 'Welcome' on standard output"),
        (ANSWERS.replace("echo", "printf"), "connects", "End each answer with a newline"),
        ("yes 0", "connects", "more numbers on standard output than it had read turns"),
        ("exec >&-; sleep 9", "connects", "closed its standard output"),
        ("echo oops >&2; exit 3", "starts", "exited with status 3: oops"),
        ("echo No VM; echo Small heap; exit 1", "connects", "printed 'No VM / Small heap'"),
        ("read t; echo 0; read t; echo hmm; sleep 9", "legal moves", "printed 'hmm'"),
    ],
)
def test_the_check_names_each_usual_slip(workers, text, step, words):
    limits = configured(start_time="300ms", move_time="200ms").limits
    *_, last = check_steps(script(text), limits, workers, Rules(tokens=1))
    assert (last.name, last.verdict) == (step, "failed")
    assert words in last.message


def test_the_check_names_the_line_that_a_bot_toml_lacks(workers):
    bot = from_files("script", {**script(ANSWERS).files, "bot.toml": b'command = "sh bot.sh"'})
    (step,) = check_steps(bot, configured().limits, workers, Rules())
    assert 'add protocol = "stdio"' in step.message


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_shell_script_plays_and_may_open_its_streams_by_name(tournament, tmp_path, sandbox):
    (tmp_path / "sh").mkdir()
    for name, content in script(
        f"echo hello >&2; {ANSWERS} </dev/stdin >/dev/stdout"
    ).files.items():
        (tmp_path / "sh" / name).write_bytes(content)
    result = tournament(tmp_path / "sh", tmp_path / "sh", games=4, tokens=1, sandbox=sandbox)
    assert (result["games"], tournament.games(faults=True)) == (4, [])
    assert "hello" in tournament.log("sh")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('protocol = "stdin"', 'must be "grpc" or "stdio"'),
        ('notices = ["timeUp"]', 'are for protocol = "stdio"'),
        ('protocol = "stdio"\nnotices = ["gameOver"]', '"gamesEnded", "roundsEnded" and "timeUp"'),
    ],
)
def test_a_wrong_protocol_or_notice_is_refused_with_the_right_ones(tmp_path, lines, words):
    (tmp_path / "bot.toml").write_text(f'command = "./bot"\n{lines}')
    with pytest.raises(BadInput, match=words):
        find_bot(str(tmp_path), {})


def test_the_c_starter_plays_and_repeats_its_moves_on_the_turns_that_debug_prints(
    arena, tournament
):
    need("cc", "install a C compiler")
    arena("bot", "new", "mine", "--language", "c")
    folder = arena.folder / "mine"
    with (folder / "bot.toml").open("a") as manifest:
        manifest.write('notices = ["gamesEnded", "roundsEnded"]\n')
    field = [f"{folder},care=0", "random", "random"]
    result = tournament(*field, games=60, players=3, edition="2019", tokens=2)
    assert (result["standings"][0]["bot"], tournament.games(faults=True)) == ("mine,care=0", [])

    strict = "cc -std=c99 -Wall -Wextra -pedantic -Werror -o bot strategy.c client.c"
    subprocess.run(shlex.split(strict), cwd=folder, check=True)
    for game in tournament.games(limit=3):
        printed = arena("bot", "debug", "mine,care=0", game.id)
        assert "ARENA_PARAM_CARE=0 ./bot < " in printed.stderr
        seat, replay = game.seats.index("mine,care=0"), game.replay()
        played = [
            replay.game.round.legal_moves.index(move)
            for move in replay
            if replay.game.round.turn == seat
        ]
        again = subprocess.check_output(
            folder / "bot", input=printed.stdout, env={"ARENA_PARAM_CARE": "0"}, text=True
        )
        assert list(map(int, again.split())) == played
        assert json.loads(printed.stdout.splitlines()[-1])["gamesEnded"][0]["seat"] == seat
