"""A fault is its owner's: it costs that bot that game, and nobody else anything."""

import random

import pytest

from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer
from tests.support import write_bot

# Its moves depend on all that it has been told, so a game restored wrongly would go differently.
MINDFUL = """
    def __init__(self):
        self.doomed, self.turns, self.rounds = self.rng.random() < 0.01, 0, 0
    def round_over(self, result):
        self.rounds += 1 + len(result.events)
"""


def flawed(path, wrong):
    play = f"""
        self.turns += 1
        if self.doomed and self.turns == 3:
            {wrong}
        return view.legal_moves[(self.rng.randrange(99) + self.rounds) % len(view.legal_moves)]
    """
    return write_bot(path / "flawed.py", play, top="import ctypes", more=MINDFUL)


@pytest.mark.parametrize(
    ("wrong", "kind", "concurrency"),
    [
        ("ctypes.string_at(0)", "crash", 512),
        ("ctypes.string_at(0)", "crash", 1),
        ("time.sleep(60)", "timeout", 512),
        ("ctypes.PyDLL(None).sleep(1)", "timeout", 512),  # holds the interpreter, and returns late
    ],
)
def test_a_bot_that_fails_in_one_game_of_a_hundred_loses_exactly_those(
    tournament, tmp_path, wrong, kind, concurrency
):
    def played(bot, **flags):
        number = tournament(bot, "cautious", games=100, tokens=3, seed="unusual", **flags)["id"]
        return tournament.games(tournament=number)

    sound = played(flawed(tmp_path / "sound", "pass"))
    games = played(flawed(tmp_path, wrong), concurrency=concurrency, move_time="300ms")
    dealer, lost = Dealer("unusual", Rules(), ["cautious", "flawed"]), 0
    for game, healthy in zip(games, sound, strict=True):
        seat = game.seats.index("flawed")
        if random.Random(dealer.bot_seed(game.deal, seat)).random() < 0.01:
            assert [(fault.seat, fault.cause.kind) for fault in game.faults] == [(seat, kind)]
            lost += 1
        else:
            assert (game.faults, game.transcript) == ((), healthy.transcript)
    assert lost


def test_the_others_standings_are_those_of_a_run_without_the_withdrawn(tournament, tmp_path):
    healthy, flags = ("random", "cautious", "greedy"), {"games": 24, "tokens": 2}
    broken = [
        write_bot(tmp_path / "a_stillborn.py", top="import no_such_module"),
        write_bot(tmp_path / "hopeless.py", "return None"),
        write_bot(tmp_path / "stuck.py", "time.sleep(60)"),
    ]
    result = tournament(*healthy, *broken, move_time="100ms", **flags)
    assert result["standings"] == tournament(*healthy, **flags)["standings"]
    reasons = {each["bot"]: each["reason"] for each in result["withdrawn"]}
    assert "could not start" in reasons.pop("a_stillborn")
    assert [reason[:29] for reason in reasons.values()] == ["forfeited its first 10 games "] * 2
    assert {game.rated for game in tournament.games(bot="hopeless")} == {False}
    assert {row["bot"] for row in tournament.ladder()["standings"]} == set(healthy)


def test_ten_restarts_at_one_table_withdraw_a_bot_even_across_blocks(tournament, tmp_path):
    more = "def __init__(self): self.doomed = self.rng.random() < 0.25"
    play = "if self.doomed: os._exit(1)\nreturn view.legal_moves[0]"
    result = tournament(
        write_bot(tmp_path / "frail.py", play, more=more),
        "random",
        games=100,
        tokens=1,
        seed="frail",
    )
    assert "had to be restarted 10 times" in result["withdrawn"][0]["reason"]
    assert [row["games"] for row in result["standings"]] == [0]


def test_a_crash_that_no_turn_repeats_is_recorded_and_costs_no_game(tournament, tmp_path):
    top, play = "views = []", "views.append(view)\nif len(views) == 40: os._exit(1)"
    leaky = write_bot(tmp_path / "leaky.py", play + "\nreturn view.legal_moves[0]", top=top)
    result = tournament(leaky, "random", games=40, tokens=1)
    assert result["games"] == 40
    assert tournament.games(faults=True) == []
    assert "No turn repeated that" in tournament.log("leaky")


@pytest.mark.parametrize("concurrency", [1, 512])
def test_one_freeze_costs_no_game(tournament, tmp_path, concurrency):
    play = f"""
        if not os.path.exists(mark := {str(tmp_path / "froze")!r}):
            os.mkdir(mark)
            os.kill(os.getpid(), signal.SIGSTOP)
        return view.legal_moves[0]
    """
    bot = write_bot(tmp_path / "once.py", play, top="import signal")
    flags = {"concurrency": concurrency, "move_time": "200ms", "sandbox": "off"}
    assert tournament(bot, "random", games=4, tokens=1, **flags)["games"] == 4
    assert tournament.games(faults=True) == []
    assert "still silent" in tournament.log("once")


def test_a_bot_that_keeps_dying_is_withdrawn_though_no_turn_repeats_it(tournament, tmp_path):
    (tmp_path / "brief").mkdir()
    (tmp_path / "brief" / "bot.toml").write_text('command = "sh bot.sh"\nprotocol = "stdio"')
    (tmp_path / "brief" / "bot.sh").write_text("for n in $(seq 9); do read -r t; echo 0; done")
    result = tournament(tmp_path / "brief", "random", games=200, tokens=1, concurrency=1)
    assert "had to be restarted 10 times" in result["withdrawn"][0]["reason"]


def test_the_time_bank_pays_for_a_slow_move_in_each_game(tournament, tmp_path):
    play = "time.sleep(self.nap)\nself.nap = 0\nreturn view.legal_moves[0]"
    slow = write_bot(tmp_path / "slow.py", play, more="nap = 0.4")
    for bank, timeouts in (("600ms", 0), ("0s", 2)):
        number = tournament(slow, "cautious", games=2, move_time="100ms", time_bank=bank)["id"]
        assert len(tournament.games(tournament=number, faults=True)) == timeouts
