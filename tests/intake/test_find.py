import contextlib
import os
import struct
import unicodedata
import zipfile
import zlib

import pytest

from arena.errors import BadInput
from arena.intake import archive, snapshot, submissions
from arena.intake.find import find_bot, find_field
from arena.intake.manifest import manifest_of
from arena.model import CannotStart, Snapshot
from tests.intake.parcels import BOT, LinkTo, write, zipped

FILES = {"bot.py": BOT, "données/poids.txt": b"1"}
CLUTTER = {
    ".DS_Store": b"x",
    "._bot.py": b"x",
    "données/Thumbs.db": b"x",
    "__pycache__/bot.cpython-311.pyc": b"x",
    ".git/HEAD": b"x",
    "bot.py~": b"x",
    "arena.db": b"x",
    "my env/pyvenv.cfg": b"x",
    "my env/bin/python": LinkTo("/nowhere/python"),
}


@pytest.fixture
def field(tmp_path):
    """The field that `words` name, in a folder with these files."""

    def find(files, *words):
        with contextlib.chdir(write(tmp_path, files)):
            return find_field(words or ["class"], {})

    return find


def under(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def reasons(found):
    return {each.bot: str(each.reason) for each in found.unreadable}


def decomposed(files):
    return {unicodedata.normalize("NFD", path): content for path, content in files.items()}


PACKINGS = {
    "folder": under("ada", FILES | CLUTTER),
    "folder from macOS": decomposed(under("ada", FILES)),
    "folder unzipped twice": under("ada/ada", FILES),
    "folder with DOS names": {
        os.fsdecode(p.encode("cp850")): c for p, c in under("ada", FILES).items()
    },
    "zip": {"ada.zip": zipped(FILES | CLUTTER)},
    "zip from macOS": {
        "ada.zip": zipped(
            decomposed(under("project", FILES)) | {"__MACOSX/project/._bot.py": b"x"},
            names_in="utf-8",
        )
    },
    "zip from Explorer": {"ada.ZIP": zipped(under("project", FILES), names_in="cp850")},
    "zip from PowerShell": {
        "ada.zip": zipped({"p\\": b"", "p\\bot.py": BOT, "p\\données\\poids.txt": b"1"})
    },
    "zip in a zip": {"ada.zip": zipped({"final.zip": zipped(FILES)})},
    "zip beside a report": {"ada.zip": zipped(under("code", FILES) | {"report/a.pdf": b"x"})},
    "zip in a course site's folder": {"ada/v2.zip": zipped(FILES), "ada/notes.html": b"x"},
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_version_is_the_same_however_it_was_packed(field, packing):
    found = field(under("class", PACKINGS[packing] | {"bo.py": BOT}))
    assert (found.bots["ada"], found.unreadable) == (Snapshot("ada", FILES), ())


@pytest.mark.parametrize("packing", [name for name in PACKINGS if len(PACKINGS[name]) == 1])
def test_a_zip_given_by_itself_is_named_after_the_zip(field, packing):
    assert field(PACKINGS[packing], *PACKINGS[packing]).bots == {"ada": Snapshot("ada", FILES)}


@pytest.mark.parametrize(
    ("made_for", "stated", "expected"),
    [
        ("żółw.py", "żółw.py".encode(), "żółw.py"),
        ("its old name.py", "żółw.py".encode(), "zolw.py"),
        ("żółw.py", b"\xff.py", None),
    ],
)
def test_a_zips_unicode_path_field_is_read_alike_on_every_python(field, made_for, stated, expected):
    as_written = made_for.replace("żółw", "zolw").encode()
    unicode_path = struct.pack("<HHBL", 0x7075, 5 + len(stated), 1, zlib.crc32(as_written)) + stated
    sent = zipped({"zolw.py": BOT, "bot.py": BOT}, extra=unicode_path)
    found = field({"class/ada.zip": sent, "class/bo.py": BOT})
    if expected:
        assert found.bots["ada"].files.keys() == {"bot.py", expected}
    else:
        assert "is not a zip" in reasons(found)["ada"]


def test_a_folder_of_bots_says_what_it_read_and_what_it_skipped(field):
    files = {"ada.py": BOT, "bo/bot.py": BOT, "bo/.git/HEAD": "", "README.md": "", ".DS_Store": ""}
    found = field(under("class", files))
    assert list(found.bots) == ["ada", "bo"]
    assert found.notes == (
        "Read class as a folder of 2 bots.",
        "Skipped in class: README.md, .DS_Store and bo/.git.",
    )


def test_a_course_sites_zip_is_a_folder_of_bots(field):
    files = {"ada.py": BOT, "bo.zip": zipped({"mine.py": BOT}), "Иван_7_file_/бот.py": BOT}
    found = field({"all.zip": zipped(under("week 3", files), names_in="cp866")}, "all.zip")
    assert list(found.bots) == ["ada", "bo", "Иван_7_file_"]


def test_a_folder_of_several_bots_given_alone_is_that_even_if_one_is_called_bot(field):
    files = under("class", {"bot.py": BOT, "ada.py": BOT})
    assert list(field(files, "class").bots) == ["ada", "bot"]
    beside_another = field(files, "class", "random")
    assert list(beside_another.bots) == ["class", "random"]
    assert beside_another.notes == ("Read class as one bot, class, started by bot.py.",)


@pytest.mark.parametrize("main", ["bot.py", "Bot.py", "mine.py"])
def test_a_bots_own_modules_and_tests_are_not_other_bots(field, main):
    files = {
        main: b"import base, plans\n" + BOT,
        "base.py": BOT,
        "plans/a.py": BOT,
        "test_a.py": BOT,
    }
    (bot,) = field(under("ada", files), "ada").bots.values()
    assert (bot.name, manifest_of(bot.files).script, len(bot.files)) == ("ada", main, 4)


def test_a_lone_file_is_stored_alone(field):
    assert field({"bot.py": BOT, "secret.txt": "x"}, "bot.py").bots["bot"].files == {"bot.py": BOT}


def test_a_bot_may_name_itself(field):
    files = {"a/bot.toml": 'command = "./a"\nname = "Ada\\u0000\\u001b"'}
    assert (
        list(field(files, "a").bots) == list(field(files, "a/bot.toml").bots) == ["Ada\\x00\\x1b"]
    )


def test_bots_with_like_names_never_merge(field):
    names = ["zoë.py", "zoe\u0308.py", "zoë/bot.py", "Zoë.py", "zoë#2.py"]
    files = {name: BOT + b"#%d" % number for number, name in enumerate(names)}
    found = field(under("class", files | {"zoë.zip": b"broken", "zoë.rar": b""}))
    assert list(found.bots) == ["Zoë", "zoë", "zoë#2", "zoë#3", "zoë#4"]
    assert len({bot.digest for bot in found.bots.values()}) == 5
    assert list(reasons(found)) == ["zoë#5", "zoë#6"]


def test_a_word_is_a_built_in_then_a_path_then_a_stored_name(tmp_path):
    stored = {name: lambda: Snapshot("stored", {}) for name in ("random", "ada", "bo")}
    with contextlib.chdir(write(tmp_path, {"random/bot.py": BOT, "ada/bot.py": BOT})):
        found = [find_bot(word, stored) for word in ("random", "ada", "bo")]
    assert [list(bot.files) for bot in found] == [["random_bot.py"], ["bot.py"], []]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("adda.py", "Did you mean 'ada.py'"),
        ("", "There is no bot"),
        ("x" * 5000, "There is no bot"),
        ("notes.txt", "notes.txt is not a bot"),
        ("docs", "docs holds no bot, only a.pdf"),
        ("cut.zip", "cut.zip is not a zip"),
    ],
    ids=lambda text: text[:20],
)
def test_a_word_that_names_no_bot_is_bad_input(field, word, message):
    with pytest.raises(BadInput, match=message):
        field({"ada.py": BOT, "notes.txt": "", "docs/a.pdf": "", "cut.zip": "PK"}, word, "random")


def patched(data, offset, layout, value):
    """A zip of one file, with a field of its directory record changed."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


ONE = zipped({"bot.py": BOT})
UNREADABLE = {
    "is not a zip, or was cut short": {"x.zip": ONE[:-30]},
    "is a zip with a password": {"x.zip": patched(ONE, 8, "<H", 1)},
    "bot.py is damaged": {"x.zip": patched(ONE, 24, "<I", 5)},
    "is larger than 512MB unpacked": {"x.zip": patched(ONE, 24, "<I", 1 << 31)},
    "compressed in an unusual way": {"x.zip": zipped({"bot.py": BOT}, zipfile.ZIP_BZIP2)},
    "a/../../b, that points outside": {"x.zip": zipped({"bot.py": BOT, "a\\..\\..\\b": b""})},
    "/b, that points outside": {"x.zip": zipped({"bot.py": BOT, "/b": b""})},
    "C:/b, that points outside": {"x.zip": zipped({"bot.py": BOT, "C:\\b": b""})},
    "link, b, that points outside": {"x.zip": zipped({"bot.py": BOT, "b": LinkTo("/b")})},
    "link, c, that points outside": {"x/bot.py": BOT, "x/c": LinkTo("../ada.py")},
    "link, x.py, that points outside": {"x.py": LinkTo("../elsewhere.py")},
    "link, a/up, that leads to no file": {"x/bot.py": BOT, "x/a/up": LinkTo("..")},
    "40 deep": {"x/bot.py": BOT, "x/" + "a/" * 41 + "b": ""},
    "link, a/b/a, that leads to no": {
        "x/bot.py": BOT,
        "x/a/b": LinkTo("../b"),
        "x/b/a": LinkTo("../a"),
    },
    "two files called bot.py": {"x.zip": zipped([("bot.py", BOT), ("./bot.py", b"")])},
    "whose folder is also a file": {"x.zip": zipped({"bot.py": BOT, "bot.py/a": b""})},
    "too many folders or zips": {
        "x.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": ONE})})})
    },
    "holds several bots (a.py and b.py)": {"x/a.py": BOT, "x/b.py": BOT},
    "holds several bots (a and b)": {"x/a/bot.py": BOT, "x/b/bot.py": BOT},
    "holds no bot.py or bot.toml, only Bot.java": {"x/Bot.java": ""},
    "Rename it to bot.toml": {"x/bot.toml.txt": ""},
    "is empty": {"x/.DS_Store": ""},
    "Send a .zip": {"x.7z": ""},
    "has a notebook": {"x.ipynb": ""},
    "bot.toml has no command": {"x/bot.toml": 'name = "x"'},
    "bot.toml line 2: there is no key 'biuld'. Did you mean 'build'?": {
        "x/bot.toml": 'command = "a"\nbiuld = "b"'
    },
    "line 1: command has a control character": {"x/bot.toml": r'command = "python src\bot.py"'},
    "line 1: command has a quote": {"x/bot.toml": 'command = "node \'a"'},
    "line 1: command must be": {"x/bot.toml": "command = []"},
    "line 2: concurrency must be": {"x/bot.toml": 'command = "a"\nconcurrency = 0'},
}


@pytest.mark.parametrize("reason", UNREADABLE)
def test_a_submission_that_cannot_be_read_is_withdrawn_and_the_rest_play(field, reason):
    found = field({"elsewhere.py": BOT} | under("class", {"ada.py": BOT} | UNREADABLE[reason]))
    assert list(found.bots) == ["ada"]
    assert reason in reasons(found)["x"]


def test_a_pipe_among_a_bots_files_is_not_waited_for(field, tmp_path):
    os.mkfifo(write(tmp_path, {"class/x/bot.py": BOT}) / "class/x/pipe")
    assert "pipe is not an ordinary file" in reasons(field({"class/ada.py": BOT}))["x"]


def test_a_link_within_a_bot_is_stored_as_a_copy(field):
    files = {"bot.py": LinkTo("v2/main.py"), "v2/main.py": BOT, "latest": LinkTo("v2")}
    found = field({"class/a.zip": zipped(files)} | under("class/b", files))
    expected = {"bot.py": BOT, "v2/main.py": BOT, "latest/main.py": BOT}
    assert [bot.files for bot in found.bots.values()] == [expected, expected]


@pytest.mark.parametrize(
    ("module", "limit", "value", "reason"),
    [
        (snapshot, "MAX_FILES", 5, "more than 5 files"),
        (snapshot, "MAX_BYTES", 1024, "larger than 1KB unpacked"),
        (archive, "MAX_ZIP_BYTES", 100, "the limit is 100 bytes"),
        (archive, "MAX_ZIP_ENTRIES", 5, "more than 5 files"),
    ],
)
def test_a_submission_past_a_limit_is_withdrawn(field, monkeypatch, module, limit, value, reason):
    monkeypatch.setattr(module, limit, value)
    files = {"bot.py": BOT} | {str(number): bytes(200) for number in range(5)}
    found = field({"class/x.zip": zipped(files), "class/ada.py": BOT})
    assert reason in reasons(found)["x"]
    assert list(found.bots) == ["ada"]


def test_a_field_too_large_to_hold_is_refused(field, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_FIELD_BYTES", len(BOT))
    with pytest.raises(BadInput, match="Together the bots are larger"):
        field({"class/ada.py": BOT, "class/bo.py": BOT})


@pytest.mark.parametrize(
    "path",
    ["../a", "/a", "a//b", "./a", "", "a\0", "a\udc80", "é" * 200, "a/" * 50 + "a"],
    ids=ascii,
)
def test_files_from_elsewhere_need_paths_that_can_be_stored_and_laid_out(path):
    with pytest.raises(CannotStart, match="has a path"):
        snapshot.from_files("ada", {"bot.py": BOT, path: b""})


def test_a_config_file_named_as_a_bot_points_to_its_flag(tmp_path):
    (tmp_path / "league.toml").write_text("games = 4")
    with pytest.raises(BadInput, match="goes after --config"):
        find_field([str(tmp_path / "league.toml")], {})
