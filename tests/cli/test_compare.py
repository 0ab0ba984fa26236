"""`arena compare`, with real bots."""

import contextlib

import pytest

from arena.tournament import dispatch
from arena.workbench import comparing
from tests.direct import direct_workers  # noqa: F401
from tests.support import write_bot

SHORT = ("--tokens", 1, "--seed", "a test")


@pytest.fixture
def compare(arena, workers, monkeypatch):
    """With the bots in this process, where a unit that was begun ahead cannot be called off."""
    monkeypatch.setattr(dispatch, "_SECONDS_A_CORE", 0)
    monkeypatch.setattr(comparing, "open_workers", lambda *_: contextlib.nullcontext(workers))
    return lambda *words, **options: arena.json("compare", *words, *SHORT, **options)


def test_a_better_bot_is_found_early_whatever_the_workers_and_nothing_is_stored(
    arena, compare, monkeypatch
):
    result, mirrored = compare("greedy", "random"), compare("random", "greedy")
    assert (result["verdict"], mirrored["verdict"]) == ("better", "worse")
    assert 0.5 < result["interval"][0] < result["win_rate"] < result["interval"][1]
    assert result["games"] == mirrored["games"] == result["new"]["games"] < 1000
    assert (result["new"], result["old"]) == (mirrored["old"], mirrored["new"])
    monkeypatch.undo()
    done = arena("compare", "greedy", "random", *SHORT, "--workers", 1, "--concurrency", 7)
    assert done.stdout.startswith("greedy is better than random.\n")
    assert f"Win rate: {result['win_rate']:.1%}" in done.stdout
    assert f"{result['games']} games  {result['interval'][0]:6.1%} to" in done.stderr
    assert list(arena.folder.iterdir()) == []


@pytest.mark.parametrize("table", [(), ("--players", 3, "--field", "random")], ids=str)
def test_a_bot_ties_every_deal_with_itself(compare, table):
    result = compare("random", "random", "--margin", 0.1, *table)
    assert (result["verdict"], result["win_rate"]) == ("equal", 0.5)
    assert (result["new"]["bot"], result["old"]["bot"]) == ("random (new)", "random (old)")
    assert result["new"]["wins"] == result["old"]["wins"] > 0


def test_with_more_seats_each_plays_counting_and_the_most_games_are_never_passed(compare):
    result = compare("greedy", "random", "--players", 3, "--games", 35)
    assert (result["verdict"], result["games"]) == ("undecided", 30)
    assert [(each["bot"], each["games"]) for each in result["field"]] == [("counting", 60)]
    lead = (result["new"]["wins"] - result["old"]["wins"]) / result["new"]["games"]
    assert result["win_rate"] == pytest.approx(0.5 + lead / 2, abs=1e-6)


def test_forfeits_are_losses_and_are_explained(arena, compare):
    play = "return view.legal_moves[0] if self.rng.random() < 0.7 else 1 / 0"
    write_bot(arena.folder / "shaky.py", play)
    done = arena("compare", "shaky.py", "random", *SHORT, "--games", 50)
    assert "ZeroDivisionError" in done.stderr
    assert "arena bot check shaky.py" in done.stderr
    faults = compare("shaky.py", "random", "--games", 50)["new"]["faults"]["error"]
    assert f"shaky lost {faults} games by its own fault." in done.stdout


@pytest.mark.parametrize(
    ("source", "reason"), [({"play": "1 / 0"}, "forfeited"), ({"top": "1 / 0"}, "ZeroDivision")]
)
def test_a_withdrawal_leaves_no_verdict_and_names_the_right_bot(arena, compare, source, reason):
    write_bot(arena.folder / "broken.py", **source)
    result = compare("random", "broken.py", "--field", "greedy", code=1)
    assert result["verdict"] == "undecided"
    assert [each["bot"] for each in result["withdrawn"]] == ["broken"]
    assert reason in result["withdrawn"][0]["reason"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gredy"], "Did you mean 'greedy'?"),
        (["greedy", "--margin", "2"], "give 0.02"),
        (["greedy", "--margin", "nan"], "--margin"),
        (["greedy", "--players", "4", "--games", "7"], "at least 8"),
        (["greedy", "--field", "random", "--field", "random"], "raise --players"),
    ],
)
def test_bad_input_is_refused_before_any_bot_starts(arena, words, message):
    done = arena("compare", "random", *words, code=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("table", [(), ("--players", 3, "--field", "cautious")], ids=str)
def test_kept_games_replay_and_list_every_deal_that_only_one_version_won(arena, compare, table):
    result = compare("greedy", "random", "--games", 60, "--keep", *table)
    games = {game["id"]: game for game in arena.json("games", "--tournament", result["tournament"])}
    assert len(games) == result["games"]
    unkept = compare("greedy", "random", "--games", 60, *table)
    assert {**result, "tournament": None, "split_deals": []} == unkept
    lead = 0
    for deal in result["split_deals"]:
        new, old, seat = games[deal["new_game"]], games[deal["old_game"]], deal["seat"]
        assert (new["seats"][seat], old["seats"][seat]) == ("greedy", "random")
        assert new["deal"] == old["deal"] == deal["deal"]
        won = deal["winner"] == "new"
        assert (new["ranks"][seat] == 1, old["ranks"][seat] == 1) == (won, not won)
        lead += 1 if won else -1
    assert lead * (1 if table else 2) == result["new"]["wins"] - result["old"]["wins"] > 0

    told = [arena.json("replay", deal[game]) for game in ("new_game", "old_game")]
    one, other = ([event for each in game["rounds"] for event in each["events"]] for game in told)
    assert next(a for a, b in zip(one, other, strict=False) if a != b)["move"] == deal["move"]
    assert "parts from" not in arena("bot", "debug", "random", deal["old_game"]).stdout
    assert arena.json("ratings")["standings"] == []
    assert "is a comparison" in arena("tournament", "export", 1, code=2).stderr


def test_ctrl_c_keeps_the_games_that_were_played(arena, compare, monkeypatch):
    def interrupted(comparison, looks):
        next(looks)
        raise KeyboardInterrupt

    monkeypatch.setattr("arena.cli.commands.workbench.follow", interrupted)
    done = arena("compare", "random", "random", "--keep", "--seed", "s", code=130)
    assert "The 50 games so far are kept: arena games --tournament 1" in done.stderr
    assert len(arena.json("games", "--tournament", 1)) == 50


def test_the_games_that_led_to_a_withdrawal_are_kept(arena, compare):
    write_bot(arena.folder / "broken.py", "1 / 0")
    done = arena("compare", "random", "broken.py", "--field", "greedy", "--keep", *SHORT, code=1)
    assert "arena games --tournament 1 --faults" in done.stderr
    assert "arena bot debug broken" in arena("games", "--tournament", 1, "--faults").stdout
