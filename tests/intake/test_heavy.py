"""Heavy submissions at a small scale, with the limits scaled too. See benchmarks/heavy.py."""

import tracemalloc

import pytest

from arena.intake import allowance, notebooks
from arena.intake.find import find_bot, find_students
from arena.launch.build import install, node_packages
from arena.model import CannotStart, Limits, WithdrawalKind
from arena.textfiles import json_file
from arena.textfiles.decoding import decode
from tests.intake import heavy
from tests.intake.parcels import BOT, write, zipped

SCALE = 1 / 200


@pytest.fixture
def small_limits(monkeypatch):
    for module, name in [
        (allowance, "MAX_WORK_BYTES"),
        (notebooks, "MAX_NOTEBOOK_BYTES"),
        (json_file, "MAX_JSON_ITEMS"),
        (node_packages, "_LARGEST_LOCK"),
    ]:
        monkeypatch.setattr(module, name, int(getattr(module, name) * SCALE))
    monkeypatch.setattr(notebooks, "MAX_JSON_ITEMS", json_file.MAX_JSON_ITEMS)


@pytest.mark.parametrize("kind", heavy.WITHDRAWN)
def test_a_heavy_submission_meets_a_stated_limit_and_the_others_are_read(
    tmp_path, small_limits, kind
):
    sent = {
        "ada.py": BOT,
        "heavy.zip": heavy.WITHDRAWN[kind](SCALE),
        "zoe.zip": zipped({"z.py": BOT}),
    }
    field = find_students([str(write(tmp_path / "class", sent))], {}, ())
    assert {"ada", "zoe"} <= field.bots.keys()
    if field.unreadable:
        reason = field.unreadable[0].reason
    else:
        with pytest.raises(CannotStart) as refused:
            install.install(field.bots["heavy"], tmp_path, Limits(sandbox=False))
        reason = refused.value.reason
    assert reason.kind is WithdrawalKind.TOO_LARGE and "limit" in str(reason)


def test_a_notebook_of_weights_is_read_in_a_few_times_its_size(tmp_path):
    data = heavy.weights(1 / 10)
    write(tmp_path, {"mine.ipynb": data})
    tracemalloc.start()
    try:
        bot = find_bot(str(tmp_path / "mine.ipynb"), {})
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert BOT in bot.files["mine.py"] and peak < 8 * len(data)


def test_a_bot_below_a_long_table_is_found_among_its_helpers(tmp_path):
    write(tmp_path, {"mine.py": b"W = '%s'\n%s" % (b"0" * (2 << 20), BOT), "helpers.py": ""})
    assert install.manifest_of(find_bot(str(tmp_path), {}).files).script == "mine.py"


def test_a_code_page_is_known_however_far_down_it_first_shows():
    text = "x = 1\n" * 50_000 + "# Привет, это мой первый бот, и он играет осторожно\n"
    assert decode(text.encode("cp1251")) == text


@pytest.mark.parametrize("text", ['"' + '\\"' * 99, '""' * 99, "]" * 99, "[" * 999, "[1,", ""])
def test_what_is_not_json_is_a_value_error(text):
    with pytest.raises(ValueError):
        json_file.parse_json(text)
