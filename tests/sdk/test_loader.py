"""A bot's file behaves as it does in plain Python. Here, to play is to call `play` once."""

import builtins
import pickle
import queue
import sys
import textwrap
from pathlib import PureWindowsPath

import pytest

from arena.intake.find import find_bot
from arena.workbench.loading import with_class
from arena_sdk._runtime import loader, own_modules
from tests.intake.parcels import zipped
from tests.support import write_bot

MINE = """
from arena_sdk import Bot, run
class Mine(Bot):
    def play(self, view):
        print(choose())
"""


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    def run_file(code, **beside):
        for name, text in {"bot": MINE + textwrap.dedent(code), **beside}.items():
            (tmp_path / f"{name}.py").write_text(textwrap.dedent(text))
        loader.run_file(tmp_path / "bot.py", lambda bot_class: bot_class().play(None))
        return capsys.readouterr().out.split()

    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield run_file
    sys.modules.pop("helper", None)


def test_run_plays_inside_its_call(printed):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        def choose():
            return pool.submit(str, "played").result()
        def report():
            print(total)
        with ThreadPoolExecutor() as pool:
            run(Mine)
        total = "afterwards"
        report()
    """
    assert printed(code) == ["played", "afterwards"]


@pytest.mark.parametrize(
    "code",
    [
        "def choose(): return 'played'",
        "run(Mine)\ndef choose(): return 'played'",
        "run(Mine)\nchoose = lambda: 'played'",
        "def choose(): return WORD\nif __name__ == '__main__':\n    run(Mine)\nWORD = 'played'",
        "def main(): run(Mine)\nmain()\nfrom helper import choose",
        "run(Mine)\nfrom helper import *",
        "class Brain:\n    def pick(self): return eval()\nchoose = Brain().pick\nrun(Mine)\n"
        "def eval(): return 'played'",
        "def choose(): return 'played'\nrun(Mine)\nrun(Mine)",
    ],
)
def test_a_bot_plays_once_though_its_helpers_come_below_run_or_it_has_no_run(printed, code):
    assert printed(code, helper="def choose(): return 'played'") == ["played"]


def test_pickles_resolve_to_the_bots_own_module_and_other_code_to_the_usual(printed, monkeypatch):
    monkeypatch.delitem(sys.modules, "sched", raising=False)
    usual_import = builtins.__import__
    code = """
        import pickle, sched
        import helper
        def choose():
            from concurrent.futures import thread
            import queue
            again = pickle.loads(pickle.dumps(queue.Queue()))
            assert type(helper.BOOK) is type(again) is queue.Queue
            return queue.Queue.whose, hasattr(thread.queue, "SimpleQueue")
        assert pickle._loads(helper.SAVED).whose == "mine" and sched.heapq.heappush
        run(Mine)
    """
    saved = pickle.dumps(queue.Queue.__new__(queue.Queue))
    beside = {
        "queue": "class Queue: whose = 'mine'",
        "heapq": "",
        "helper": f"import pickle\nSAVED = {saved!r}\nBOOK = pickle.loads(SAVED)",
    }
    assert printed(code, **beside) == ["('mine',", "True)"]
    assert (sys.modules["queue"], builtins.__import__) == (queue, usual_import)


@pytest.mark.parametrize(
    ("file", "own"),
    [
        (r"C:\bots\ada\bot.py", True),
        (r"c:\Bots\ada\lib\cards.py", True),
        (r"C:\Python\Lib\concurrent\futures\thread.py", False),
        (r"C:\bots\ada\.arena-packages\numpy\__init__.py", False),
        (r"C:\bots\adam\bot.py", False),
    ],
)
def test_on_windows_only_a_file_in_the_bots_folder_is_its_own(file, own):
    assert own_modules.is_own(PureWindowsPath(file), PureWindowsPath(r"C:\bots\ada")) is own


def test_the_debugger_uses_a_bot_inside_run_and_stops_there(tmp_path):
    file = write_bot(tmp_path / "bot.py", "return book.closed")
    code = file.read_text().replace("run(Tested)", "with open(__file__) as book: run(Tested)")
    file.write_text(code + "raise SystemExit('after the tournament')")
    seen = []
    with_class(find_bot(str(file), {}), None, lambda bot: seen.append(bot().play(None)))
    assert seen == [False]


@pytest.mark.parametrize(
    "line",
    [
        "from .helper import choose",
        "from . import choose",
        "from p.helper import choose",
        "from helper import choose",
    ],
)
def test_a_bot_that_was_zipped_as_a_package_imports_its_parts(tmp_path, capsys, line):
    files = {
        "p/__init__.py": "from .helper import choose",
        "p/helper.py": "def choose(): return 'chosen'",
        "p/bot.py": line + MINE,
    }
    (tmp_path / "ada.zip").write_bytes(zipped(files))
    with_class(find_bot(str(tmp_path / "ada.zip"), {}), None, lambda bot: bot().play(None))
    assert capsys.readouterr().out == "chosen\n"
