"""Grades a class with heavy submissions in it, under a cap on memory: python -m benchmarks.heavy

Each of the command's processes may hold 1.5 GB. It prints what became of each student, and the
most memory that any process held. Name some of the submissions to send only those.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.intake import heavy
from tests.intake.parcels import BOT, write, zipped
from tests.support import ARENA

CAP = 1500 << 20
MEASURED = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_maxrss >> 10} MB at most, {used.ru_utime + used.ru_stime:.0f} s", file=sys.stderr)
sys.exit(status)
"""
SENT = {
    "weights.ipynb": heavy.weights,
    "zeros.zip": lambda _: heavy.beside_a_bot("table.bin", bytes(300 << 20)),
    "zipped-weights.zip": lambda _: zipped({"work/mine.ipynb": heavy.weights(1)}),
    "code-page.zip": lambda _: heavy.beside_a_bot("old.py", b"# caf\xe9\n" * 8_000_000),
    **{f"{name}.zip": make for name, make in heavy.WITHDRAWN.items()},
}


def main():
    names = [name for name in SENT if not sys.argv[1:] or Path(name).stem in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "class"), {"ada.py": BOT, **{name: SENT[name](1) for name in names}})
        grade = ["grade", "class", "--against", "random=0.1", "--games=20", "--max-games=20"]
        command = [sys.executable, "-c", MEASURED, str(CAP), *ARENA, *grade, "--format", "json"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    for student in json.loads(done.stdout)["students"]:
        print(f"{student['bot']:16}{student['status']:11}{student['reason'] or ''}")


if __name__ == "__main__":
    main()
