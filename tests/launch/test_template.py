"""A bot that is forked from the template is confined exactly as one that is started anew."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from arena.launch.sandbox.forking import LOADER
from tests.launch.boxes import need_sandbox, run

ANEW = (sys.executable, "-B", *LOADER[1:])
DESCRIBES_ITSELF = """
import json, os, random, re, resource, signal, sys
status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines())
kept = "Cap(Prm|Eff|Amb)|NoNewPrivs|Seccomp|Groups|Sig(Blk|Ign)|Threads|Umask|PPid"
print(json.dumps({
    "forked": "grpc" in sys.modules,
    "chance": random.random(),
    "status": {name: value for name, value in status.items() if re.match(kept, name)},
    "namespaces": list(map(os.readlink, os.scandir("/proc/self/ns"))),
    "root": os.getuid() == 0,
    "limits": [resource.getrlimit(limit) for limit in range(15)],
    "descriptors": os.listdir("/proc/self/fd"),
    "program is read-only": os.statvfs("/proc/self/exe").f_flag & os.ST_RDONLY,
    "processes": sum(name.isdigit() for name in os.listdir("/proc")),
    "session of its own": os.getsid(0) == os.getpid(),
    "variables": sorted(os.environ),
    "python": [sys.argv, sys.executable, os.getcwd(), "arena" in sys.modules],
    "standard input": sys.stdin.read(),
}))
os._exit(0)
"""


@pytest.fixture
def described(tmp_path):
    need_sandbox()
    (tmp_path / "bot.py").write_text(DESCRIBES_ITSELF)

    def describe(command=LOADER, **variables):
        cause = run((*command, "bot.py", "a word"), tmp_path, environment=variables.items())
        return json.loads(cause.detail)

    return describe


def test_a_forked_bot_differs_only_in_what_it_has_imported(described):
    forked, another, anew = described(), described(), described(ANEW)
    assert [each.pop("forked") for each in (forked, another, anew)] == [True, True, False]
    assert len({each.pop("chance") for each in (forked, another, anew)}) == 3
    ours = {str(link.readlink()) for link in Path("/proc/self/ns").iterdir()}
    for each in (forked, another, anew):
        each["namespaces"] = sorted(ours.intersection(each["namespaces"]))
    assert forked == another == anew


def test_a_bot_that_brings_its_own_copy_of_a_library_gets_that_one(described, tmp_path):
    (tmp_path / "packages").mkdir()
    (tmp_path / "packages" / "unheard_of.py").touch()
    assert described(PYTHONPATH=str(tmp_path / "packages"))["forked"]
    (tmp_path / "packages" / "typing_extensions.py").touch()
    assert not described(PYTHONPATH=str(tmp_path / "packages"))["forked"]


def test_bots_still_start_when_the_template_has_died(described):
    described()
    for child in psutil.Process().children():
        if child.status() != psutil.STATUS_ZOMBIE and "template import" in child.cmdline()[-1]:
            child.kill()
    assert [described()["forked"] for _ in range(3)][::2] == [False, True]
