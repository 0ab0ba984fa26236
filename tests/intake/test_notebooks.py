import contextlib

import pytest

from arena.errors import BadInput
from arena.intake.find import find_bot, find_field
from tests.intake.parcels import BOT, notebook, write, zipped

CODE = BOT.decode()


@pytest.fixture
def read(tmp_path):
    def files(*cells):
        write(tmp_path, {"mine.ipynb": notebook(*cells)})
        return find_bot(str(tmp_path / "mine.ipynb"), {}).files

    return files


@pytest.mark.parametrize(
    "cell",
    [
        "%pip install numpy\n!ls (\nx = 1",
        "%%time\nx = 1",
        "files = !ls\nx = 1\nx?",
        "if True:\n    !echo it's \\\n  here\nx = 1",
        "x = (7\n% 2)",
        "x = 7 \\\n% 2",
        'x = """\n% 2\n!""".count("%")  # it\'s one\n%time x = 2',
    ],
)
def test_magics_and_shell_lines_go_and_python_that_looks_like_them_stays(read, cell):
    names = {}
    exec(read("%%bash\nrm x", cell, CODE)["mine.py"], names)
    assert (names["x"], names["Mine"].__name__) == (1, "Mine")


def test_a_cell_that_writes_a_file_is_that_file(read):
    cells = [f"%%writefile bot.py\n{CODE}", "%%writefile ../x.py\n1", "!arena bot check bot.py"]
    assert read(*cells) == {"bot.py": BOT}


def test_a_notebook_with_no_bot_is_not_run(read):
    with pytest.raises(BadInput, match="no code cell defines a bot"):
        read("import pandas")


@pytest.mark.parametrize("word", ["ada", "ada.zip"])
def test_a_notebook_may_import_the_files_beside_it(tmp_path, word):
    files = {"mine.ipynb": notebook("import helpers", CODE), "helpers.py": ""}
    write(tmp_path, {"ada.zip": zipped(files)})
    write(tmp_path / "ada", files)
    with contextlib.chdir(tmp_path):
        assert list(find_field([word], {}).bots["ada"].files) == ["helpers.py", "mine.py"]
