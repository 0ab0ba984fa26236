"""Which line of a bot's own code a failure is put down to."""

import pytest

from arena.competition.excerpts import failing_line
from arena.model import Snapshot

PATHS = ("bot.py", "my lib/pick.py", "random.py", "strategy.c", "strategy.js", "client.js")
BOT = Snapshot("mine", dict.fromkeys(PATHS, b"".join(b"line %d\r\n" % n for n in range(1, 21))))
FRAME = '  File "{}", line {}, in play\n'.format


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (FRAME("bot.py", 9) + FRAME("my lib/pick.py", 2), ("my lib/pick.py", 2)),
        (FRAME("bot.py", 9) + FRAME("/usr/lib/python3.11/random.py", 3), ("bot.py", 9)),
        (FRAME("bot.py", 20) + FRAME("bot.py", 21), ("bot.py", 20)),
        ("strategy.c:3:11: warning: unused\nstrategy.c:12:1: error: no", ("strategy.c", 12)),
        (
            "at f (/b/node_modules/x/client.js:4:1)\nat (/b/strategy.js:7:9)\nat /b/client.js:2:1",
            ("strategy.js", 7),
        ),
        ("Segmentation fault", None),
    ],
)
def test_it_is_the_innermost_line_that_is_the_bots_own(evidence, expected):
    found = failing_line(BOT, evidence)
    assert (found and (found.title, found.number)) == expected
    assert not found or found.lines[found.number] == f"line {found.number}"
