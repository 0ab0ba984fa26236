from collections import Counter
from itertools import islice

import pytest

from arena.intake.find import find_bot
from arena.model import Limits, Snapshot
from arena.workbench import imports
from arena.workbench.check import check_bot, check_steps
from arena.workbench.practice import RARE, count_rare
from arena_sdk.rules import Rules
from arena_sdk.testing import make_view
from tests.support import write_bot

SHORT = Rules(tokens=2)


def bot(tmp_path, *code, **more):
    return find_bot(str(write_bot(tmp_path / "tested.py", *code, **more)), {})


def last_step(snapshot, workers, rules=SHORT, **limits):
    report = check_bot(snapshot, Limits(**limits), workers, rules)
    assert not report.passed
    assert {step.verdict for step in report.steps[:-1]} <= {"ok"}
    return report.steps[-1]


@pytest.fixture(scope="module")
def flawed(tmp_path_factory, workers):
    """The steps, by name, of a bot with each flaw that is only worth a warning."""
    snapshot = bot(
        tmp_path_factory.mktemp("flawed"),
        """
        assert view.rules.edition == "classic", "never heard of a Spy"
        self.seen.append(view)
        return view.legal_moves[len(self.seen) % len(view.legal_moves)]
        """,
        more="""
        seen = []
        def game_over(self, result):
            result.no_such_field
        """,
    )
    report = check_bot(snapshot, Limits(move_time=5), workers, Rules(tokens=1))
    assert report.passed
    return {step.name: step for step in report.steps}


def test_state_shared_between_games_is_a_warning_and_is_not_taken_for_randomness(flawed):
    assert flawed["shared state"].verdict == "warning"
    assert "class attribute" in flawed["shared state"].message
    assert flawed["randomness"].verdict == "ok"


def test_a_fault_under_rules_that_were_not_asked_for_is_only_a_warning(flawed):
    assert flawed["classic tables"].verdict == "ok"
    assert flawed["2019 tables"].verdict == "warning"
    assert "2, 3, 4, 5 and 6 players" in flawed["2019 tables"].message
    assert "never heard of a Spy" in flawed["2019 tables"].message


def test_rare_positions_that_were_not_met_are_named(flawed):
    step = flawed["rare positions"]
    assert step.verdict == "warning"
    assert "a Chancellor's second decision" in step.message
    assert "Countess" not in step.message


def test_an_exception_in_game_over_is_a_warning(flawed):
    assert flawed["output"].verdict == "warning"
    assert "no_such_field" in flawed["output"].detail


def test_randomness_that_is_not_the_bots_rng_is_a_warning(tmp_path, workers):
    snapshot = bot(tmp_path, "return random.choice(view.legal_moves)", top="import random")
    *_, step = islice(check_steps(snapshot, Limits(), workers, Rules(tokens=1)), 4)
    assert (step.name, step.verdict) == ("randomness", "warning")
    assert "self.rng" in step.message


def test_a_fault_under_the_rules_asked_for_fails_with_the_position_and_the_line(tmp_path, workers):
    snapshot = bot(tmp_path, "assert len(view.players) == 2")
    step = last_step(snapshot, workers, Rules(players=3))
    assert step.name == "legal moves"
    assert "tested.py line 6: AssertionError" in step.message
    assert "tested holds" in step.detail and "assert len(view.players) == 2" in step.detail
    assert 'File "tested.py", line 6' in step.detail


@pytest.mark.parametrize(
    ("call", "hint"), [("input()", "no keyboard"), ("breakpoint()\nlen(view.hand)", "bot debug")]
)
def test_a_bot_that_waits_for_the_keyboard_is_told_why_it_cannot(tmp_path, workers, call, hint):
    assert hint in last_step(bot(tmp_path, call), workers).message


def test_a_bot_that_overruns_fails_on_time(tmp_path, workers):
    step = last_step(bot(tmp_path, "time.sleep(60)"), workers, move_time=0.2)
    assert step.name == "time"
    assert "stop when time_left is low" in step.message


def test_a_bot_that_never_says_hello_starts_but_does_not_connect(workers):
    silent = Snapshot("silent", {"bot.toml": b'command = "sleep 60"'})
    report = check_bot(silent, Limits(start_time=0.2), workers, Rules())
    assert [(step.name, step.verdict) for step in report.steps] == [
        ("starts", "ok"),
        ("connects", "failed"),
    ]
    assert "ARENA_ADDRESS" in report.steps[-1].message


def test_the_command_exits_1_with_the_cause(arena, warm):
    write_bot(arena.folder / "broken.py", top="import no_such_module")
    done = arena("bot", "check", "broken.py", code=1)
    assert done.stdout.startswith("failed   starts")
    assert "No module named 'no_such_module'" in done.stdout
    assert 'File "broken.py", line 3' in done.stdout
    assert "broken failed the check" in done.stderr
    assert not (arena.folder / "arena.db").exists()


def test_a_file_whose_helper_was_left_behind_is_told_to_name_the_folder(arena, warm):
    write_bot(arena.folder / "single.py", top="import helper")
    (arena.folder / "helper.py").touch()
    said = " ".join(arena("bot", "check", "single.py", code=1).stdout.split())
    assert "It imports helper from beside it" in said and "name the folder" in said


def test_an_import_that_only_this_machine_has_is_a_warning(tmp_path, monkeypatch):
    def troubles():
        return list(imports.troubles(find_bot(str(tmp_path), {}), tmp_path))

    write_bot(tmp_path / "bot.py", top="import json, grpc, brain")
    (tmp_path / "test_bot.py").write_text("import pytest")
    (tmp_path / "brain.py").touch()
    assert troubles() == []
    (tmp_path / "brain.py").write_text("from psutil import cpu_count")
    assert ["imports psutil," in each and "requirements.txt" in each for each in troubles()] == [
        True
    ]
    (tmp_path / "requirements.txt").write_text("something-that-needs-psutil")
    (fetched := tmp_path / ".fetched").mkdir()
    (fetched / "psutil").mkdir()
    monkeypatch.setattr(imports.python_packages, "fetch", lambda *_: fetched)
    assert troubles() == []


@pytest.mark.parametrize(
    ("hand", "scene", "position"),
    [
        ("guard baron", {}, None),
        ("countess king", {}, "a forced Countess"),
        ("countess prince", {"deck_size": 0}, "a forced Countess"),
        ("guard baron", {"protected": [1]}, "a Guard with every opponent protected"),
        ("prince baron", {"protected": [1]}, "a Prince with every opponent protected"),
        ("prince baron", {"deck_size": 0}, "a Prince on an empty pile"),
        ("prince princess", {}, "a Prince beside the Princess"),
        ("guard baron", {"players": 3, "out": [1]}, "an opponent who is out"),
        ("chancellor spy", {"edition": "2019", "deck_size": 1}, "a Chancellor on a short pile"),
    ],
)
def test_a_rare_position_counts_as_itself_and_no_other(hand, scene, position):
    counts = count_rare([make_view(hand, **scene)])
    assert list(counts) == list(RARE)
    assert +Counter(counts) == ({position: 1} if position else {})


def test_checking_a_file_never_loads_the_store(arena):
    bot = write_bot(arena.folder / "broken.py", top="1 / 0")
    done = arena("bot", "check", bot, code=1, fresh=True, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "arena.workbench.check" in done.stderr and "sqlalchemy" not in done.stderr
