import contextlib
import os
import subprocess
import sys
from unittest import mock

import pytest

from arena.errors import BadInput, Failure
from arena.intake.find import find_bot, find_field
from arena.workbench.loading import with_class
from tests.intake.parcels import BOT, notebook, write, zipped

CODE = BOT.decode()


@pytest.fixture
def read(tmp_path):
    def files(*cells):
        write(tmp_path, {"mine.ipynb": notebook(*cells)})
        return find_bot(str(tmp_path / "mine.ipynb"), {}).files

    return files


@pytest.fixture
def run(tmp_path):
    """The names that a notebook has defined when its bot plays."""

    def names(*cells):
        write(tmp_path, {"ada/bot.ipynb": notebook(*cells), "ada/data/start.py": "x = 1"})
        found = {}
        bot = find_bot(str(tmp_path / "ada"), {})
        with mock.patch.dict(os.environ):
            with_class(bot, None, lambda _: found.update(vars(sys.modules["__main__"])))
        return found

    return names


@pytest.mark.parametrize(
    "cell",
    [
        "%pip install numpy\n!ls (\nx = 1",
        "%%time\nx = 1",
        "\n%%capture --no-stderr out\n%matplotlib inline\nx = 1\nout.show()",
        "files = !ls\nx = 1 + len(files)\nx?",
        "if True:\n    !echo it's \\\n  here\nx = 1",
        "x = (7\n% 2)",
        "x = 7 \\\n% 2",
        'x = """\n% 2\n!""".count("%")  # it\'s one\n%timeit x = 2',
        "%time T = 1\nx = T",
        "def f(y):\n    z = %time y - 1\n    return z\nx = f(2)",
        "x = 1\ndisplay(x)",
        "get_ipython().run_line_magic('time', 'x = 1')\nget_ipython().system('ls')",
        " x = 1",
        "import asyncio\nx = await asyncio.sleep(0, 1)",
        "from google.colab import drive\ndrive.mount('/content/drive')\nx = 1",
        "try:\n    import google.colab\nexcept ImportError:\n    x = 1",
        "from __future__ import annotations\nx: Unknown = 1",
        "%env X=1\nimport os\nx = int(os.environ['X'])",
        "%run data/start.py",
        "time = 2\ntime -= 1\nx = time",
    ],
)
def test_a_cell_does_what_it_does_in_jupyter(run, cell):
    names = run("%%bash\nrm x", "pip install x", "ls -la", "# a note", cell, CODE)
    assert (names["x"], names["Mine"].__name__) == (1, "Mine")


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        ("\n%ls\nimport no_such", "line 3: ModuleNotFoundError: .*requirements.txt"),
        ("%%time\nopen('/content/w.npy')", "line 2: FileNotFoundError: .*Send the file"),
        ("%time y", "line 1: NameError: .*run all cells"),
        ("x = 1\nif x", "line 2: SyntaxError: .*Mend that cell"),
        ("return", "line 1: SyntaxError"),
    ],
)
def test_a_cell_that_cannot_work_is_named_with_its_cure(run, cell, told):
    with pytest.raises(Failure, match=f"in the notebook's code cell 3, {told}"):
        run("", "a = 1\nb = 2", cell, CODE)


def test_cells_below_the_call_to_run_are_not_waited_for(run):
    assert "x" not in run(CODE, "from arena_sdk import run\nrun(Mine)", "x = 1")


def test_a_class_of_notebooks_plays_or_is_told_which_cell(tmp_path, arena):
    jupyter = ["%time T = 1", "display(T)", "import asyncio\nawait asyncio.sleep(0)", CODE]
    failing = notebook("x = 1", "import no_such", CODE)
    sent = {
        "ada.ipynb": notebook(f"%time open({str(tmp_path / 'escaped')!r}, 'w')", CODE),
        "bo.ipynb": notebook(*jupyter),
        "cy/mine.ipynb": failing,
        "di.zip": zipped({"work/mine.ipynb": failing, "work/helpers.py": ""}),
        "ed.ipynb": notebook("", CODE.replace("view.legal_moves[0]", "1 / 0")),
    }
    write(tmp_path / "class", sent)
    played = arena.json("tournament", "run", "class", "random", "--games", 20, "--workers", 1)
    why = {each["bot"]: each["reason"] for each in played["withdrawn"]}
    assert "bo" in [row["bot"] for row in played["standings"]]
    for name in ("cy", "di"):
        assert "code cell 2, line 1: ModuleNotFoundError: No module named 'no_such'" in why[name]
    assert "at the notebook's code cell 2, line 5: ZeroDivisionError" in why["ed"]
    assert not (tmp_path / "escaped").exists()


def test_reading_a_notebook_does_not_import_ipython(tmp_path):
    write(tmp_path, {"mine.ipynb": notebook("%time x = 1", CODE)})
    code = "import sys, arena.intake.find as f; f.find_bot('mine.ipynb', {}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "arena.intake.notebooks" in loaded and "IPython" not in loaded


@pytest.mark.parametrize("word", ["ada", "ada.zip"])
def test_a_notebook_that_cannot_be_read_says_so_from_a_folder_or_a_zip(tmp_path, word):
    files = {"mine.ipynb": notebook(CODE)[:-9], "report.pdf": ""}
    write(tmp_path, {"ada.zip": zipped(files)})
    write(tmp_path / "ada", files)
    with pytest.raises(BadInput, match=r"mine\.ipynb, that cannot be read"):
        find_bot(str(tmp_path / word), {})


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
