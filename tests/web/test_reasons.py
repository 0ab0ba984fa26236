"""The site says why a submission was unreadable, and quotes nothing of it."""

import io
import zipfile

import pytest

from arena.intake import snapshot
from arena.intake.find import find_field
from arena.model import reasons

BOT = "from arena_sdk import Bot\nclass Mine(Bot): ...\n"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return data.getvalue()


SUBMISSIONS = {
    "a.rar": (b"Rar!", "was an archive other than a zip"),
    "a.ipynb": (b"{}", "was a notebook or a document, not a .py file"),
    "a.py.docx": (b"", "was a notebook or a document, not a .py file"),
    "cut.zip": (zipped({"bot.py": BOT})[:40], "was a damaged zip"),
    "altered.zip": (zipped({"bot.py": BOT}).replace(b"Mine", b"Mime"), "was a damaged zip"),
    "empty.zip": (zipped({}), "held no bot"),
    "report.zip": (zipped({"is a notebook.pdf": ""}), "held no bot"),
    "two.zip": (zipped({"a.py": BOT, "b.py": BOT}), "held several bots"),
    "misnamed.zip": (zipped({"bot.toml.txt": ""}), "had a misnamed bot.py or bot.toml"),
    "manifest.zip": (zipped({"bot.toml": "secret"}), "could not be read"),
    "outside.zip": (zipped({"../bot.py": BOT}), "had files that could not be unpacked"),
    "large.py": (b"#" * 1001, "was too large"),
}


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_an_unreadable_submission_has_a_general_reason(name, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_BYTES", 1000)
    content, expected = SUBMISSIONS[name]
    (tmp_path / name).write_bytes(content)
    (tmp_path / "sound.py").write_text(BOT)
    (withdrawal,) = find_field([str(tmp_path), "random", "greedy"], {}).unreadable
    assert withdrawal.reason.kind.value == expected


def test_every_kind_of_fault_has_a_cure_and_words_for_the_public():
    assert list(reasons.CURES) == list(reasons.IN_PUBLIC) == list(reasons.FaultKind)
